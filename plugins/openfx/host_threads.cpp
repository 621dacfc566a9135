#include "host_threads.h"

#include <tbb/collaborative_call_once.h>

#include <algorithm>
#include <chrono>
#include <exception>
#include <mutex>

#include "host.h"

namespace tyndall::ofx {

HostThreads::HostThreads(ImageEffect* effect) : effect_(effect) {
  if (suites().threads != nullptr) suites().threads->count_cores(&cores_);
  cores_ = std::max(cores_, 1U);
  // Every place in it is kept for a thread from outside.
  arena_.initialize(static_cast<int>(cores_), cores_);
}

void HostThreads::on_each(unsigned count, const std::function<void()>& work) {
  struct Shared {
    const std::function<void()>& work;
    std::mutex mutex{};
    std::exception_ptr fault{};
  } shared{work};
  const auto enter = [](unsigned /*index*/, unsigned /*count*/, void* argument) noexcept {
    Shared& all = *static_cast<Shared*>(argument);
    try {
      all.work();
    } catch (...) {
      const std::scoped_lock lock(all.mutex);
      all.fault = std::current_exception();
    }
  };
  if (count < 2 || suites().threads->run(enter, count, &shared) != Status::ok) enter(0, 1, &shared);
  if (shared.fault) std::rethrow_exception(shared.fault);
}

void HostThreads::for_each(std::size_t count, const std::function<void(std::size_t)>& body) {
  // Runs of neighbours keep the threads off each other's cache lines.
  const std::size_t run = std::max<std::size_t>(count / (64 * cores_), 1);
  std::atomic<std::size_t> next = 0;
  on_each(std::min<std::size_t>(count, cores_), [&] {
    for (std::size_t first = next.fetch_add(run); first < count; first = next.fetch_add(run)) {
      const long tick = std::chrono::steady_clock::now().time_since_epoch() / std::chrono::milliseconds(10);
      if (last_poll_.exchange(tick) != tick) poll();
      for (std::size_t i = first; i < std::min(first + run, count); ++i) body(i);
    }
  });
}

void HostThreads::lend(const std::function<void()>& work) {
  // The first thread to come does the work and the rest help, so a host may also run them one after another.
  tbb::collaborative_once_flag once;
  std::exception_ptr fault;
  const auto guarded = [&] {
    try {
      work();
    } catch (...) {
      fault = std::current_exception();
    }
  };
  on_each(cores_, [&] { arena_.execute([&] { tbb::collaborative_call_once(once, guarded); }); });
  if (fault) std::rethrow_exception(fault);
}

bool HostThreads::poll() {
  if (suites().effects->aborted(effect_) != 0) aborted_ = true;
  return aborted_;
}

}  // namespace tyndall::ofx
