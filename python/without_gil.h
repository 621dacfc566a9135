// Work that lets other Python threads run.
#pragma once

#include <nanobind/nanobind.h>

#include <atomic>
#include <chrono>
#include <thread>

namespace tyndall::python {

namespace nb = nanobind;

// An interpreter that is shutting down kills a daemon thread when it asks for the GIL, which aborts the process if C++
// is on its stack. So those threads are first stopped and waited for.
class WithoutGil {
 public:
  template <class Work>
  static auto run(Work work) {
    leave_if_stopped();
    auto result = [&] {
      const Busy busy;
      const nb::gil_scoped_release released;
      return work();
    }();
    leave_if_stopped();
    return result;
  }

  static bool is_stopped() {
    const std::thread::id last = survivor;
    return last != std::thread::id() && last != std::this_thread::get_id();
  }

  // For atexit.
  static void stop_other_threads() {
    survivor = std::this_thread::get_id();
    const nb::gil_scoped_release released;
    while (busy_threads > 0) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }

 private:
  struct Busy {
    Busy() { ++busy_threads; }
    Busy(const Busy&) = delete;
    Busy& operator=(const Busy&) = delete;
    ~Busy() { --busy_threads; }
  };

  static void leave_if_stopped() {
    if (!is_stopped()) return;
    PyErr_SetNone(PyExc_SystemExit);
    throw nb::python_error();
  }

  static inline std::atomic<std::thread::id> survivor;
  static inline std::atomic<int> busy_threads;
};

}  // namespace tyndall::python
