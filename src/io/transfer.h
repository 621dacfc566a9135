#pragma once

namespace tyndall::io {

enum class Curve { linear, srgb, rec709, log, gamma };

// A transfer function, between linear light and a file's signal from 0 to 1.
struct Transfer {
  Curve curve = Curve::linear;
  float gamma = 1;  // the decoding exponent of Curve::gamma

  [[nodiscard]] float decode(float signal) const;
  [[nodiscard]] float encode(float light) const;
};

}  // namespace tyndall::io
