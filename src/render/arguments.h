// What several methods hand to their passes.
#pragma once

#include <span>
#include <vector>

#include "backends/backend.h"

namespace tyndall {

// The depth that ends light in the air: all sky where the holdout is off.
inline DepthImage holdout_depth(const Scene& scene, int* nans = nullptr) {
  DepthImage depth{scene.plate.depth.image, camera_depth_decoder(scene), nans};
  depth.decoder.ignored = !scene.holdout.enabled;
  return depth;
}

// A back end uploads only floats.
template <class Record>
std::span<const float> floats_of(const std::vector<Record>& records) {
  return {reinterpret_cast<const float*>(records.data()), records.size() * sizeof(Record) / sizeof(float)};
}

}  // namespace tyndall
