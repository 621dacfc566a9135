// What is particular to the GPU. Where there is one, the other tests run on it too, as the variant "cuda".
#include <gmock/gmock.h>

#include <atomic>
#include <deque>

#include "fixture.h"
#include "render/device_choice.h"
#include "render/images.h"
#include "support/generator.h"

namespace tyndall::test {
namespace {

constexpr unsigned kInsideBeam = 7;

class Devices : public testing::Test {
 protected:
  Devices() { job.pass = Pass::light; }

  Picture render(Device device, const Settings& settings = {}) {
    Picture light(scene.plate.depth.image.width, scene.plate.depth.image.height, 3, -1);
    job.device = device;
    report = renderer.render(scene, settings, light.mutable_view(), job);
    return light;
  }

  Shot shot = generate_shot(kInsideBeam, 400, 1);
  Scene& scene = shot.scene;
  Renderer renderer;
  Job job;
  Report report;
};

class OnGpu : public Devices {
 protected:
  void SetUp() override {
    if (!gpu_absence().empty()) GTEST_SKIP() << "THE GPU IS UNTESTED: " << gpu_absence();
  }
};

TEST_F(Devices, AutomaticWeighsTheStartUp) {
  scene.plate.depth.image = {scene.plate.depth.image.data, 1920, 1080, 1};
  EXPECT_FALSE(gpu_is_sooner(scene, {}, job, 8, false));
  EXPECT_TRUE(gpu_is_sooner(scene, {}, job, 8, true));
  EXPECT_TRUE(gpu_is_sooner(scene, {.quality = Quality::reference}, job, 8, false));
  job.renders = 200;
  EXPECT_TRUE(gpu_is_sooner(scene, {}, job, 8, false));
  scene.plate.depth.image.width = scene.plate.depth.image.height = 16;
  EXPECT_FALSE(gpu_is_sooner(scene, {}, job, 8, true));
}

TEST_F(Devices, AutomaticTakesTheGpuOnlyIfThereIsOne) {
  job.renders = 1000000;
  job.threads = 1;
  const Picture got = render(Device::automatic);
  EXPECT_EQ(report.device, gpu_absence().empty() ? Device::cuda : Device::cpu);
  EXPECT_TRUE(same_bits(got, render(report.device)));
}

TEST_F(Devices, CudaWithoutACardSaysWhy) {
  if (gpu_absence().empty()) GTEST_SKIP() << "there is a card";
  EXPECT_THAT([&] { render(Device::cuda); }, testing::ThrowsMessage<GpuError>(testing::HasSubstr("CPU")));
}

TEST_F(Devices, TheCpuRefusesDevicePointers) {
  scene.plate.depth.image.on_gpu = true;
  EXPECT_THAT([&] { render(Device::cpu); }, testing::ThrowsMessage<Error>(testing::HasSubstr("on the GPU")));
}

TEST_F(OnGpu, MatchesTheCpu) {
  for (unsigned seed = 0; seed < kSituations; ++seed) {
    const Shot generated = generate_shot(seed, 960, 1);
    scene = generated.scene;
    EXPECT_LE(score(render(Device::cuda).view(), render(Device::cpu).view()).rms, 0.1) << generated.name;
    EXPECT_TRUE(same_bits(render(Device::cuda), render(Device::cuda))) << generated.name;
  }
}

TEST_F(OnGpu, UploadsOnlyWhatHasChanged) {
  for_each_input(scene, job.pass, [](ImageView& image) { image.version = 1; });
  const Picture first = render(Device::cuda);
  EXPECT_GT(report.uploaded_bytes, 0);
  scene.medium.extinction *= 2;
  EXPECT_FALSE(same_bits(render(Device::cuda), first));
  EXPECT_EQ(report.uploaded_bytes, 0);

  Picture& depth = shot.pictures.front();
  std::ranges::fill(depth.values, 5.F);
  scene.plate.depth.image.version = 2;
  const Picture got = render(Device::cuda);
  EXPECT_EQ(report.uploaded_bytes, depth.values.size() * sizeof(float));
  EXPECT_TRUE(meets_bar(got.view(), render(Device::cpu).view()));
}

TEST_F(OnGpu, WithoutAVersionPixelsMayChangeInPlace) {
  render(Device::cuda);
  std::ranges::fill(shot.pictures.front().values, 5.F);
  EXPECT_TRUE(meets_bar(render(Device::cuda).view(), render(Device::cpu).view()));
}

TEST_F(OnGpu, TakesDevicePointersAndAStream) {
  const Picture want = render(Device::cuda);
  std::deque<GpuImage> inputs;
  for_each_input(scene, job.pass, [&](ImageView& image) { image = inputs.emplace_back(image).view().read_only(); });
  const GpuImage output(want.width, want.height, 3);
  job.device = Device::automatic;
  job.stream = reinterpret_cast<void*>(0x2);  // cudaStreamPerThread
  report = renderer.render(scene, {}, output.view(), job);
  EXPECT_EQ(report.uploaded_bytes, 0);
  Picture got(want.width, want.height, 3);
  output.download(got.mutable_view());
  EXPECT_TRUE(same_bits(got, want));
}

TEST_F(OnGpu, ACancelledRenderSaysSo) {
  const std::atomic<bool> cancel = true;
  job.cancel = &cancel;
  render(Device::cuda);
  EXPECT_TRUE(report.cancelled);
}

// Disabled, as it takes the whole card from other tests and programs. Run it alone, with
// --gtest_also_run_disabled_tests.
TEST_F(OnGpu, DISABLED_OutOfMemoryIsAnErrorOrACpuRender) {
  std::vector<GpuImage> ballast;
  for (int side = 16384; side >= 64;) {
    try {
      ballast.emplace_back(side, side, 1);
    } catch (const GpuError&) {
      side /= 2;
    }
  }
  EXPECT_THAT([&] { render(Device::cuda); }, testing::ThrowsMessage<GpuError>(testing::HasSubstr("out of memory")));
  job.renders = 1000000;
  job.threads = 1;
  const Picture got = render(Device::automatic);
  EXPECT_EQ(report.device, Device::cpu);
  ballast.clear();
  EXPECT_TRUE(meets_bar(render(Device::cuda).view(), got.view()));
}

}  // namespace
}  // namespace tyndall::test
