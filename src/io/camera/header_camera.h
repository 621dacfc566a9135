// The cameras that renderers write into EXR headers. docs/cameras.md has each one's convention.
#pragma once

#include <optional>
#include <string>

#include "io/image/codec.h"
#include "tyndall/scene.h"

namespace tyndall::io {

struct Lens {
  bool orthographic = false;
  double width = 0;  // of the picture: at depth 1, unless it is orthographic
  FilmBack film{};
};

struct HeaderCamera {
  Matrix matrix = kIdentity;
  std::optional<Lens> lens{};
  std::string source{};         // the attributes that it came from
  UpAxis up = UpAxis::none;     // the world's, where the header tells
  std::string fault{};          // why its direction cannot be used, and what to set
  std::string note{};           // what had to be inferred
  const char* settled_by = "";  // the camera's key that makes the note needless
};

// `frame` is that of the header's own picture, and `up` the shot's word on the world, if it has one.
std::optional<HeaderCamera> read_camera(const Attributes& attributes, const Frame& frame, UpAxis up = UpAxis::none);

}  // namespace tyndall::io
