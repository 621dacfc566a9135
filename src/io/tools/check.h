// Whether a shot's depth pass, camera and shadow maps describe one world.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "render/viewpoint.h"

namespace tyndall::io {

// What one viewpoint makes of a surface that another sees.
enum class Match {
  unknown,   // outside its picture, or on an edge
  hidden,    // behind what it sees: in shadow
  agrees,    // it sees the same surface
  conflicts  // it sees through the surface, which cannot be
};

// What a pixel sees.
struct Sighting {
  Double3 point;
  double depth;
  double spread;  // of the depths beside it, within which a resampled or filtered pass may be out
};

Sighting sight(const Viewpoint& view, int x, int y);
Match match(const Sighting& surface, const Viewpoint& other);

// An even spread of about `count` pixels, less those of sky.
std::vector<Sighting> survey_surfaces(const Viewpoint& view, int count);

// Its name, or else its key.
std::string light_label(const Scene& scene, std::size_t index);

inline constexpr const char* kMisaligned = "verdict: the shot does not line up";

struct Finding {
  std::string text;
  bool wrong = false;
};

// A line for the depth pass, for each light and for each of the other findings, then one for the whole.
std::vector<std::string> judge(const Scene& scene, std::span<const Finding> others = {});

}  // namespace tyndall::io
