// A glTF file, text or binary, as its JSON, its buffers and their accessors. Only gltf.cpp includes this.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <nlohmann/json.hpp>

#include "io/limits.h"
#include "io/model/importer.h"
#include "tyndall/error.h"

namespace tyndall::io::model {

// The library would cast any number to an integer, which is undefined for most.
template <class T, class Unused>
struct Serializer : nlohmann::adl_serializer<T, Unused> {};

template <std::integral T, class Unused>
struct Serializer<T, Unused> : nlohmann::adl_serializer<T, Unused> {
  static void from_json(const auto& json, T& number) {
    if (json.is_number_float()) throw Error("it has " + json.dump() + " for an index or a count; export it again");
    nlohmann::from_json(json, number);
  }
};

using Json = nlohmann::basic_json<std::map, std::vector, std::string, bool, std::int64_t, std::uint64_t, double,
                                  std::allocator, Serializer>;
using Pointer = Json::json_pointer;

inline constexpr int kFloat = 5126;

// The member at a JSON pointer, or an empty object.
inline const Json& part(const Json& json, std::string_view text) {
  static const Json none = Json::object();
  const Pointer pointer{std::string(text)};
  return json.contains(pointer) ? json.at(pointer) : none;
}

inline std::size_t size_at(const Json& json, const char* key) { return json.value(key, std::size_t{0}); }

// An index may be written as 1.0, which Assimp refuses.
inline void make_whole(Json& json) {
  if (json.is_structured()) {
    for (Json& member : json) make_whole(member);
  }
  if (!json.is_number_float()) return;
  const auto number = json.get<double>();
  if (number >= 0 && number < 1e15 && number == std::floor(number)) json = static_cast<std::uint64_t>(number);
}

inline std::string from_base64(std::string_view text) {
  constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string bytes;
  unsigned bits = 0, count = 0;
  for (const char letter : text) {
    const std::size_t digit = kDigits.find(letter);
    if (digit == std::string_view::npos) continue;
    bits = bits << 6 | digit;
    count += 6;
    if (count < 8) continue;
    count -= 8;
    bytes += static_cast<char>(bits >> count);
  }
  return bytes;
}

template <class T>
std::vector<double> unpack(std::string_view bytes, std::size_t count, std::size_t width, std::size_t stride,
                           bool normalized) {
  std::vector<double> numbers;
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t j = 0; j < width; ++j) {
      const double x = load<T>(bytes, i * std::max(stride, width * sizeof(T)) + j * sizeof(T));
      numbers.push_back(normalized ? std::max(x / std::numeric_limits<T>::max(), -1.0) : x);
    }
  }
  return numbers;
}

class GltfFile {
 public:
  GltfFile(Contents& contents, std::string_view bytes) : contents_(contents) {
    std::string_view binary;
    if (bytes.starts_with("glTF")) {
      // A header of 12 bytes, then the JSON and the first buffer, each after its length and its type.
      const std::string_view whole = slice(bytes, 0, load<std::uint32_t>(bytes, 8));
      bytes = slice(whole, 20, load<std::uint32_t>(whole, 12));
      binary = whole.substr(std::min(whole.size(), 28 + bytes.size()));
    }
    check_nesting(bytes, "its JSON");
    json_ = Json::parse(bytes);
    make_whole(json_);
    if (!json_.at("asset").at("version").get<std::string>().starts_with("2.")) {
      throw Error("it is not glTF 2; export it as that");
    }
    for (const Json& extension : part(json_, "/extensionsRequired")) {
      if (extension.get<std::string>().contains("meshopt")) throw Error("it needs meshopt; export it uncompressed");
    }
    for (const Json& buffer : part(json_, "/buffers")) read_buffer(buffer, binary);
  }

  [[nodiscard]] Json& json() { return json_; }
  [[nodiscard]] const std::vector<std::string_view>& buffers() const { return buffers_; }

  [[nodiscard]] const Json& item(const char* list, const Json& index) const {
    return json_.at(list).at(index.get<std::size_t>());
  }

  std::string_view decode_data(std::string_view uri) {
    return owned_.emplace_back(from_base64(uri.substr(uri.find(',') + 1)));
  }

