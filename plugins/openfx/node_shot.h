// A node's controls as a shot: the one that it names, or an empty one, with their values set on it.
#pragma once

#include <optional>

#include "controls.h"
#include "io/shot/shot_source.h"

namespace tyndall::ofx {

// The names of clips, by which the shot knows their pixels too.
inline constexpr const char* kSource = "Source";
inline constexpr const char* kDepth = "Depth";
inline constexpr const char* kShadow = "Shadow";
inline constexpr const char* kCookie = "Cookie";
inline constexpr const char* kMatte = "Matte";
inline constexpr const char* kMask = "Mask";
inline constexpr const char* kOutput = "Output";

// Which of the optional clips have images.
struct Wiring {
  bool depth = false;
  bool shadow = false;
  bool cookie = false;
  bool matte = false;
};

class NodeShot {
 public:
  // `time` counts the host's frames. Throws Error.
  NodeShot(Effect effect, const Values& values, const Wiring& wiring, double time, double fps);

  [[nodiscard]] const io::ShotSource& source() const { return *source_; }
  [[nodiscard]] int frame() const { return frame_; }

  // Whether it names kDepth. With no such clip, that is all sky.
  [[nodiscard]] bool takes_depth() const { return takes_depth_; }
  // Whether loading it reads the pixels of depth passes, to make shadows or to place things.
  [[nodiscard]] bool reads_depths() const;

 private:
  int frame_;
  bool takes_depth_ = false;
  std::optional<io::ShotSource> source_;
};

}  // namespace tyndall::ofx
