#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "tyndall/scene.h"

namespace tyndall::io {

// `smooth` eases out of the first key and into the last, and never overshoots one.
enum class Interpolation { step, linear, smooth };
inline constexpr auto kInterpolations = std::to_array<std::string_view>({"step", "linear", "smooth"});

// Numbers that change with the frame, and hold before the first key and after the last.
class Track {
 public:
  using Numbers = std::vector<double>;

  explicit Track(Interpolation interpolation = Interpolation::linear) : interpolation_(interpolation) {}

  // In order of frame, and all of one kind and size.
  void add(double frame, const Numbers& numbers);
  // It moves and turns as a rigid body, the short way round.
  void add(double frame, const Matrix& pose);

  [[nodiscard]] const Numbers& frames() const { return frames_; }
  // The last key at or before the frame, or else the first.
  [[nodiscard]] std::size_t key_at(double frame) const;
  [[nodiscard]] Numbers numbers_at(double frame) const;
  [[nodiscard]] Matrix pose_at(double frame) const;

 private:
  [[nodiscard]] double slope(std::size_t key, std::size_t part) const;

  Interpolation interpolation_;
  Numbers frames_;
  std::vector<Numbers> values_;  // of a pose: its position, its quaternion, and -1 if it is mirrored
};

}  // namespace tyndall::io
