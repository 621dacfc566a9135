// The real program on a machine that fails it.
#pragma once

#include <sys/types.h>

#include <cstddef>
#include <functional>
#include <string>

#include "fixture.h"

namespace tyndall::io {

struct Confinement {
  std::size_t memory = 0;          // in MiB; 0 for no cap
  std::size_t file_bytes = 0;      // at which the disk is full; 0 for never
  bool obeys_permissions = false;  // even as root
  bool dies_at_commit = false;     // as it is about to give a whole file its name
  bool like_nfs = false;           // with no nameless files
};

// Each run has a minute of processor time. A signal's status is 128 more than its number, and `err` has both streams.
Outcome run_confined(const std::string& arguments, const Confinement& confinement,
                     const std::function<void(pid_t)>& meanwhile = {});

}  // namespace tyndall::io
