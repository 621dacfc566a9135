#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "tyndall/gpu.h"
#include "tyndall/image.h"
#include "tyndall/scene.h"

namespace tyndall {

enum class Pass { composite, light };

// `automatic` is whichever should finish sooner, and the CPU if the GPU is absent or runs out of memory.
enum class Device { automatic, cpu, cuda };

// Calls body(i) once for each i in [0, count), on any threads and in any order, and returns when all are done.
using ParallelFor = std::function<void(std::size_t count, const std::function<void(std::size_t)>& body)>;

// Parts of the picture, each written where its view is not empty. All are the size of the output, and all but `depth`
// are RGB. The composite is plate x transmittance + light + haze + splash, and the light is the sum of its groups.
struct Layers {
  MutableImageView light;
  MutableImageView haze;
  MutableImageView splash;
  MutableImageView transmittance;
  MutableImageView depth;  // the mean planar depth of a ray's light, weighted by luminance; 0 where it has none
  std::map<std::string, MutableImageView> groups;  // by Light::group
};

// What to render, and on what. The region and the threads never change a pixel's bits.
struct Job {
  Pass pass = Pass::composite;
  Layers layers;
  Rect region;                                // the pixels to write; empty for all of them
  int threads = 0;                            // 0: one for each core
  ParallelFor parallel_for;                   // the caller's threads, in place of ours
  const std::atomic<bool>* cancel = nullptr;  // once it is true the render stops soon, part written
  std::string vector_target;                  // one of vector_targets(); empty for the first
  Device device = Device::automatic;
  int renders = 1;         // how many like this one are to come, to weigh against CUDA's start-up
  void* stream = nullptr;  // the cudaStream_t to work on; null for the default
  // Hears what share is done, on the thread that called render(): first 0, then more, and 1 only when all is written.
  // It must not throw. To stop, it can set `cancel`.
  std::function<void(double)> progress{};
};

struct Report {
  bool cancelled = false;
  std::size_t nan_depths = 0;            // pixels of the depth pass that were NaN
  std::vector<std::size_t> nan_shadows;  // the same for each light's shadow map
  Device device = Device::cpu;           // the one that was used
  std::size_t uploaded_bytes = 0;        // of images, to the GPU
};

// The instruction sets that this build has and this processor runs, fastest first.
std::vector<std::string> vector_targets();

// Keeps working memory between renders, and inputs on the GPU, but no result. Use each from one thread at a time.
// Any number of them can render at once, from one scene and into separate outputs, or separate regions of one.
class Renderer {
 public:
  Renderer();
  Renderer(Renderer&& other) noexcept;
  Renderer& operator=(Renderer&& other) noexcept;
  Renderer(const Renderer&) = delete;
  Renderer& operator=(const Renderer&) = delete;
  ~Renderer();

  // Writes the first three channels of `output`, which is the size of the depth pass and overlaps no input.
  // Returns when the work is done, on a stream too. Throws Error, with nothing written, if the scene or the job cannot
  // be rendered.
  Report render(const Scene& scene, const Settings& settings, const MutableImageView& output, const Job& job = {});

 private:
  struct Memory;
  std::unique_ptr<Memory> memory_;
};

}  // namespace tyndall
