#include "render/gpu_renderer.h"

#include <algorithm>
#include <tuple>
#include <utility>
#include <vector>

#include "render/frame.h"
#include "render/images.h"
#include "render/transfers.h"

namespace tyndall {
namespace {

auto identity_of(const ImageView& image) {
  return std::tuple(image.data, image.width, image.height, image.channels, image.pixel_stride, image.row_stride);
}

}  // namespace

// Its own from the last render, or else the memory of one of the same shape that has no version to lose.
GpuRenderer::Mirror& GpuRenderer::mirror_of(const ImageView& host, int channels) {
  const auto fits = [&](const Mirror& mirror) {
    const MutableImageView& view = mirror.copy.view();
    return view.width == host.width && view.height == host.height && view.channels == channels;
  };
  auto found = std::ranges::find_if(
      mirrors_, [&](const Mirror& mirror) { return fits(mirror) && identity_of(mirror.host) == identity_of(host); });
  if (found == mirrors_.end()) {
    found = std::ranges::find_if(
        mirrors_, [&](const Mirror& mirror) { return fits(mirror) && !mirror.used && mirror.host.version == 0; });
  }
  return found != mirrors_.end() ? *found
                                 : mirrors_.emplace_back(Mirror{{}, GpuImage(host.width, host.height, channels)});
}

void GpuRenderer::upload(void* stream, ImageView& image, std::size_t& bytes) {
  if (image.on_gpu) return;
  Mirror& mirror = mirror_of(image, image.channels);
  if (!mirror.used && (image.version == 0 || image.version != mirror.host.version)) {
    upload_pixels(stream, image, mirror.copy.view());
    bytes += sizeof(float) * image.width * image.height * image.channels;
    mirror.host = image;
  }
  mirror.used = true;
  image = mirror.copy.view().read_only();
}

Report GpuRenderer::render(const Scene& scene, const Settings& settings, const MutableImageView& output,
                           const Job& job) {
  gpu_->use_stream(job.stream);
  for (Mirror& mirror : mirrors_) mirror.used = false;
  Scene resident = scene;
  std::size_t uploaded = 0;
  for_each_input(resident, settings.method, job.pass, [&](ImageView& image) { upload(job.stream, image, uploaded); });

  std::vector<std::pair<ImageView, MutableImageView>> downloads;
  const auto stage = [&](MutableImageView& image, int channels) {
    if (image.on_gpu) return;
    Mirror& mirror = mirror_of(image.read_only(), channels);
    mirror.host = image.read_only();
    mirror.host.version = 0;
    mirror.used = true;
    downloads.emplace_back(mirror.copy.view().read_only(), image);
    image = mirror.copy.view();
  };
  MutableImageView target = output;
  Job staged = job;
  stage(target, 3);
  for_each_layer(staged.layers, stage);
  mirrors_.remove_if([](const Mirror& mirror) { return !mirror.used; });

  Report report = render_frame(*gpu_, resident, settings, target, staged);
  for (const auto& [from, to] : downloads) download_pixels(job.stream, from, to, job.region);
  report.device = Device::cuda;
  report.uploaded_bytes = uploaded;
  return report;
}

}  // namespace tyndall
