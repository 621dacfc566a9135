#include "io/threads.h"

#include <ImfThreading.h>
#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <optional>

namespace tyndall::io {

void set_threads(int threads) {
  const int cores = tbb::info::default_concurrency();
  const int count = threads > 0 ? std::min(threads, cores) : cores;
  static std::optional<tbb::global_control> limit;
  limit.emplace(tbb::global_control::max_allowed_parallelism, count);
  // With no pool, the calling thread does the work.
  Imf::setGlobalThreadCount(count > 1 ? count : 0);
}

bool is_single_threaded() { return Imf::globalThreadCount() == 0; }

void for_each_band(int count, const std::function<void(int, int)>& body) {
  constexpr int kRows = 16;
  tbb::parallel_for(0, count, kRows, [&](int first) { body(first, std::min(first + kRows, count)); });
}

}  // namespace tyndall::io
