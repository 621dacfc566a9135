#include "fixture.h"

#include <ImfChannelList.h>
#include <ImfDeepFrameBuffer.h>
#include <ImfDeepScanLineOutputFile.h>
#include <ImfDeepTiledOutputFile.h>
#include <ImfFrameBuffer.h>
#include <ImfInputPart.h>
#include <ImfMultiPartInputFile.h>
#include <ImfMultiPartOutputFile.h>
#include <ImfOutputPart.h>
#include <ImfPartType.h>
#include <ImfStandardAttributes.h>
#include <ImfTiledOutputPart.h>
#include <half.h>
#include <sys/wait.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <deque>
#include <fstream>
#include <numbers>
#include <sstream>

#include "io/image/image_file.h"

namespace tyndall::io {
namespace {

namespace fs = std::filesystem;

Imath::Box2i corners(const Rect& r) { return {{r.x, r.y}, {r.x + r.width - 1, r.y + r.height - 1}}; }

template <class Sample>
Imf::Slice tabulate(const Plane& plane, const Rect& window, std::vector<Sample>& samples) {
  for (int y = window.y; y < window.y + window.height; ++y) {
    for (int x = window.x; x < window.x + window.width; ++x) samples.emplace_back(plane.value(x, y));
  }
  return Imf::Slice::Make(plane.type, samples.data(), corners(window));
}

void insert(Imf::Header& header, const std::string& name, const Attribute& attribute) {
  const std::vector<float> n(attribute.numbers.begin(), attribute.numbers.end());
  if (n.empty()) header.insert(name, Imf::StringAttribute(attribute.text));
  if (n.size() == 1) header.insert(name, Imf::FloatAttribute(n[0]));
  if (n.size() == 8) Imf::addChromaticities(header, {{n[0], n[1]}, {n[2], n[3]}, {n[4], n[5]}, {n[6], n[7]}});
  if (n.size() != 16) return;
  Imath::M44f matrix;
  for (int i = 0; i < 16; ++i) matrix[i / 4][i % 4] = n[i];
  header.insert(name, Imf::M44fAttribute(matrix));
}

}  // namespace

void InFolder::SetUp() {
  unsetenv("OCIO");  // NOLINT(concurrency-mt-unsafe): tests run on one thread.
  std::string name = (fs::temp_directory_path() / "tyndall tést XXXXXX").string();
  ASSERT_NE(mkdtemp(name.data()), nullptr);
  folder_ = name;
  previous_ = fs::current_path();
  fs::current_path(folder_);
  write_text("shot.toml", kShot);
  write_exr("plate.exr", {{"R", 0.25F}, {"G", 0.5F}, {"B", 0.75F}, {"Z", 10}});
}

void InFolder::TearDown() {
  fs::current_path(previous_);
  fs::remove_all(folder_);
}

void write_text(const fs::path& path, const std::string& text) { std::ofstream(path, std::ios::binary) << text; }

std::string read_text(const fs::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  return text.replace(text.find(from), from.size(), to);
}

void truncate_to_half(const fs::path& path) { fs::resize_file(path, fs::file_size(path) / 2); }

std::vector<std::string> folder_listing() {
  std::vector<std::string> names;
  for (const auto& entry : fs::directory_iterator(".")) names.push_back(entry.path().filename());
  std::ranges::sort(names);
  return names;
}

void write_exr(const fs::path& path, const std::vector<Plane>& planes) { write_exr_parts(path, {{planes}}); }

void write_exr_parts(const fs::path& path, const std::vector<ExrPart>& parts) {
  std::vector<Imf::Header> headers;
  for (const auto& [planes, frame, name, attributes, tiled] : parts) {
    Imf::Header& header = headers.emplace_back(corners(frame.display_window), corners(frame.data_window),
                                               static_cast<float>(frame.pixel_aspect));
    header.setName(name);
    header.setType(tiled ? Imf::TILEDIMAGE : Imf::SCANLINEIMAGE);
    if (tiled) header.setTileDescription(Imf::TileDescription(16, 16, Imf::MIPMAP_LEVELS));
    for (const auto& [key, attribute] : attributes) insert(header, key, attribute);
    header.compression() = Imf::NO_COMPRESSION;
    for (const Plane& plane : planes) header.channels().insert(plane.name, Imf::Channel(plane.type));
  }

  Imf::MultiPartOutputFile file(path.c_str(), headers.data(), static_cast<int>(headers.size()));
  int number = 0;
  for (const ExrPart& part : parts) {
    const Rect& window = part.frame.data_window;
    std::deque<std::vector<float>> floats;
    std::deque<std::vector<Imath::half>> halves;
    std::deque<std::vector<unsigned>> wholes;
    Imf::FrameBuffer buffer;
    for (const Plane& plane : part.planes) {
      buffer.insert(plane.name, plane.type == Imf::HALF   ? tabulate(plane, window, halves.emplace_back())
                                : plane.type == Imf::UINT ? tabulate(plane, window, wholes.emplace_back())
                                                          : tabulate(plane, window, floats.emplace_back()));
    }
    if (part.tiled) {
      // Each smaller level is a corner of the first, so a reader that took one would be found out.
      Imf::TiledOutputPart output(file, number++);
      output.setFrameBuffer(buffer);
      for (int level = 0; level < output.numLevels(); ++level) {
        output.writeTiles(0, output.numXTiles(level) - 1, 0, output.numYTiles(level) - 1, level);
      }
      continue;
    }
    Imf::OutputPart output(file, number++);
    output.setFrameBuffer(buffer);
    output.writePixels(window.height);
  }
}

void write_exr(const fs::path& path, const std::vector<Plane>& planes, const Attributes& attributes) {
  write_exr_parts(path, {{.planes = planes, .attributes = attributes}});
}

void write_deep_exr(const fs::path& path, const DeepPixels& pixels, bool tiled) {
  Imf::Header header(kSide, kSide);
  header.setType(tiled ? Imf::DEEPTILE : Imf::DEEPSCANLINE);
  header.compression() = Imf::ZIPS_COMPRESSION;
  std::deque<std::vector<DeepSample>> samples;
  std::vector<unsigned> counts(kSide * kSide);
  for (int i = 0; i < kSide * kSide; ++i) counts[i] = samples.emplace_back(pixels(i % kSide, i / kSide)).size();
  Imf::DeepFrameBuffer buffer;
  buffer.insertSampleCountSlice(Imf::Slice::Make(Imf::UINT, counts.data(), header.dataWindow()));
  std::deque<std::vector<float*>> starts;
  for (const auto& [name, member] :
       {std::pair("Z", &DeepSample::z), std::pair("A", &DeepSample::alpha), std::pair("R", &DeepSample::red),
        std::pair("G", &DeepSample::red), std::pair("B", &DeepSample::red)}) {
    header.channels().insert(name, Imf::Channel(Imf::FLOAT));
    starts.emplace_back();
    for (auto& list : samples) starts.back().push_back(list.empty() ? nullptr : &(list.front().*member));
    buffer.insert(name, Imf::DeepSlice(Imf::FLOAT, reinterpret_cast<char*>(starts.back().data()), sizeof(float*),
                                       sizeof(float*) * kSide, sizeof(DeepSample)));
  }
  if (tiled) {
    header.setTileDescription(Imf::TileDescription(16, 16));
    Imf::DeepTiledOutputFile file(path.c_str(), header);
    file.setFrameBuffer(buffer);
    file.writeTiles(0, file.numXTiles() - 1, 0, file.numYTiles() - 1);
  } else {
    Imf::DeepScanLineOutputFile file(path.c_str(), header);
    file.setFrameBuffer(buffer);
    file.writePixels(kSide);
  }
}

Imf::Header read_exr_header(const fs::path& path, int part) {
  return Imf::MultiPartInputFile(path.c_str()).header(part);
}

std::string read_exr_bytes(const fs::path& path, const std::string& channel, int part) {
  Imf::MultiPartInputFile file(path.c_str());
  Imf::InputPart input(file, part);
  const Imath::Box2i window = input.header().dataWindow();
  const Imf::PixelType type = input.header().channels()[channel].type;
  std::string bytes((type == Imf::HALF ? 2 : 4) * (window.size().x + 1) * (window.size().y + 1), 0);
  Imf::FrameBuffer buffer;
  buffer.insert(channel, Imf::Slice::Make(type, bytes.data(), window));
  input.setFrameBuffer(buffer);
  input.readPixels(window.min.y, window.max.y);
  return bytes;
}

Image read_color(const fs::path& path, const std::string& layer) {
  Image image;
  ImageFile file(path);
  file.request_color(image, file.color(layer));
  file.decode();
  return image;
}

Image read_depth(const fs::path& path, const std::string& channel) {
  Image image;
  ImageFile file(path);
  file.request_depth(image, file.depth(channel));
  file.decode();
  return image;
}

Shot load(const std::vector<std::string>& assignments, Pass pass) {
  std::vector<Override> overrides;
  overrides.reserve(assignments.size());
  for (const std::string& assignment : assignments) overrides.push_back({assignment, "--set " + assignment});
  return {"shot.toml", pass, overrides};
}

std::string load_error(const std::vector<std::string>& assignments) {
  return error_from([&] { load(assignments); });
}

float gathered(double d) { return static_cast<float>((1 - std::exp(-0.1 * d)) / (4 * std::numbers::pi)); }

Outcome run_tyndall(const std::string& arguments, const std::string& prefix) {
  const std::string command = prefix + " \"" TYNDALL_PROGRAM "\" " + arguments + " >stdout 2>stderr";
  // NOLINTNEXTLINE(bugprone-command-processor, concurrency-mt-unsafe): as a user would, and on one thread.
  const int status = std::system(command.c_str());
  Outcome outcome = {WEXITSTATUS(status), read_text("stdout"), read_text("stderr")};
  fs::remove("stdout");
  fs::remove("stderr");
  return outcome;
}

std::vector<float> pixel(const ImageView& image, int x, int y) {
  return {image.at(x, y), image.at(x, y) + image.channels};
}

std::string error_from(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return {};
}

}  // namespace tyndall::io
