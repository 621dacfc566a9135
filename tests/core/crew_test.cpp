// How a frame's lights are shared among back ends. Only a GPU has a crew, so here CPU back ends stand in for one.
#include "backends/cpu/cpu_backend.h"
#include "render/frame.h"
#include "stage.h"

namespace tyndall::test {
namespace {

class CpuCrew final : public Backend {
 public:
  explicit CpuCrew(std::size_t size) : members_(size) {
    const auto in_turn = [](std::size_t count, const std::function<void(std::size_t)>& body) {
      for (std::size_t i = 0; i < count; ++i) body(i);
    };
    for (CpuBackend& member : members_) member.configure(supported_kernels().front(), in_turn, nullptr);
  }

  float* reserve(Store store, std::size_t floats) override { return members_[0].reserve(store, floats); }
  void upload(float* to, std::span<const float> values) override { members_[0].upload(to, values); }
  int* make_counters(std::size_t count) override { return members_[0].make_counters(count); }
  std::span<const int> read_counters() override { return members_[0].read_counters(); }
  void run(const GridPass& pass, const Rect& grid) override { members_[0].run(pass, grid); }
  void add_beam(const Beam& beam, const Settings& settings, const Rays& rays, const MutableImageView& target,
                const Rect& region) override {
    members_[0].add_beam(beam, settings, rays, target, region);
  }

  [[nodiscard]] std::size_t crew_for(int /*rays*/) const override { return members_.size(); }
  void share(std::size_t count, const ParallelFor& /*threads*/, const CrewWork& work) override {
    for (shared = 0; shared < count; ++shared) work(members_[count - 1 - shared], count - 1 - shared);
  }

  std::size_t shared = 0;

 private:
  std::vector<CpuBackend> members_;
};

TEST(Crew, GivesTheLightOfOneBackEnd) {
  constexpr int kWidth = 301;
  constexpr int kHeight = 223;
  Shot shot = base_shot();
  Scene& scene = shot.scene;
  const Set set{{{{-50, -4, -50}, {50, -3, 50}}}, {{{-1, 0, -5}, 0.8}}, {}};
  scene.plate.depth = {shot.keep(set.depth_pass(scene.camera, kWidth, kHeight))};
  scene.plate.image = shot.keep(Picture(kWidth, kHeight, 3, 0.01F));
  scene.lights.clear();
  for (int i = 0; i < 4; ++i) {
    Light& lamp = scene.lights.emplace_back();
    lamp.matrix = look_at({2. * i - 3, 2, -6}, {0, -3, -6});
    lamp.intensity = 50;
    lamp.splash = 0.1;
    lamp.shadow = {shot.keep(set.shadow_map(lamp, 32, 32))};
  }
  for (const Quality quality : {Quality::final, Quality::preview}) {
    for (const Rect region : {Rect{0, 0, kWidth, kHeight}, Rect{90, 40, 120, 150}}) {
      const auto render = [&](std::size_t size) {
        CpuCrew crew(size);
        Picture picture(kWidth, kHeight, 3, 0);
        Job job;
        job.region = region;
        render_frame(crew, scene, {.quality = quality}, picture.mutable_view(), job);
        EXPECT_EQ(crew.shared, size > 1 ? size : 0);
        return picture;
      };
      const Picture alone = render(1);
      EXPECT_GT(mean(alone), 0.01);
      EXPECT_TRUE(is_within_rms(render(3).view(), alone.view(), 1e-4)) << "the sums differ only in their order";
    }
  }
}

}  // namespace
}  // namespace tyndall::test
