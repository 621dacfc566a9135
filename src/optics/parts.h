// A light is rendered as a sum of beams, each simple enough for every method.
#pragma once

#include <vector>

#include "optics/beam.h"

namespace tyndall {

// A point light's six square spots, toward its own +X, -X, +Y, -Y, +Z and -Z. Any other light is its own one face.
std::vector<Light> faces_of(const Light& light);

// A spot or a sun with one zone at most, and so with one set of maps.
struct Source {
  Light light;
  bool direct = true;  // whether it has the light that goes through those maps
  bool stray = true;   // and the rest: ambient light, and a sun's outside its outline
};

std::vector<Source> sources_of(const Light& light);

// `whole` is make_beam()'s, with its maps filled in. A plain source has one part.
std::vector<Beam> parts_of(const Beam& whole, const Source& source);

}  // namespace tyndall
