// What renderer.h promises about jobs and buffers.
#include <algorithm>
#include <atomic>
#include <limits>
#include <thread>

#include "fixture.h"

namespace tyndall::test {
namespace {

Picture ripples(int width, int height, int channels) {
  Picture picture(width, height, channels);
  for (std::size_t i = 0; i < picture.values.size(); ++i) picture.values[i] = static_cast<float>(i % 23) / 23;
  return picture;
}

// A bottom-up view of a picture, from its second channel and short of its last column.
MutableImageView awkward(Picture& store, int channels) {
  return {&store.at(0, store.height - 1, 1), store.width - 1, store.height, channels, store.channels,
          -store.channels * store.width};
}

void copy(const ImageView& from, const MutableImageView& to) {
  for (int y = 0; y < from.height; ++y) {
    for (int x = 0; x < from.width; ++x) std::copy_n(from.at(x, y), from.channels, to.at(x, y));
  }
}

// A composite with depth edges, samples, a soft spot with a cookie and a hard sun.
class BusyScene : public EveryMethod {
 protected:
  BusyScene() {
    Set set;
    set.boxes = {{{-20, -3, -20}, {20, -2, 5}}, {{1, -2, -6}, {1.3, 3, -5.7}}};
    set.balls = {{{-1, 1.5, -7}, 0.8}};
    scene.medium = {.extinction = 0.1, .anisotropy = 0.5, .far = 30};
    set_depth(set.depth_pass(scene.camera, width, height));
    scene.plate.image = shot.keep(ripples(width, height, 4));
    scene.plate.samples = samples;
    set_spot({-3, 4, -10}, {1, -1, -4}, 60).softness = 1;
    light().cookie.image = shot.keep(ripples(7, 5, 3));
    Light& sun = scene.lights.emplace_back();
    sun.type = LightType::sun;
    sun.matrix = look_at({10, 15, -2}, {0, 0, -6});
    sun.width = 25;
    for (Light& each : scene.lights) each.shadow.image = shot.keep(set.shadow_map(each, 90, 70));
    job.pass = Pass::composite;
  }

  const int width = is_reference() ? 25 : 163;
  const int height = is_reference() ? 19 : 91;
  const std::vector<DepthSample> samples = {
      {20, 15, 3, 0.5F}, {3, 4, 8, 1}, {20, 15, 12, 0.5F}, {21, 15, 0, 1}, {width - 1, height - 1, 2, 1}};
};

TYNDALL_SUITE_OF_EVERY_METHOD(Contract, BusyScene);

TEST_P(Contract, ThreadsChangeNoBit) {
  job.threads = 1;
  const Picture want = render();
  for (const int threads : {0, 2, 3, 64}) {
    job.threads = threads;
    EXPECT_TRUE(same_bits(render(), want)) << threads << " threads";
  }
}

TEST_P(Contract, TheCallersLoopChangesNoBit) {
  if (job.device == Device::cuda) GTEST_SKIP() << "a GPU has no use for the caller's threads";
  const Picture want = render();
  std::size_t calls = 0;
  job.parallel_for = [&](std::size_t count, const auto& body) {
    calls += count;
    while (count > 0) body(--count);
  };
  EXPECT_TRUE(same_bits(render(), want));
  EXPECT_GT(calls, 0U);

  // More threads than the machine may have cores.
  job.parallel_for = [](std::size_t count, const auto& body) {
    std::array<std::jthread, 5> threads;
    for (std::size_t first = 0; first < threads.size(); ++first) {
      threads[first] = std::jthread([&body, count, first, step = threads.size()] {
        for (std::size_t i = first; i < count; i += step) body(i);
      });
    }
  };
  EXPECT_TRUE(same_bits(render(), want));
}

TEST_P(Contract, ARegionIsACropAndTouchesNothingElse) {
  for (const Pass pass : {Pass::composite, Pass::light}) {
    job.pass = pass;
    job.region = {};
    const Picture whole = render();
    for (const Rect region :
         {Rect{0, 0, width, 1}, Rect{20, 15, 1, 1}, Rect{21, 0, 1, height}, Rect{5, 3, width - 8, height - 5},
          Rect{width / 2, height / 2, width - width / 2, height - height / 2}}) {
      Picture want(width, height, 3, -1);
      copy({whole.view().at(region.x, region.y), region.width, region.height, 3, 3, 3 * width},
           {&want.at(region.x, region.y), region.width, region.height, 3, 3, 3 * width});
      job.region = region;
      EXPECT_TRUE(same_bits(render(), want)) << "the region at " << region.x << ", " << region.y;
    }
  }
}

TEST_P(Contract, TheCompositeIsThePlatePlusTheLight) {
  const Picture composite = render();
  job.pass = Pass::light;
  Picture want = render();
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      for (int c = 0; c < 3; ++c) want.at(x, y, c) += scene.plate.image.at(x, y)[c];
    }
  }
  EXPECT_TRUE(is_close(composite, want, 1e-6));
}

