// What a file's numbers mean as light.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "tyndall/image.h"

namespace tyndall::io {

// The last two are of the OpenColorIO config, and lead to and from its scene-linear space.
enum class Curve { linear, srgb, rec709, log, gamma, named, view };

// Between linear light and a file's signal.
struct Transfer {
  Curve curve = Curve::linear;
  float gamma = 1;     // the decoding exponent of Curve::gamma
  std::string name{};  // of a colour space or a view; an empty view or display is the config's default
  std::string display{};

  [[nodiscard]] bool needs_config() const { return curve == Curve::named || curve == Curve::view; }
};

// The x and y of red, green, blue and white.
using Primaries = std::array<float, 8>;
inline constexpr Primaries kRec709 = {0.64F, 0.33F, 0.3F, 0.6F, 0.15F, 0.06F, 0.3127F, 0.329F};

// Of a linear space, by any of the names that configs and renderers give it.
std::optional<Primaries> primaries_named(std::string_view name);
// "ACEScg" and the like, or the numbers.
std::string gamut_name(const Primaries& primaries);
bool same(const Primaries& a, const Primaries& b);

// Whether $OCIO names a config.
bool has_config();
// Those of linear colour that nothing labels: the config's scene-linear space, or Rec. 709.
Primaries default_primaries();

// Changes the first three channels in place. It may be called from several threads at once.
using Conversion = std::function<void(const MutableImageView&)>;

// White stays white.
Conversion convert_primaries(const Primaries& from, const Primaries& to);

// What the OpenColorIO module does for us. Failures are std::exceptions.
struct ColorEngine {
  Conversion (*convert)(const Transfer& transfer, bool to_linear);
  std::string (*scene_linear)();
};

// The one symbol that it exports.
extern "C" [[gnu::visibility("default")]] const ColorEngine kTyndallColorEngine;

Conversion decoder_for(const Transfer& transfer);
Conversion encoder_for(const Transfer& transfer);

}  // namespace tyndall::io
