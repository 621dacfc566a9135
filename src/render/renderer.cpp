#include "tyndall/renderer.h"

#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>

#include "backends/cpu/cpu_backend.h"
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
  if (output.empty() || output.width != depth.width || output.height != depth.height || output.channels < 3) {
    throw Error("the output must be " + size + ", as the depth pass is, with at least three channels");
  }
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

// What the lights are added to.
void write_background(const Plate& plate, const MutableImageView& output, const Job& job) {
  const Rect region = job.region;
  job.parallel_for(region.height, [&](std::size_t row) {
    const int y = region.y + static_cast<int>(row);
    if (job.pass == Pass::light && output.pixel_stride == 3) {
      std::fill_n(output.at(region.x, y), 3 * region.width, 0.F);
      return;
    }
    for (int x = region.x; x < region.x + region.width; ++x) {
      for (int c = 0; c < 3; ++c) output.at(x, y)[c] = job.pass == Pass::composite ? plate.image.at(x, y)[c] : 0;
    }
  });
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
Renderer::Renderer(Renderer&&) noexcept = default;
Renderer& Renderer::operator=(Renderer&&) noexcept = default;
Renderer::~Renderer() = default;

Report Renderer::render(const Scene& scene, const Settings& settings, const MutableImageView& output, const Job& job) {
  validate(scene, settings);
  check_job(scene, output, job);
  const Kernels kernels = choose_kernels(job.vector_target);

  Job resolved = job;
  if (job.region.empty()) resolved.region = {0, 0, output.width, output.height};
  if (!job.parallel_for) resolved.parallel_for = memory_->own_threads(job.threads);
  write_background(scene.plate, output, resolved);
  return memory_->cpu.add_light(scene, settings, output, resolved, kernels);
}

}  // namespace tyndall