TEST_P(Contract, LightsThatAreOffLeaveThePlate) {
  Picture want(width, height, 3);
  copy({scene.plate.image.data, width, height, 3, 4}, want.mutable_view());
  for (Light& each : scene.lights) each.intensity = 0;
  EXPECT_TRUE(same_bits(render(), want));
  scene.lights.clear();
  EXPECT_TRUE(same_bits(render(), want));
}

TEST_P(Contract, SamplesAreWeightedRendersAtTheirDepths) {
  job.pass = Pass::light;
  std::vector<DepthSample> layers;
  for (int i = 0; i < 2 * width * height; ++i) {
    const bool front = i < width * height;
    layers.push_back({i % width, i / width % height, front ? 5.F : 12.F, front ? 0.25F : 0.75F});
  }
  scene.plate.samples = layers;
  const Picture got = render();
  scene.plate.samples = {};
  set_wall(5, width, height);
  Picture want = render();
  set_wall(12, width, height);
  std::ranges::transform(want.values, render().values, want.values.begin(),
                         [](float front, float back) { return 0.25F * front + 0.75F * back; });
  EXPECT_TRUE(meets_bar(got.view(), want.view()));
}

TEST_P(Contract, BuffersMayBeStridedAndBottomUp) {
  const std::array inputs = {&scene.plate.image, &scene.plate.depth.image, &light().shadow.image, &light().cookie.image,
                             &scene.lights[1].shadow.image};
  const Scene packed = scene;
  for (const Pass pass : {Pass::composite, Pass::light}) {
    job.pass = pass;
    Picture want(width + 1, height, 6, -1);
    copy(render().view(), awkward(want, 4));

    for (ImageView* image : inputs) {
      Picture& store = shot.pictures.emplace_back(image->width + 1, image->height, image->channels + 2,
                                                  std::numeric_limits<float>::quiet_NaN());
      const MutableImageView view = awkward(store, image->channels);
      copy(*image, view);
      *image = {view.data, view.width, view.height, view.channels, view.pixel_stride, view.row_stride};
    }
    Picture got(width + 1, height, 6, -1);
    EXPECT_EQ(Renderer().render(scene, settings, awkward(got, 4), job).nan_depths, 0U);
    EXPECT_TRUE(same_bits(got, want));
    scene = packed;
  }
}

TEST_P(Contract, ARendererRemembersNothing) {
  Renderer renderer;
  const auto check = [&] {
    Picture got(scene.plate.depth.image.width, scene.plate.depth.image.height, 3, -1);
    renderer.render(scene, settings, got.mutable_view(), job);
    return same_bits(got, render());
  };
  job.pass = Pass::light;
  const Scene first = scene;
  EXPECT_TRUE(check());

  scene.plate.image = {};
  set_wall(7, width + 30, height + 9);
  set_spot({2, 1, 3}, {0, 0, -5}, 80).shadow = open_sky();
  job.threads = 1;
  EXPECT_TRUE(check());

  // New pixels at the old addresses.
  for (Picture& picture : shot.pictures) std::ranges::reverse(picture.values);
  std::ranges::fill(shot.pictures.back().values, 5.F);
  EXPECT_TRUE(check());
  scene = first;
  EXPECT_TRUE(check());
}

