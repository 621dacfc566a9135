#include "tyndall/renderer.h"

#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <optional>
#include <thread>

#include "backends/cpu/cpu_backend.h"
#include "render/device_choice.h"
#include "render/frame.h"
#include "render/gpu_renderer.h"
#include "render/images.h"
#include "tyndall/parameters.h"

namespace tyndall {
namespace {

Kernels choose_kernels(const std::string& target) {
  std::string names;
  for (const Kernels& kernels : supported_kernels()) {
    if (target.empty() || target == kernels.target) return kernels;
    names += (names.empty() ? "" : ", ") + std::string(kernels.target);
  }
  throw Error("there is no vector target \"" + target + "\" here; choose from " + names);
}

void check_job(const Scene& scene, const MutableImageView& output, const Job& job) {
  const ImageView& depth = scene.plate.depth.image.empty() ? scene.plate.image : scene.plate.depth.image;
  const std::string size = std::to_string(depth.width) + "x" + std::to_string(depth.height);
  const auto check = [&](const std::string& name, const MutableImageView& image, int channels) {
    if (!image.empty() && image.width == depth.width && image.height == depth.height && image.channels >= channels)
      return;
    throw Error(name + " must be " + size + ", as the " + (scene.plate.depth.image.empty() ? "plate" : "depth pass") +
                " is" + (channels > 1 ? ", with at least three channels" : ""));
  };
  check("the output", output, 3);
  for_each_layer(job.layers,
                 [&](const MutableImageView& layer, int channels) { check("each layer", layer, channels); });
  const Rect& region = job.region;
  if (!region.empty() && (region.x < 0 || region.y < 0 || region.x > depth.width - region.width ||
                          region.y > depth.height - region.height)) {
    throw Error("the region must lie within the " + size + " frame");
  }
  if (job.threads < 0) throw Error("the number of threads cannot be negative; 0 uses every core");
  if (job.pass == Pass::composite && scene.plate.image.empty()) {
    throw InvalidParameter("plate.image", "the composite needs a plate; give one, or render the light pass");
  }
}

bool has_image_on_gpu(const Scene& scene, Method method, const MutableImageView& output, const Job& job) {
  bool found = output.on_gpu;
  for_each_input(scene, method, job.pass, [&](const ImageView& image) { found = found || image.on_gpu; });
  for_each_layer(job.layers, [&](const MutableImageView& layer, int /*channels*/) { found = found || layer.on_gpu; });
  return found;
}

}  // namespace

std::vector<std::string> vector_targets() {
  std::vector<std::string> names;
  for (const Kernels& kernels : supported_kernels()) names.emplace_back(kernels.target);
  return names;
}

struct Renderer::Memory {
  CpuBackend cpu;
  std::optional<GpuRenderer> gpu;
  tbb::task_arena arena;
  int arena_threads = 0;

  ParallelFor own_threads(int threads) {
    if (threads != arena_threads) {
      arena.terminate();
      arena.initialize(threads == 0 ? tbb::task_arena::automatic : std::min(threads, tbb::info::default_concurrency()));
      arena_threads = threads;
    }
    return [this](std::size_t count, const std::function<void(std::size_t)>& body) {
      arena.execute([&] { tbb::parallel_for(std::size_t{0}, count, body); });
    };
  }
};

Renderer::Renderer() : memory_(std::make_unique<Memory>()) {}
Renderer::Renderer(Renderer&& other) noexcept = default;
Renderer& Renderer::operator=(Renderer&& other) noexcept = default;
Renderer::~Renderer() = default;

Report Renderer::render(const Scene& scene, const Settings& settings, const MutableImageView& output, const Job& job) {
  validate(scene, settings);
  check_job(scene, output, job);
  const Kernels kernels = choose_kernels(job.vector_target);

  Job resolved = job;
  if (job.region.empty()) resolved.region = {0, 0, output.width, output.height};
  if (!job.parallel_for) resolved.parallel_for = memory_->own_threads(job.threads);
  double done = 0;
  if (job.progress) {
    resolved.progress = [&, caller = std::this_thread::get_id()](double share) {
      if (std::this_thread::get_id() != caller || share <= done || share >= 1) return;
      done = share;
      job.progress(share);
    };
  }
  const auto finish = [&](Report report) {
    if (job.progress && !report.cancelled) job.progress(1);
    return report;
  };

  const bool on_gpu = has_image_on_gpu(scene, settings.method, output, job);
  if (on_gpu && job.device == Device::cpu)
    throw Error("the CPU cannot render images that are on the GPU; download them, or use CUDA");
  if (job.progress) job.progress(0);
  const bool needs_gpu = on_gpu || job.device == Device::cuda;
  const int cores = tbb::info::default_concurrency();
  const int threads = job.threads == 0 ? cores : std::min(job.threads, cores);
  if (needs_gpu ||
      (job.device == Device::automatic && gpu_is_sooner(scene, settings, job, threads, memory_->gpu.has_value()))) {
    try {
      if (!memory_->gpu) memory_->gpu.emplace();
      return finish(memory_->gpu->render(scene, settings, output, resolved));
    } catch (const GpuError&) {
      memory_->gpu.reset();
      if (needs_gpu) throw;
    }
  }
  memory_->cpu.configure(kernels, resolved.parallel_for, job.cancel);
  return finish(render_frame(memory_->cpu, scene, settings, output, resolved));
}

}  // namespace tyndall