  // Memory is set aside by their counts.
  void check_accessors() const {
    std::size_t bytes = 0;
    for (const std::string_view buffer : buffers_) bytes += buffer.size();
    for (const Json& accessor : part(json_, "/accessors")) {
      const std::size_t count = std::max(size_at(accessor, "count"), size_at(part(accessor, "/sparse"), "count"));
      check_count(count / 3, kMostTriangles, "triangles", kFewerTriangles);
      // With no view, it is zeros or Draco's.
      check_claim(count, accessor.contains("bufferView") ? bytes : 64 * (bytes + 1024));
    }
  }

  [[nodiscard]] std::string_view bytes_of(const Json& view) const {
    return slice(buffers_.at(view.at("buffer")), size_at(view, "byteOffset"), size_at(view, "byteLength"));
  }

  [[nodiscard]] std::vector<double> numbers(const Json& index) const {
    const Json& accessor = item("accessors", index);
    const std::string type = accessor.at("type");
    const std::size_t width = type.starts_with("VEC") ? std::stoul(type.substr(3, 1)) : 1;
    std::vector<double> all = elements(accessor, accessor, accessor.at("count"), width);
    if (!accessor.contains("sparse")) return all;
    const Json& sparse = accessor["sparse"];
    const std::vector<double> places = elements(sparse.at("indices"), sparse.at("indices"), sparse.at("count"), 1);
    const std::vector<double> values = elements(sparse.at("values"), accessor, places.size(), width);
    for (std::size_t i = 0; i < values.size(); ++i)
      all.at(static_cast<std::size_t>(places[i / width]) * width + i % width) = values[i];
    return all;
  }

  // Returns the index of a new accessor of plain floats.
  std::size_t add_accessor(const std::vector<double>& values, Json type, std::size_t count) {
    const std::vector<float> floats(values.begin(), values.end());
    const std::size_t size = floats.size() * sizeof(float);
    json_["bufferViews"].push_back({{"buffer", buffers_.size()}, {"byteLength", size}});
    buffers_.emplace_back(owned_.emplace_back(reinterpret_cast<const char*>(floats.data()), size));
    json_["accessors"].push_back({{"bufferView", json_["bufferViews"].size() - 1},
                                  {"componentType", kFloat},
                                  {"type", std::move(type)},
                                  {"count", count}});
    return json_["accessors"].size() - 1;
  }

 private:
  void read_buffer(const Json& buffer, std::string_view bytes) {
    std::string name = buffer.value("uri", "");
    if (name.empty() || name.starts_with("data:")) {
      if (!name.empty()) bytes = decode_data(name);
      name = fmt::format("buffer {}", buffers_.size());
    } else {
      const auto path = find_file(contents_, name);
      if (!path) throw Error(fmt::format("its buffer \"{}\" does not exist; put it beside the model", name));
      contents_.add_file(*path);
      bytes = owned_.emplace_back(read_bytes(*path));
    }
    const std::size_t size = size_at(buffer, "byteLength");
    if (bytes.size() < size) {
      throw Error(fmt::format("{} is truncated, at {} bytes of {}; export or copy it again", name, bytes.size(), size));
    }
    buffers_.push_back(bytes.substr(0, size));
  }

  // `place` names the view and the offset, and `format` the type.
  [[nodiscard]] std::vector<double> elements(const Json& place, const Json& format, std::size_t count,
                                             std::size_t width) const {
    static const std::map<int, decltype(&unpack<float>)> types = {
        {5120, unpack<std::int8_t>},   {5121, unpack<std::uint8_t>},  {5122, unpack<std::int16_t>},
        {5123, unpack<std::uint16_t>}, {5125, unpack<std::uint32_t>}, {kFloat, unpack<float>}};
    if (!place.contains("bufferView")) return std::vector<double>(count * width);
    const Json& view = item("bufferViews", place["bufferView"]);
    return types.at(format.at("componentType"))(bytes_of(view).substr(size_at(place, "byteOffset")), count, width,
                                                size_at(view, "byteStride"), format.value("normalized", false));
  }

  Contents& contents_;
  Json json_;
  std::deque<std::string> owned_;  // a deque, so that views of them stay valid
  std::vector<std::string_view> buffers_;
};

}  // namespace tyndall::io::model
