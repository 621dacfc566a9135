// An FBX file, text or binary, as its tree of records. Only fbx.cpp includes this.
#pragma once

#include <zlib.h>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <utility>

#include "io/limits.h"
#include "io/model/importer.h"

namespace tyndall::io::model {

struct FbxValue {
  std::string_view text{};
  double number = 0;
  std::int64_t id = 0;  // a double would round it
};

// Its text points into the file's bytes. Of the arrays, only keys and bind matrices are read.
struct FbxRecord {
  std::string_view name;
  std::vector<FbxValue> values{};
  std::vector<FbxRecord> children{};

  // The first child of that name, or an empty record.
  [[nodiscard]] const FbxRecord& operator[](std::string_view child) const {
    static const FbxRecord none;
    const auto found = std::ranges::find(children, child, &FbxRecord::name);
    return found == children.end() ? none : *found;
  }
  [[nodiscard]] bool wants_array() const { return name == "KeyTime" || name == "KeyValueFloat" || name == "Transform"; }
};

class FbxParser {
 public:
  static FbxRecord parse(std::string_view bytes) {
    FbxParser parser(bytes);
    FbxRecord root;
    if (bytes.starts_with("Kaydara FBX Binary")) {
      parser.take_bytes(23);
      parser.wide_ = parser.take<std::uint32_t>() >= 7500;
      parser.read_binary(root, bytes.size());
    } else {
      parser.read_text(root);
    }
    return root;
  }

 private:
  explicit FbxParser(std::string_view bytes) : bytes_(bytes) {}

  std::string_view take_bytes(std::size_t size) { return slice(bytes_, std::exchange(at_, at_ + size), size); }
  template <class T>
  T take() {
    return load<T>(take_bytes(sizeof(T)), 0);
  }
  std::size_t take_size() { return wide_ ? take<std::uint64_t>() : take<std::uint32_t>(); }
  std::string_view take_until(const char* stops) {
    return take_bytes(std::min(bytes_.find_first_of(stops, at_), bytes_.size()) - at_);
  }

  [[nodiscard]] std::size_t peek_count() const {
    std::size_t count = 0;
    std::from_chars(bytes_.begin() + at_, bytes_.end(), count);
    return count;
  }

  static void check_depth(std::size_t depth) {
    if (depth > kMostNesting) throw Error("its records are nested more than " + std::to_string(kMostNesting) + " deep");
  }

  void read_text(FbxRecord& parent, std::size_t depth = 0) {
    check_depth(depth);
    while ((at_ = std::min(bytes_.find_first_not_of(" \t\r\n,", at_), bytes_.size())) < bytes_.size()) {
      FbxRecord& last = parent.children.empty() ? parent : parent.children.back();
      switch (take<char>()) {
        case '}': return;
        case '{': read_text(last, depth + 1); break;
        case ';': take_until("\n"); break;
        case '"':
          last.values.push_back({take_until("\"")});
          take<char>();
          break;
        case '*':
          check_claim(peek_count(), bytes_.size() - at_);
          take_until(last.wants_array() ? ":" : "}");
          take<char>();
          if (last.wants_array()) read_text(last, depth + 1);
          break;
        default: --at_; read_word(parent, last);
      }
    }
  }

  void read_word(FbxRecord& parent, FbxRecord& last) {
    const std::string_view word = take_until(" \t\r\n,:{}");
    if (bytes_.substr(at_).starts_with(':')) {
      ++at_;
      parent.children.push_back({word});
      return;
    }
    FbxValue& value = last.values.emplace_back();
    std::from_chars(word.begin(), word.end(), value.number);
    std::from_chars(word.begin(), word.end(), value.id);
  }

  void read_binary(FbxRecord& parent, std::size_t limit, std::size_t depth = 0) {
    check_depth(depth);
    while (at_ < limit) {
      const std::size_t end = take_size(), count = take_size();
      take_size();
      FbxRecord record{take_bytes(take<std::uint8_t>())};
      if (end == 0) return;
      for (std::size_t i = 0; i < count; ++i) read_value(record, take<char>());
      read_binary(record, end, depth + 1);
      parent.children.push_back(std::move(record));
    }
  }

  void read_value(FbxRecord& record, char type) {
    const auto add_whole = [&](std::int64_t x) { record.values.push_back({{}, static_cast<double>(x), x}); };
    switch (type) {
      case 'C': return add_whole(take<std::uint8_t>());
      case 'Y': return add_whole(take<std::int16_t>());
      case 'I': return add_whole(take<std::int32_t>());
      case 'L': return add_whole(take<std::int64_t>());
      case 'F': return record.values.push_back({{}, take<float>()});
      case 'D': return record.values.push_back({{}, take<double>()});
      case 'S':
      case 'R': return record.values.push_back({take_bytes(take<std::uint32_t>())});
      default: read_array(record, type);
    }
  }

  void read_array(FbxRecord& record, char type) {
    const std::size_t count = take<std::uint32_t>();
    const bool deflated = take<std::uint32_t>() != 0;
    const std::string_view stored = take_bytes(take<std::uint32_t>());
    const std::size_t element_size = type == 'd' || type == 'l' ? 8 : (type == 'f' || type == 'i' ? 4 : 1);
    check_claim(count, stored.size() * (deflated ? kMostInflation : 1) / element_size);
    if (!record.wants_array()) return;
    std::string plain(deflated ? count * element_size : 0, '\0');
    uLongf size = plain.size();
    if (deflated && uncompress(reinterpret_cast<Bytef*>(plain.data()), &size,
                               reinterpret_cast<const Bytef*>(stored.data()), stored.size()) != Z_OK) {
      throw std::runtime_error("an array does not inflate");
    }
    // An array's type is its elements', in lower case.
    FbxParser elements(deflated ? plain : stored);
    for (std::size_t i = 0; i < count; ++i) elements.read_value(record, static_cast<char>(std::toupper(type)));
  }

  std::string_view bytes_;
  std::size_t at_ = 0;
  bool wide_ = false;
};

}  // namespace tyndall::io::model
