#pragma once

#include <functional>
#include <span>

#include "backends/backend.h"

namespace tyndall {

// An RGB image that work adds to, within a region. It may be empty, or the same as another.
struct Sum {
  MutableImageView image;
  Rect region;
};

// Calls work(member, item, images) for each of `count` items, shared among a crew of back ends. `images` stand for the
// sums, in their order.
using CrewItem = std::function<void(Backend&, std::size_t, std::span<const MutableImageView>)>;
void sum_by_crew(Backend& backend, std::size_t crew, const ParallelFor& threads, std::span<const Sum> sums,
                 std::size_t count, const CrewItem& work);

}  // namespace tyndall
