#include "fixture.h"

#include <ImfChannelList.h>
#include <ImfDeepScanLineOutputFile.h>
#include <ImfFrameBuffer.h>
#include <ImfInputFile.h>
#include <ImfMultiPartOutputFile.h>
#include <ImfOutputPart.h>
#include <ImfPartType.h>
#include <half.h>
#include <sys/wait.h>

#include <algorithm>
#include <cstdlib>
#include <deque>
#include <fstream>
#include <sstream>

#include "io/image_file.h"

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

}  // namespace

void InFolder::SetUp() {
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
  std::sort(names.begin(), names.end());
  return names;
}

void write_exr(const fs::path& path, const std::vector<Plane>& planes) { write_exr_parts(path, {{planes}}); }

void write_exr_parts(const fs::path& path, const std::vector<ExrPart>& parts) {
  std::vector<Imf::Header> headers;
  for (const auto& [planes, frame, name] : parts) {
    Imf::Header& header = headers.emplace_back(corners(frame.display_window), corners(frame.data_window),
                                               static_cast<float>(frame.pixel_aspect));
    header.setName(name);
    header.setType(Imf::SCANLINEIMAGE);
    header.compression() = Imf::NO_COMPRESSION;
    for (const Plane& plane : planes) header.channels().insert(plane.name, Imf::Channel(plane.type));
  }

  Imf::MultiPartOutputFile file(path.c_str(), headers.data(), static_cast<int>(headers.size()));
  int number = 0;
  for (const ExrPart& part : parts) {
    const Rect& window = part.frame.data_window;
    std::deque<std::vector<float>> floats;
    std::deque<std::vector<Imath::half>> halves;
    Imf::FrameBuffer buffer;
    for (const Plane& plane : part.planes) {
      buffer.insert(plane.name, plane.type == Imf::HALF ? tabulate(plane, window, halves.emplace_back())
                                                        : tabulate(plane, window, floats.emplace_back()));
    }
    Imf::OutputPart output(file, number++);
    output.setFrameBuffer(buffer);
    output.writePixels(window.height);
  }
}

void write_deep_exr(const fs::path& path) {
  Imf::Header header(kSide, kSide);
  header.setType(Imf::DEEPSCANLINE);
  header.compression() = Imf::NO_COMPRESSION;
  header.channels().insert("Z", Imf::Channel(Imf::FLOAT));
  const Imf::DeepScanLineOutputFile file(path.c_str(), header);
}

Imf::Header read_exr_header(const fs::path& path) { return Imf::InputFile(path.c_str()).header(); }

Image read_color(const fs::path& path, const std::string& layer) {
  Image image;
  ImageFile file(path);
  file.request_color(image, layer);
  file.decode();
  return image;
}

Image read_depth(const fs::path& path, const std::string& channel) {
  Image image;
  ImageFile file(path);
  file.request_depth(image, channel);
  file.decode();
  return image;
}

Shot load(const std::vector<std::string>& assignments, Pass pass) {
  std::vector<Override> overrides;
  overrides.reserve(assignments.size());
  for (const std::string& assignment : assignments) overrides.push_back({assignment, "--set " + assignment});
  return {"shot.toml", pass, overrides};
}

Outcome run_tyndall(const std::string& arguments) {
  const std::string command = "\"" TYNDALL_PROGRAM "\" " + arguments + " >stdout 2>stderr";
  const int status = std::system(command.c_str());  // NOLINT(concurrency-mt-unsafe): tests run on one thread.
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
