// The library alone, for speed.py to time beside the plug-in: a shot that is already loaded, rendered in tiles.
#include "io/shot.h"

namespace {

struct Loaded {
  tyndall::io::Shot shot;
  tyndall::io::Image output = shot.make_output();
  tyndall::Renderer renderer{};
};

std::optional<Loaded> loaded;

}  // namespace

extern "C" void load(const char* path) {
  using namespace tyndall;  // NOLINT(google-build-using-namespace)
  loaded.emplace(Loaded{io::Shot(path, Pass::composite)});
}

extern "C" void render(int x, int y, int width, int height, int on_cuda) {
  tyndall::Job job;
  job.region = {x, y, width, height};
  job.device = on_cuda != 0 ? tyndall::Device::cuda : tyndall::Device::cpu;
  loaded->renderer.render(loaded->shot.scene(), loaded->shot.settings(), loaded->output.mutable_view(), job);
}
