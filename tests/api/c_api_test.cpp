#include "tyndall/c_api.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <latch>
#include <string>
#include <thread>
#include <vector>

#include "tyndall/parameters.h"
#include "tyndall/renderer.h"

namespace tyndall::test {
namespace {

constexpr int kSide = 65;
constexpr std::size_t kPixels = std::size_t{kSide} * kSide;
constexpr std::size_t kMiddle = kPixels / 2;
using Floats = std::vector<float>;

tyndall_image image_of(Floats& floats, int side = kSide) {
  return {floats.data(), side, side, static_cast<int>(floats.size()) / side / side, 0, 0, 0, 0};
}

testing::AssertionResult refused(tyndall_status status, const std::string& words) {
  const std::string message = tyndall_error();
  return testing::AssertionResult(status == TYNDALL_INVALID && message.find(words) != std::string::npos)
         << "status " << status << ": " << message;
}

// A wall at 10 in sunlit air.
class CApi : public testing::Test {
 protected:
  void SetUp() override {
    set_image("plate.depth", image_of(depth));
    set_image("plate.image", image_of(plate));
    ASSERT_EQ(tyndall_scene_resize(scene, "light", 1), TYNDALL_OK);
    set("medium.extinction", {0.1});
    set_text("light[0].type", "sun");
    set_text("light[0].outside", "lit");
    job.device = TYNDALL_DEVICE_CPU;
  }
  void TearDown() override {
    tyndall_renderer_destroy(renderer);
    tyndall_scene_destroy(scene);
  }

  void set(const std::string& key, const std::vector<double>& numbers) const {
    EXPECT_EQ(tyndall_scene_set_numbers(scene, key.c_str(), numbers.data(), numbers.size()), TYNDALL_OK)
        << tyndall_error();
  }
  void set_text(const std::string& key, std::string_view text) const {
    EXPECT_EQ(tyndall_scene_set_text(scene, key.c_str(), std::string(text).c_str()), TYNDALL_OK) << tyndall_error();
  }
  void set_image(const char* key, const tyndall_image& image) const {
    EXPECT_EQ(tyndall_scene_set_image(scene, key, &image), TYNDALL_OK) << tyndall_error();
  }
  Floats render(tyndall_renderer* with = nullptr, tyndall_status want = TYNDALL_OK) {
    Floats floats(3 * kPixels, -1);
    const tyndall_image output = image_of(floats);
    EXPECT_EQ(tyndall_render(with == nullptr ? renderer : with, scene, &output, &job), want) << tyndall_error();
    return floats;
  }

