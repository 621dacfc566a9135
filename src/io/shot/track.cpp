#include "io/shot/track.h"

#include <ImathMatrixAlgo.h>
#include <ImathQuat.h>

#include <algorithm>

#include "io/camera/pose.h"
#include "optics/geometry.h"

namespace tyndall::io {
namespace {

Imath::Quatd turn_of(const Track::Numbers& pose) { return {pose[3], pose[4], pose[5], pose[6]}; }

}  // namespace

void Track::add(double frame, const Numbers& numbers) {
  frames_.push_back(frame);
  values_.push_back(numbers);
}

void Track::add(double frame, const Matrix& pose) {
  const Pose p(pose);
  const double hand = is_mirrored(pose) ? -1 : 1;
  const Double3 x = p.right * hand;
  const Double3 z = p.forward * -1;
  Imath::Quatd turn =
      Imath::extractQuat(Imath::M44d(x.x, x.y, x.z, 0, p.up.x, p.up.y, p.up.z, 0, z.x, z.y, z.z, 0, 0, 0, 0, 1))
          .normalized();
  if (!values_.empty() && (turn ^ turn_of(values_.back())) < 0) turn = -turn;
  add(frame, Numbers{p.position.x, p.position.y, p.position.z, turn.r, turn.v.x, turn.v.y, turn.v.z, hand});
}

std::size_t Track::key_at(double frame) const {
  return std::max<std::ptrdiff_t>(std::ranges::upper_bound(frames_, frame) - frames_.begin() - 1, 0);
}

// Brodlie's weighted harmonic mean of the slopes on both sides, which keeps a cubic monotonic.
double Track::slope(std::size_t key, std::size_t part) const {
  if (key == 0 || key + 1 == frames_.size()) return 0;
  const double before = frames_[key] - frames_[key - 1];
  const double after = frames_[key + 1] - frames_[key];
  const double in = (values_[key][part] - values_[key - 1][part]) / before;
  const double out = (values_[key + 1][part] - values_[key][part]) / after;
  return in * out > 0 ? 3 * (before + after) / ((2 * after + before) / in + (after + 2 * before) / out) : 0;
}

Track::Numbers Track::numbers_at(double frame) const {
  const std::size_t key = key_at(frame);
  Numbers numbers = values_[key];
  if (interpolation_ == Interpolation::step || frame <= frames_[key] || key + 1 == frames_.size()) return numbers;

  const double span = frames_[key + 1] - frames_[key];
  const double t = (frame - frames_[key]) / span;
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    const bool smooth = interpolation_ == Interpolation::smooth;
    const double ease = smooth ? span * t * (1 - t) * ((1 - t) * slope(key, i) - t * slope(key + 1, i)) : 0;
    numbers[i] = std::lerp(numbers[i], values_[key + 1][i], smooth ? smoothstep(t) : t) + ease;
  }
  return numbers;
}

Matrix Track::pose_at(double frame) const {
  const Numbers numbers = numbers_at(frame);
  const std::size_t key = key_at(frame);
  Imath::Quatd turn = turn_of(numbers).normalized();
  if (interpolation_ == Interpolation::linear && numbers != values_[key]) {
    const double t = (frame - frames_[key]) / (frames_[key + 1] - frames_[key]);
    turn = Imath::slerp(turn_of(values_[key]), turn_of(values_[key + 1]), t);
  }
  const Imath::M33d axes = turn.toMatrix33();
  const auto axis = [&](int i) { return Double3{axes[i][0], axes[i][1], axes[i][2]}; };
  return matrix_from({numbers[0], numbers[1], numbers[2]}, axis(0) * values_[key][7], axis(1), axis(2) * -1);
}

}  // namespace tyndall::io
