// Memory and scheduling on one kind of processor. All pointers and views are into its own memory.
#pragma once

#include <cstddef>
#include <functional>
#include <span>

#include "backends/progress.h"
#include "passes/passes.h"
#include "tyndall/renderer.h"

namespace tyndall {

// Working memory that is kept between renders.
enum class Store {
  shadow,
  lamp_shadow,
  lens_shadow,
  pyramid,
  layers,
  occlusion,
  small_occlusion,
  fans,
  ray_sums,

  cookie,
  filter,
  rays,
  lamp_rays,
  lamp_light,
  samples,
  lattice,
  prisms,
  quads,
  quad_light,
  quad_bins,
  stripes,
  worley,
  cover,
  bloom,
  edges,
  unblended,
  light,
  moment,
  crew_light,
  coarse_depth,
  coarse_light,
  count
};

class Backend {
 public:
  Backend() = default;
  Backend(const Backend&) = delete;
  Backend(Backend&&) = delete;
  Backend& operator=(const Backend&) = delete;
  Backend& operator=(Backend&&) = delete;
  virtual ~Backend() = default;

  // Room for `floats` and a vector more. What the store held before is lost.
  virtual float* reserve(Store store, std::size_t floats) = 0;

  // From the caller's memory, which is free to go when this returns.
  virtual void upload(float* to, std::span<const float> values) = 0;

  // `count` counters at 0, in place of the last, and their values when the work so far is done.
  virtual int* make_counters(std::size_t count) = 0;
  virtual std::span<const int> read_counters() = 0;

  virtual void run(const GridPass& pass, const Rect& grid) = 0;

  virtual void add_beam(const Beam& beam, const Settings& settings, const Rays& rays, const MutableImageView& target,
                        const Rect& region) = 0;

  // One beam leaves most of a GPU idle, so several back ends on the same memory can each take some. This is how many
  // are worth having for a frame.
  [[nodiscard]] virtual std::size_t crew_for(int /*rays*/) const { return 1; }
  // Calls work(member, index) for each of `count`, of which this is the first. All of it comes after the work so far,
  // and before any that follows.
  using CrewWork = std::function<void(Backend&, std::size_t)>;
  virtual void share(std::size_t /*count*/, const ParallelFor& /*threads*/, const CrewWork& work) { work(*this, 0); }

  FrameProgress progress;
};

}  // namespace tyndall
