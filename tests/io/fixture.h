// A scratch folder with a small shot in it, and the means to write and read files without the code under test.
#pragma once

#include <ImfChannelList.h>
#include <ImfHeader.h>
#include <ImfPixelType.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "io/shot.h"

namespace tyndall::io {

inline constexpr int kSide = 65;
inline constexpr int kCentre = kSide / 2;

// A 90 degree camera facing a wall at depth 10, under an unshadowed sun. Tests cite its line numbers.
inline constexpr const char* kShot = R"([plate]
image = "plate.exr"
depth = { file = "plate.exr", channel = "Z", kind = "z" }

[camera]
matrix = [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]
focal = 18
aperture = 36.0

[medium]
extinction = 0.1
far = 1000

[[light]]
name = "key"
type = "sun"
matrix = [[1, 0, 0, 0], [0, 0, 1, 5], [0, -1, 0, 0], [0, 0, 0, 1]]
)";

// A channel to write, as a function of the file's own pixel coordinates.
struct Plane {
  Plane(std::string label, std::function<float(int, int)> f, Imf::PixelType as = Imf::FLOAT)
      : name(std::move(label)), value(std::move(f)), type(as) {}
  Plane(std::string label, float constant, Imf::PixelType as = Imf::FLOAT)
      : Plane(std::move(label), [constant](int, int) { return constant; }, as) {}

  std::string name;
  std::function<float(int, int)> value;
  Imf::PixelType type;
};

struct ExrPart {
  std::vector<Plane> planes;
  Frame frame = {{0, 0, kSide, kSide}, {0, 0, kSide, kSide}};
  std::string name = "main";
  Attributes attributes{};  // stored as text, a float, chromaticities or a matrix, by how many numbers each has
  bool tiled = false;       // and mip-mapped
};

struct DeepSample {
  float z;
  float alpha;
  float red = 0;
};

using DeepPixels = std::function<std::vector<DeepSample>(int, int)>;

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;
};

// Each test runs in a folder of its own, which holds kShot as shot.toml, and plate.exr.
class InFolder : public testing::Test {
 protected:
  void SetUp() override;
  void TearDown() override;

 private:
  std::filesystem::path folder_;
  std::filesystem::path previous_;
};

void write_text(const std::filesystem::path& path, const std::string& text);
std::string read_text(const std::filesystem::path& path);
std::string replaced(std::string text, const std::string& from, const std::string& to);
void truncate_to_half(const std::filesystem::path& path);
std::vector<std::string> folder_listing();

void write_exr(const std::filesystem::path& path, const std::vector<Plane>& planes);
void write_exr_parts(const std::filesystem::path& path, const std::vector<ExrPart>& parts);
void write_exr(const std::filesystem::path& path, const std::vector<Plane>& planes, const Attributes& attributes);
void write_deep_exr(const std::filesystem::path& path, const DeepPixels& pixels, bool tiled = false);
Imf::Header read_exr_header(const std::filesystem::path& path, int part = 0);
// A channel's samples, as they are stored.
std::string read_exr_bytes(const std::filesystem::path& path, const std::string& channel, int part = 0);

// These two are the code under test.
Image read_color(const std::filesystem::path& path, const std::string& layer = {});
Image read_depth(const std::filesystem::path& path, const std::string& channel = {});

Shot load(const std::vector<std::string>& assignments = {}, Pass pass = Pass::composite);
std::string load_error(const std::vector<std::string>& assignments = {});

// What a ray of length d gathers in kShot.
float gathered(double d);

// Runs the real program through the shell, after `prefix`. No OpenColorIO config is set unless that sets one.
Outcome run_tyndall(const std::string& arguments, const std::string& prefix = {});

std::vector<float> pixel(const ImageView& image, int x, int y);

// The message of the Error that `action` throws; empty if there is none.
std::string error_from(const std::function<void()>& action);

}  // namespace tyndall::io
