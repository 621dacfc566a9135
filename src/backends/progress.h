#pragma once

#include <cstddef>
#include <functional>
#include <utility>

namespace tyndall {

// Turns how far one beam has come into how far the frame has. Lights count alike, as do the beams of a light.
class FrameProgress {
 public:
  FrameProgress() = default;
  FrameProgress(std::function<void(double)> report, std::size_t lights) : report_(std::move(report)), lights_(lights) {}

  void begin_light() { ++begun_; }
  void begin_beam(std::size_t index, std::size_t count) {
    width_ = 1. / static_cast<double>(count * lights_);
    start_ = static_cast<double>((begun_ - 1) * count + index) * width_;
    reach(0);
  }
  // From any thread.
  void reach(double share_of_beam) const {
    if (report_) report_(start_ + share_of_beam * width_);
  }

 private:
  std::function<void(double)> report_;
  std::size_t lights_ = 1;
  std::size_t begun_ = 0;
  double start_ = 0;
  double width_ = 0;
};

}  // namespace tyndall
