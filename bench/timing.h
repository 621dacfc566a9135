#pragma once

#include <algorithm>
#include <chrono>
#include <vector>

#include "support/picture.h"
#include "tyndall/renderer.h"

namespace tyndall::test {

// The median of `runs` after a first, as when a slider is dragged.
template <class Action>
double milliseconds(int runs, Action action) {
  action();
  std::vector<double> times;
  for (int run = 0; run < runs; ++run) {
    const auto start = std::chrono::steady_clock::now();
    action();
    times.push_back(std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

inline double time_render(const Scene& scene, const Settings& settings, const Job& job, Picture& output, int runs) {
  Renderer renderer;
  return milliseconds(runs, [&] { renderer.render(scene, settings, output.mutable_view(), job); });
}

}  // namespace tyndall::test
