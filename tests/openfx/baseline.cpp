// The library alone, for speed.py to time beside the plug-in.
#include "io/image/color.h"
#include "io/shot.h"

namespace tyndall {
namespace {

struct Loaded {
  io::ShotSource source;
  Device device;
  io::ShotCache cache{};
  io::Shot shot{source, Pass::composite, source.first_frame(), cache};
  io::Image output = shot.make_output();
  // On a card, the inputs stay there and so does the picture.
  GpuImage on_card = device == Device::cuda ? GpuImage(output.view()) : GpuImage();
  Renderer renderer{};
};

std::optional<Loaded> loaded;

}  // namespace

extern "C" void load(const char* path, int on_cuda) {
  loaded.emplace(Loaded{io::ShotSource(path), on_cuda != 0 ? Device::cuda : Device::cpu});
}

extern "C" void cast_shadows() {
  loaded->cache.shadows = {};
  loaded->shot = {loaded->source, Pass::composite, loaded->source.first_frame(), loaded->cache};
}

extern "C" void render(int x, int y, int width, int height) {
  Job job;
  job.region = {x, y, width, height};
  job.device = loaded->device;
  loaded->renderer.render(loaded->shot.scene(), loaded->shot.settings(),
                          job.device == Device::cuda ? loaded->on_card.view() : loaded->output.mutable_view(), job);
}

// What the command does besides, for an 8-bit file. The picture is encoded first, to have a signal to decode.
extern "C" void convert() {
  loaded->output.encoding = {io::Format::exr, 8, false, {io::Curve::srgb}};
  io::encode_color(loaded->output, loaded->output.encoding);
  io::decode_color(loaded->output);
}

}  // namespace tyndall
