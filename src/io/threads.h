#pragma once

#include <functional>
#include <future>
#include <utility>

namespace tyndall::io {

// Limits the threads that read, convert and write images, for the whole process. 0 is one for each core.
void set_threads(int threads);
bool is_single_threaded();

// Calls body(first, last) for bands that together cover rows [0, count), side by side.
void for_each_band(int count, const std::function<void(int, int)>& body);

// Starts work that mostly waits on a library's own threads. With one thread, it runs when its result is asked for.
template <class Work>
auto start(Work work) {
  return std::async(is_single_threaded() ? std::launch::deferred : std::launch::async, std::move(work));
}

}  // namespace tyndall::io
