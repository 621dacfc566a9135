#include "tyndall/renderer.h"

#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>

#include "backends/cpu/cpu_backend.h"
#include "render/frame.h"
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
  const ImageView& depth = scene.plate.depth.image;
  const std::string size = std::to_string(depth.width) + "x" + std::to_string(depth.height);
  const auto check = [&](const std::string& name, const MutableImageView& image, int channels) {
    if (!image.empty() && image.width == depth.width && image.height == depth.height && image.channels >= channels)
      return;
    throw Error(name + " must be " + size + ", as the depth pass is" +
                (channels > 1 ? ", with at least three channels" : ""));
  };
  check("the output", output, 3);
  const Layers& layers = job.layers;
  for (const MutableImageView* layer :
       {&layers.light, &layers.haze, &layers.splash, &layers.transmittance, &layers.depth}) {
    if (!layer->empty()) check("each layer", *layer, layer == &layers.depth ? 1 : 3);
  }
  for (const auto& [name, layer] : layers.groups) check("the layer of group \"" + name + "\"", layer, 3);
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

}  // namespace

std::vector<std::string> vector_targets() {
  std::vector<std::string> names;
  for (const Kernels& kernels : supported_kernels()) names.emplace_back(kernels.target);
  return names;
}

struct Renderer::Memory {
  CpuBackend cpu;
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
  memory_->cpu.configure(kernels, job.parallel_for ? job.parallel_for : memory_->own_threads(job.threads), job.cancel);
  return render_frame(memory_->cpu, scene, settings, output, resolved);
}

}  // namespace tyndall
