#pragma once

#include <list>
#include <memory>

#include "backends/cuda/gpu.h"
#include "tyndall/renderer.h"

namespace tyndall {

// Renders on the card from images in either memory, and keeps there the inputs that have versions.
class GpuRenderer {
 public:
  // As render_frame(). Nothing in the host's memory is written until all else is done.
  Report render(const Scene& scene, const Settings& settings, const MutableImageView& output, const Job& job);

 private:
  // The card's copy of an image in the host's memory.
  struct Mirror {
    ImageView host;
    GpuImage copy;
    bool used = false;  // by this render
  };

  Mirror& mirror_of(const ImageView& host, int channels);
  void upload(void* stream, ImageView& image, std::size_t& bytes);

  std::unique_ptr<Gpu> gpu_ = open_gpu();
  std::list<Mirror> mirrors_;
};

}  // namespace tyndall
