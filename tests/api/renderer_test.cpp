// Progress and threads, on shots that are built through the library. tests/python covers the rest of Shot.
#include <gtest/gtest.h>

#include <algorithm>
#include <thread>
#include <vector>

#include "tyndall/shot.h"

namespace tyndall::test {
namespace {

constexpr int kWidth = 200;
constexpr int kHeight = 140;
using Floats = std::vector<float>;

class EachMethod : public testing::TestWithParam<const char*> {
 protected:
  EachMethod() {
    for (std::size_t i = 0; i < plate.size(); ++i) plate[i] = static_cast<float>(i % 17) / 17;
    shot.set("plate.image", {{plate.data(), kWidth, kHeight, 3}});
    shot.set("camera", "{ position = [0, 2, 8], target = [0, 1, 0], fov = 60 }");
    shot.set("world.up", "y");
    shot.set("ground.height", "0");
    shot.add("card");
    shot.set("card.center", "[0, 3, 0]");
    for (const char* position : {"[1, 6, -3]", "[-2, 5, -4]"})
      shot.set(light_prefix(shot.add("light")) + "position", position);
    shot.set("light.target", "[0, 0, 3]");
    shot.set("light.intensity", "50");
    shot.set("render.method", GetParam());
    shot.set("render.steps", "16");
    shot.set("light.shadow.resolution", "64");
    job.device = Device::cpu;
  }

  static Report render(const ShotFrame& frame, Floats& floats, const Job& with) {
    return Renderer().render(frame.scene(), frame.settings(), {floats.data(), kWidth, kHeight, 3}, with);
  }

  Floats plate = Floats(std::size_t{3} * kWidth * kHeight);
  Floats got = plate;
  Shot shot;
  Job job;
};

INSTANTIATE_TEST_SUITE_P(Library, EachMethod,
                         testing::Values("epipolar", "march", "shadow_volume", "radial", "billboard"));

TEST_P(EachMethod, ProgressRisesFromZeroToOneOnTheCallingThread) {
  if (GetParam() == std::string("radial")) shot.set("render.quality", "reference");
  const ShotFrame frame = shot.load();
  Floats want = got;
  render(frame, want, job);
  std::vector<double> shares;
  job.progress = [&, caller = std::this_thread::get_id()](double share) {
    EXPECT_EQ(std::this_thread::get_id(), caller);
    EXPECT_TRUE(share < 1 || got == want);
    shares.push_back(share);
  };
  for (const int threads : {0, 1}) {
    shares.clear();
    job.threads = threads;
    render(frame, got, job);
    ASSERT_GE(shares.size(), 2U);
    EXPECT_EQ(shares.front(), 0);
    EXPECT_EQ(shares.back(), 1);
    EXPECT_EQ(std::ranges::adjacent_find(shares, std::greater_equal()), shares.end());
  }
  if (GetParam() == std::string("billboard")) return;  // which are drawn at a stroke
  for (std::size_t i = 1; i < shares.size(); ++i) EXPECT_LT(shares[i] - shares[i - 1], 0.5);
}

TEST_P(EachMethod, ACancelledRenderNeverReachesOne) {
  const ShotFrame frame = shot.load();
  Floats whole = got;
  render(frame, whole, job);
  std::atomic<bool> cancel = false;
  job.cancel = &cancel;
  job.progress = [&](double share) {
    EXPECT_LT(share, 1);
    cancel = true;
  };
  EXPECT_TRUE(render(frame, got, job).cancelled);
  EXPECT_FALSE(got == whole);
}

TEST_P(EachMethod, ThreadsRenderRegionsOfOneSceneIntoOneOutput) {
  const ShotFrame frame = shot.load();
  Floats want = got;
  render(frame, want, job);
  EXPECT_FALSE(want == plate);
  std::vector<std::jthread> threads;
  for (int y = 0; y < kHeight; y += kHeight / 4) {
    Job band = job;
    band.region = {0, y, kWidth, kHeight / 4};
    threads.emplace_back([&, band] { render(frame, got, band); });
  }
  threads.clear();
  EXPECT_TRUE(got == want);
}

TEST(LibraryShot, AFrameKeepsItsPixelsAfterTheShotHasGone) {
  auto depth = std::make_shared<Floats>(16, 10.F);
  const std::weak_ptr watched = depth;
  std::optional<ShotFrame> frame;
  {
    Shot shot;
    shot.set("camera.matrix", "[[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]");
    shot.set("plate.depth.file", {{depth->data(), 4, 4, 1}, depth});
    frame = shot.load(Pass::light);
  }
  EXPECT_EQ(frame->scene().plate.depth.image.data, depth->data());
  depth.reset();
  EXPECT_FALSE(watched.expired());
  frame.reset();
  EXPECT_TRUE(watched.expired());
}

TEST(LibraryShot, ExceptionsCrossTheLibraryWithTheirTypes) {
  EXPECT_THROW(Shot("no such shot.toml"), Error);
  Shot shot(TYNDALL_SOURCE_DIR "/examples/nave/shot.toml");
  EXPECT_THROW(shot.set("light.window.fov", "500"), InvalidParameter);
  EXPECT_EQ(std::get<double>(shot.get("light.window.fov").value_or(0.)), 44);
  EXPECT_THROW(validate(Scene(), Settings()), InvalidParameter);
  EXPECT_THROW(GpuImage(0, 0, 0), Error);
}

}  // namespace
}  // namespace tyndall::test
