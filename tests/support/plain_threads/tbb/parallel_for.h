// Stands in for TBB's header in the preset `threads`. ThreadSanitizer cannot see how an uninstrumented TBB hands over
// its tasks, and would call every loop a race. On plain threads it checks each loop's body, with nothing suppressed.
#pragma once

#include <tbb/blocked_range.h>
#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <future>
#include <vector>

namespace tbb {

template <class Index, class Body>
void parallel_for(Index first, Index last, Index step, const Body& body) {
  const bool alone = this_task_arena::max_concurrency() == 1 ||
                     global_control::active_value(global_control::max_allowed_parallelism) == 1;
  const Index threads = alone ? 1 : 3;
  // Neighbours go to different threads, and share no counter that would order them.
  const auto take_share = [&](Index place) {
    for (Index i = first + place * step; i < last; i += threads * step) body(i);
  };
  std::vector<std::future<void>> others;
  for (Index place = 1; place < threads && first + place * step < last; ++place)
    others.push_back(std::async(std::launch::async, take_share, place));
  take_share(0);
  for (std::future<void>& other : others) other.get();
}

template <class Index, class Body>
void parallel_for(Index first, Index last, const Body& body) {
  parallel_for(first, last, Index{1}, body);
}

template <class Index, class Body>
void parallel_for(const blocked_range<Index>& all, const Body& body) {
  const auto grain = static_cast<Index>(all.grainsize());
  parallel_for(all.begin(), all.end(), grain,
               [&](Index first) { body(blocked_range<Index>(first, std::min<Index>(first + grain, all.end()))); });
}

}  // namespace tbb