  Floats depth = Floats(kPixels, 10);
  Floats plate = Floats(4 * kPixels, 0.25F);
  tyndall_scene* scene = tyndall_scene_create();
  tyndall_renderer* renderer = tyndall_renderer_create();
  tyndall_job job{};
};

TEST_F(CApi, GivesTheClosedForm) {
  EXPECT_NEAR(render()[3 * kMiddle], 0.25 + 0.050303, 2e-4);
  job.pass = TYNDALL_PASS_LIGHT;
  EXPECT_NEAR(render()[3 * kMiddle], 0.050303, 2e-4);
}

TEST_F(CApi, ReadsAZBufferEitherWayRound) {
  constexpr double kNear = 0.5;
  constexpr double kFar = 100;
  constexpr double kStored = kFar * (10 - kNear) / (10 * (kFar - kNear));
  set_text("plate.depth.kind", "inverse");
  for (const bool reversed : {false, true}) {
    std::ranges::fill(depth, static_cast<float>(reversed ? 1 - kStored : kStored));
    set("plate.depth.range", {reversed ? kFar : kNear, reversed ? kNear : kFar});
    EXPECT_NEAR(render()[3 * kMiddle], 0.25 + 0.050303, 2e-4);
  }
}

TEST_F(CApi, GivesTheBitsOfTheStructs) {
  Floats cookie(3 * 16);
  Floats shadow(16, 8);
  for (std::size_t i = 0; i < cookie.size(); ++i) cookie[i] = static_cast<float>(i % 5) / 5;
  shadow[5] = 2;
  set_text("light[0].type", "spot");
  set("light[0].matrix", {1, 0, 0, 1, 0, 0, 1, 4, 0, -1, 0, -6, 0, 0, 0, 1});
  set("light[0].color", {1, 0.5, 0.2});
  set("light[0].anisotropy", {0.3});
  set("light[0].film.scale", {1.5});
  set("holdout.enabled", {0});
  set_text("render.method", "march");
  set("render.steps", {20});
  set("medium.far", {30});
  set_image("light[0].cookie", image_of(cookie, 4));
  set_image("light[0].shadow", image_of(shadow, 4));
  ASSERT_EQ(tyndall_scene_resize(scene, "volume", 1), TYNDALL_OK);
  set("volume[0].size", {20});
  set("volume[0].density", {2});

  Scene same;
  same.plate.image = {plate.data(), kSide, kSide, 4};
  same.plate.depth.image = {depth.data(), kSide, kSide, 1};
  same.medium = {.extinction = 0.1, .far = 30};
  same.holdout.enabled = false;
  same.volumes = {{.name = "", .size = {20, 20, 20}, .density = 2}};
  same.lights = {{.matrix = {{{1, 0, 0, 1}, {0, 0, 1, 4}, {0, -1, 0, -6}, {0, 0, 0, 1}}},
                  .color = {1, 0.5, 0.2},
                  .film = {.scale = {1.5, 1.5}},
                  .anisotropy = 0.3,
                  .shadow = {{shadow.data(), 4, 4, 1}},
                  .cookie = {{cookie.data(), 4, 4, 3}}}};
  Floats want(3 * kPixels);
  Job on_cpu;
  on_cpu.device = Device::cpu;
  Renderer().render(same, {.method = Method::march, .steps = 20}, {want.data(), kSide, kSide, 3}, on_cpu);
  EXPECT_GT(want[3 * kMiddle], 0.25F);
  EXPECT_TRUE(render() == want);
}

TEST_F(CApi, EveryKeyOfTheTablesGoesBackToItsDefault) {
  set_text("light[0].type", "spot");
  ASSERT_EQ(tyndall_scene_resize(scene, "volume", 1), TYNDALL_OK);
  ASSERT_EQ(tyndall_scene_resize(scene, "beam", 1), TYNDALL_OK);
  const auto reset = [&](auto table, const std::string& prefix) {
    for (const auto& [member, info] : table) {
      for (const std::string_view choice : info.choices) set_text(prefix + std::string(info.key), choice);
      set(prefix + std::string(info.key), {});
    }
  };
  for (const auto& table : {scene_parameters(), billboard_parameters()}) reset(table, "");
  reset(radial_parameters(), "");
  reset(settings_parameters(), "");
  reset(light_parameters(), light_prefix(0));
  reset(volume_parameters(), volume_prefix(0));
  reset(beam_parameters(), "beam[0].");
  const Floats got = render();
  set("medium.extinction", {Medium().extinction});
  ASSERT_EQ(tyndall_scene_resize(scene, "light", 0), TYNDALL_OK);
  ASSERT_EQ(tyndall_scene_resize(scene, "light", 1), TYNDALL_OK);
  EXPECT_TRUE(render() == got);
}

TEST_F(CApi, BadValuesAreNamedAndChangeNothing) {
  const Floats before = render();
  const auto number = [&](const char* key, double value) { return tyndall_scene_set_number(scene, key, value); };
  EXPECT_TRUE(refused(number("medium.extintion", 1), "medium.extintion: unknown key"));
  EXPECT_TRUE(refused(number("medium.extinction", -1), "-1 is out of range"));
  EXPECT_TRUE(refused(number("medium.extinction", NAN), "not a finite number"));
  EXPECT_TRUE(refused(number("light[1].fov", 30), "resize"));
  for (const char* key : {"", "fov", "light[", "light[0", "light[0]", "light[-1].fov", "light[0].time", "light[].fov"})
    EXPECT_TRUE(refused(number(key, 1), "unknown key")) << key;
  EXPECT_TRUE(refused(number("render.steps", 1.5), "whole"));
  EXPECT_TRUE(refused(number("render.steps", 1e300), "out of range"));
  EXPECT_TRUE(refused(number("holdout.enabled", 2), "0 to 1"));
  EXPECT_TRUE(refused(number("light[0].type", 1), "takes text"));
  EXPECT_TRUE(refused(number("camera.matrix", 1), "16 numbers"));
  const std::array<double, 16> transposed = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 1, 2, 3, 1};
  EXPECT_TRUE(refused(tyndall_scene_set_numbers(scene, "camera.matrix", transposed.data(), 16), "transposed"));
  EXPECT_TRUE(refused(tyndall_scene_set_numbers(scene, "haze.color", transposed.data(), 2), "3 numbers"));
  EXPECT_TRUE(refused(tyndall_scene_set_text(scene, "light[0].type", "area"), "spot, sun, point"));
  EXPECT_TRUE(refused(tyndall_scene_set_text(scene, "time", "1"), "takes numbers"));
  EXPECT_TRUE(refused(tyndall_scene_resize(scene, "mesh", 1), "light, volume and beam"));
  EXPECT_TRUE(refused(tyndall_scene_resize(scene, "light", SIZE_MAX), "out of range"));
  tyndall_image image = image_of(depth);
  EXPECT_TRUE(refused(tyndall_scene_set_image(scene, "depth", &image), "plate.depth"));
  image.height = 0;
  EXPECT_TRUE(refused(tyndall_scene_set_image(scene, "plate.depth", &image), "height"));
  EXPECT_TRUE(render() == before);
}

TEST_F(CApi, BadJobsAreNamed) {
  Floats floats(3 * kPixels);
  const tyndall_image output = image_of(floats);
  const auto with = [&](const tyndall_job& one) { return tyndall_render(renderer, scene, &output, &one); };
  EXPECT_TRUE(refused(tyndall_render(nullptr, scene, &output, nullptr), "renderer is null"));
  EXPECT_TRUE(refused(tyndall_render(renderer, nullptr, &output, nullptr), "scene is null"));
  EXPECT_TRUE(refused(tyndall_render(renderer, scene, nullptr, nullptr), "output is null"));
  EXPECT_TRUE(refused(tyndall_scene_set_number(scene, nullptr, 1), "key is null"));
  const tyndall_image in_place = image_of(plate);
  EXPECT_TRUE(refused(tyndall_render(renderer, scene, &in_place, nullptr), "shares memory"));
  tyndall_job bad = job;
  bad.device = 7;
  EXPECT_TRUE(refused(with(bad), "device"));
  bad = job;
  bad.region[0] = 3;
  EXPECT_TRUE(refused(with(bad), "region"));
  ASSERT_EQ(tyndall_scene_set_image(scene, "plate.depth", nullptr), TYNDALL_OK);
  EXPECT_TRUE(refused(with(job), "plate.depth"));
}

TEST_F(CApi, FillsLayersInARegionOfABottomUpOutput) {
  Floats light(3 * kPixels, -1);
  const tyndall_layer layer{"group_default", image_of(light)};
  job.layers = &layer;
  job.layer_count = 1;
  job.region[2] = kSide;
  job.region[3] = 1;
  Floats floats(4 * kPixels, -1);
  const std::size_t last_row = 4 * (kPixels - kSide);
  const tyndall_image output{&floats[last_row], kSide, kSide, 3, 4, -4 * kSide, 0, 0};
  ASSERT_EQ(tyndall_render(renderer, scene, &output, &job), TYNDALL_OK) << tyndall_error();
  EXPECT_GT(light[0], 0.05F);
  EXPECT_FLOAT_EQ(floats[last_row], 0.25F + light[0]);
  EXPECT_EQ(std::ranges::count(floats, -1), 4 * kPixels - 3 * kSide);
}

TEST_F(CApi, UsesTheCallersThreads) {
  const Floats want = render();
  std::size_t calls = 0;
  job.user = &calls;
  job.parallel_for = [](void* user, std::size_t count, void (*body)(void*, std::size_t), void* work) {
    *static_cast<std::size_t*>(user) += count;
    while (count > 0) body(work, --count);
  };
  EXPECT_TRUE(render() == want);
  EXPECT_GT(calls, 0U);
}

TEST_F(CApi, ProgressOrAnotherThreadCancels) {
  const Floats want = render();
  job.progress = [](void* /*user*/, double /*share*/) { return 1; };
  EXPECT_FALSE(render(renderer, TYNDALL_CANCELLED) == want);
  job.user = renderer;
  job.progress = [](void* user, double /*share*/) {
    std::thread(tyndall_renderer_cancel, static_cast<tyndall_renderer*>(user)).join();
    return 0;
  };
  EXPECT_FALSE(render(renderer, TYNDALL_CANCELLED) == want);
  job.progress = nullptr;
  tyndall_renderer_cancel(renderer);
  EXPECT_TRUE(render() == want);
}

TEST_F(CApi, ThreadsShareScenesAndRenderersWhileOneEdits) {
  const Floats dim = render();
  set("light[0].intensity", {2});
  const Floats bright = render();
  constexpr int kThreads = 6;
  std::latch start(kThreads + 1);
  const std::jthread editor([&](const std::stop_token& stop) {
    start.arrive_and_wait();
    for (int i = 0; !stop.stop_requested(); ++i) {
      set("light[0].intensity", {1. + i % 2});
      EXPECT_EQ(tyndall_scene_resize(scene, "volume", 0), TYNDALL_OK);
      std::this_thread::yield();
    }
  });
  std::vector<std::jthread> threads(kThreads);
  for (int index = 0; index < kThreads; ++index) {
    threads[index] = std::jthread([&, index] {
      tyndall_renderer* const own = index % 2 == 0 ? tyndall_renderer_create() : nullptr;
      const std::string key = "key of thread " + std::to_string(index);
      start.arrive_and_wait();
      for (int i = 0; i < 20; ++i) {
        const tyndall_status status = tyndall_scene_set_number(scene, key.c_str(), 0);
        const Floats got = render(own);
        EXPECT_TRUE(got == dim || got == bright);
        EXPECT_TRUE(refused(status, key));
      }
      tyndall_renderer_destroy(own);
    });
  }
}

}  // namespace
}  // namespace tyndall::test
