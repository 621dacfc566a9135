#pragma once

#include <algorithm>
#include <chrono>
#include <deque>
#include <vector>

#include "render/images.h"
#include "support/picture.h"
#include "tyndall/renderer.h"

namespace tyndall::test {

template <class Action>
double milliseconds_once(Action action) {
  const auto start = std::chrono::steady_clock::now();
  action();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

// The median of `runs` after a first, as when a slider is dragged.
template <class Action>
double milliseconds(int runs, Action action) {
  action();
  std::vector<double> times(runs);
  for (double& time : times) time = milliseconds_once(action);
  std::ranges::sort(times);
  return times[times.size() / 2];
}

// Calls time(scene, target) with the inputs and the target in the job's device's memory, and leaves the picture in
// `output`.
template <class Time>
double time_in_place(Scene scene, const Job& job, Picture& output, Time time) {
  if (job.device != Device::cuda) return time(scene, output.mutable_view());
  std::deque<GpuImage> inputs;
  for_each_input(scene, job.pass, [&](ImageView& image) { image = inputs.emplace_back(image).view().read_only(); });
  const GpuImage target(output.width, output.height, 3);
  const double result = time(scene, target.view());
  target.download(output.mutable_view());
  return result;
}

inline double time_render(const Scene& scene, const Settings& settings, const Job& job, Picture& output, int runs) {
  return time_in_place(scene, job, output, [&](const Scene& placed, const MutableImageView& target) {
    Renderer renderer;
    return milliseconds(runs, [&] { renderer.render(placed, settings, target, job); });
  });
}

}  // namespace tyndall::test
