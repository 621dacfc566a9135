// All of our work is done on the host's threads.
#pragma once

#include <tbb/task_arena.h>

#include <atomic>
#include <cstddef>
#include <functional>

#include "ofx.h"

namespace tyndall::ofx {

// For one render. Call each from the thread of its action; what the work throws is thrown there.
class HostThreads {
 public:
  explicit HostThreads(ImageEffect* effect);

  // A ParallelFor. It sets `aborted` when the host asks.
  void for_each(std::size_t count, const std::function<void(std::size_t)>& body);

  // Runs work that shares itself out through TBB, as loading a shot does. Our TBB has no threads, and is lent these.
  void lend(const std::function<void()>& work);

  bool poll();
  [[nodiscard]] const std::atomic<bool>* aborted() const { return &aborted_; }

 private:
  // On up to `count` threads, and on this one if the host has none to give.
  static void on_each(unsigned count, const std::function<void()>& work);

  ImageEffect* effect_;
  unsigned cores_ = 1;
  std::atomic<bool> aborted_ = false;
  std::atomic<long> last_poll_ = 0;
  tbb::task_arena arena_;
};

}  // namespace tyndall::ofx
