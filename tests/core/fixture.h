// The base scene, and a fixture that runs a test through every method on every vector target, and any GPU.
#pragma once

#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <functional>
#include <ostream>
#include <string>
#include <utility>
#include <vector>

#include "support/set.h"
#include "support/shot.h"

namespace tyndall::test {

struct NamedSettings {
  const char* name;
  Settings settings;
};

inline constexpr std::array kMethods = {
    NamedSettings{"epipolar", {.method = Method::epipolar}},
    NamedSettings{"march", {.method = Method::march}},
    NamedSettings{"reference", {.quality = Quality::reference}},
};

struct Variant {
  std::string target;  // a vector target, or "cuda"
  NamedSettings method;

  [[nodiscard]] Job job() const;
};

// Why there is no GPU to test; empty if there is one, and then it is among the variants.
const std::string& gpu_absence();

std::vector<Variant> variants();
std::ostream& operator<<(std::ostream& out, const Variant& variant);

inline constexpr int kSide = 65;
inline constexpr double kTolerance = 0.005;

// kSide pixels square, a 90 degree camera at the origin, a wall at depth 10, extinction 0.1, far 1000, and an
// unshadowed sun of intensity 1 overhead.
Shot base_shot();

// What a ray of this length gathers in the base scene.
double gathered(double length);

// A pixel's ray in the camera's space, scaled to a planar depth of 1.
Point pixel_ray(const Scene& scene, int x, int y);

using PixelFunction = std::function<double(int x, int y)>;
Picture paint(int width, int height, int channels, const PixelFunction& value);

testing::AssertionResult is_close(double got, double want, double tolerance = kTolerance);
// Of every value, relative to the one wanted.
testing::AssertionResult is_close(const Picture& got, const Picture& want, double tolerance = kTolerance);
// Fails too where `want` is black, as that would show nothing.
testing::AssertionResult meets_bar(const ImageView& got, const ImageView& want);
testing::AssertionResult same_bits(const Picture& got, const Picture& want);
testing::AssertionResult is_finite_and_not_negative(const Picture& picture);

class EveryMethod : public testing::TestWithParam<Variant> {
 protected:
  // Into a picture that starts at -1. Leaves its report in `report`.
  Picture render();

  [[nodiscard]] bool is_reference() const { return settings.quality == Quality::reference; }
  Light& light() { return scene.lights.front(); }
  void set_depth(Picture depth, DepthKind kind = DepthKind::z) {
    scene.plate.depth = {shot.keep(std::move(depth)), kind};
  }
  void set_wall(float depth, int width = kSide, int height = kSide) { set_depth({width, height, 1, depth}); }
  // Makes the only light a spot of intensity 100.
  Light& set_spot(Point from, Point to, double fov);
  // A shadow map that blocks nothing.
  DepthMap open_sky() { return {shot.keep({64, 64, 1, 1e10F})}; }

  // Calls `check` with a sun in the direction `toward` that lights all the air in view. First it has no map, and is
  // integrated in one step; then it has an open_sky(), and goes through the method.
  void with_each_sun(Point toward, const std::function<void()>& check);

  Shot shot = base_shot();
  Scene& scene = shot.scene;
  Settings settings = GetParam().method.settings;
  Job job = GetParam().job();
  Report report;
};

}  // namespace tyndall::test

// Declares a suite for TEST_P, whose tests are named as Suite.Test/march_AVX2.
#define TYNDALL_SUITE_OF_EVERY_METHOD(Suite, Fixture) \
  class Suite : public Fixture {};                    \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::ValuesIn(variants()), testing::PrintToStringParamName())