TEST_P(Contract, CancellingStopsTheRender) {
  if (job.device == Device::cuda) GTEST_SKIP() << "this cancels from the caller's threads, which a GPU does not use";
  job.pass = Pass::light;
  std::atomic<bool> cancel = false;
  std::size_t calls = 0;
  std::size_t limit = 0;
  job.cancel = &cancel;
  job.parallel_for = [&](std::size_t count, const auto& body) {
    for (std::size_t i = 0; i < count; ++i) {
      if (++calls == limit) cancel = true;
      body(i);
    }
  };
  const Picture whole = render();
  EXPECT_FALSE(report.cancelled);

  const std::size_t all = calls;
  Renderer renderer;
  Picture got(width, height, 3, -1);
  for (const std::size_t stop : {std::size_t{1}, all / 2, all * 3 / 4}) {
    calls = 0;
    limit = stop;
    EXPECT_TRUE(renderer.render(scene, settings, got.mutable_view(), job).cancelled);
    EXPECT_FALSE(same_bits(got, whole));
    cancel = false;
  }
  limit = 0;
  EXPECT_FALSE(renderer.render(scene, settings, got.mutable_view(), job).cancelled);
  EXPECT_TRUE(same_bits(got, whole));
}

// The message, with a check that nothing was written.
std::string refusal(const Scene& scene, const Job& job, Picture output = {kSide, kSide, 3, -1}) {
  const Picture before = output;
  try {
    Renderer().render(scene, {}, output.mutable_view(), job);
  } catch (const Error& error) {
    EXPECT_TRUE(same_bits(output, before));
    return error.what();
  }
  return "accepted";
}

testing::AssertionResult mentions(const std::string& message, const std::string& word) {
  return testing::AssertionResult(message.contains(word)) << message;
}

class BadJob : public testing::Test {
 protected:
  BadJob() { job.pass = Pass::light; }
  Shot shot = base_shot();
  Job job;
};

TEST_F(BadJob, AnOutputOfTheWrongShape) {
  for (const Picture& output :
       {Picture(), Picture(kSide - 1, kSide, 3, -1), Picture(kSide, kSide + 1, 3, -1), Picture(kSide, kSide, 2, -1)}) {
    EXPECT_TRUE(mentions(refusal(shot.scene, job, output), "65x65"));
  }
}

TEST_F(BadJob, ARegionOutsideTheFrame) {
  constexpr int kMost = std::numeric_limits<int>::max();
  for (const Rect region :
       {Rect{-1, 0, 4, 4}, Rect{0, -1, 4, 4}, Rect{62, 0, 4, 4}, Rect{0, 62, 4, 4}, Rect{kMost, kMost, kMost, kMost}}) {
    job.region = region;
    EXPECT_TRUE(mentions(refusal(shot.scene, job), "region"));
  }
}

TEST_F(BadJob, NegativeThreads) {
  job.threads = -1;
  EXPECT_TRUE(mentions(refusal(shot.scene, job), "threads"));
}

TEST_F(BadJob, AnUnknownVectorTarget) {
  job.vector_target = "MMX";
  EXPECT_TRUE(mentions(refusal(shot.scene, job), vector_targets().at(0)));
}

TEST_F(BadJob, ACompositeWithNoPlate) {
  job.pass = Pass::composite;
  EXPECT_TRUE(mentions(refusal(shot.scene, job), "plate.image"));
}

TEST_F(BadJob, AFaultInALaterLight) {
  shot.scene.lights.emplace_back().intensity = -1;
  EXPECT_TRUE(mentions(refusal(shot.scene, job), "light[1].intensity"));
}

}  // namespace
}  // namespace tyndall::test
