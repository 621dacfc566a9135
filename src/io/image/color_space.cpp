#include "io/image/color_space.h"

#include <ImfChromaticities.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>

#include "io/image/views.h"
#include "io/module.h"
#include "io/text.h"
#include "tyndall/error.h"

namespace tyndall::io {
namespace {

struct Gamut {
  std::string_view label;
  std::string_view names;  // their lower-case letters and digits, less "scene" and "utility"
  Primaries primaries;
};

constexpr auto kGamuts = std::to_array<Gamut>({
    {"Rec. 709", " linrec709 linsrgb linearrec709 linearsrgb linearrec709srgb ", kRec709},
    {"ACEScg",
     " acescg acesacescg linearacescg linap1 ",
     {0.713F, 0.293F, 0.165F, 0.83F, 0.128F, 0.044F, 0.32168F, 0.33767F}},
    {"ACES2065-1",
     " aces20651 acesaces20651 linearaces linap0 ",
     {0.7347F, 0.2653F, 0, 1, 0.0001F, -0.077F, 0.32168F, 0.33767F}},
    {"Rec. 2020", " linrec2020 linearrec2020 ", {0.708F, 0.292F, 0.17F, 0.797F, 0.131F, 0.046F, 0.3127F, 0.329F}},
    {"P3-D65", " linp3d65 linearp3d65 lineardcip3d65 ", {0.68F, 0.32F, 0.265F, 0.69F, 0.15F, 0.06F, 0.3127F, 0.329F}},
});

const ColorEngine& engine() {
  static const auto* const loaded = static_cast<const ColorEngine*>(load_module("ocio", "kTyndallColorEngine"));
  return *loaded;
}

template <class Ask>
auto ask_engine(Ask ask) {
  const ColorEngine& loaded = engine();
  try {
    return ask(loaded);
  } catch (const std::exception& cause) {
    throw Error(fmt::format("OpenColorIO: {}", first_line(cause.what())));
  }
}

Conversion conversion_for(const Transfer& transfer, bool to_linear) {
  if (transfer.curve == Curve::linear) return [](const MutableImageView&) {};
  if (transfer.needs_config() && !has_config()) {
    throw Error(fmt::format("\"{}\" needs an OpenColorIO config; set $OCIO to one",
                            transfer.name.empty() ? transfer.display : transfer.name));
  }
  return ask_engine([&](const ColorEngine& ocio) { return ocio.convert(transfer, to_linear); });
}

// From RGB to Bradford's cone responses, each relative to that of white.
Imath::M44f to_cones(const Primaries& p) {
  const Imath::M44f bradford(0.8951F, -0.7502F, 0.0389F, 0, 0.2664F, 1.7135F, -0.0685F, 0, -0.1614F, 0.0367F, 1.0296F,
                             0, 0, 0, 0, 1);
  const Imath::M44f cones = Imf::RGBtoXYZ({{p[0], p[1]}, {p[2], p[3]}, {p[4], p[5]}, {p[6], p[7]}}, 1) * bradford;
  return cones * Imath::M44f().setScale(Imath::V3f(1) / (Imath::V3f(1) * cones));
}

}  // namespace

std::optional<Primaries> primaries_named(std::string_view name) {
  std::string plain = lower_case(name);
  std::erase_if(plain, [](unsigned char letter) { return std::isalnum(letter) == 0; });
  for (const std::string_view filler : {"scene", "utility"}) {
    if (const std::size_t at = plain.find(filler); at != std::string::npos) plain.erase(at, filler.size());
  }
  for (const Gamut& gamut : kGamuts) {
    if (gamut.names.contains(fmt::format(" {} ", plain))) return gamut.primaries;
  }
  return std::nullopt;
}

std::string gamut_name(const Primaries& primaries) {
  for (const Gamut& gamut : kGamuts) {
    if (same(gamut.primaries, primaries)) return std::string(gamut.label);
  }
  return fmt::format("{}", fmt::join(primaries, " "));
}

bool same(const Primaries& a, const Primaries& b) {
  return std::ranges::equal(a, b, [](float x, float y) { return std::abs(x - y) < 5e-4F; });
}

bool has_config() {
  const char* config = std::getenv("OCIO");  // NOLINT(concurrency-mt-unsafe): nothing here sets the environment.
  return config != nullptr && *config != 0;
}

Primaries default_primaries() {
  if (!has_config()) return kRec709;
  return primaries_named(ask_engine([](const ColorEngine& ocio) { return ocio.scene_linear(); })).value_or(kRec709);
}

std::vector<Transfer> config_views() {
  if (!has_config()) return {};
  const auto* lister = static_cast<const ViewLister*>(load_module("ocio", "kTyndallViewLister"));
  return ask_engine([&](const ColorEngine& /*ocio*/) { return lister->list(); });
}

Conversion convert_primaries(const Primaries& from, const Primaries& to) {
  if (same(from, to)) return [](const MutableImageView&) {};
  return [matrix = to_cones(from) * to_cones(to).inverse()](const MutableImageView& image) {
    for (int y = 0; y < image.height; ++y) {
      for (int x = 0; x < image.width; ++x) {
        float* pixel = image.at(x, y);
        Imath::V3f color;
        matrix.multDirMatrix(Imath::V3f(pixel[0], pixel[1], pixel[2]), color);
        std::ranges::copy(std::array{color.x, color.y, color.z}, pixel);
      }
    }
  };
}

Conversion decoder_for(const Transfer& transfer) { return conversion_for(transfer, true); }
Conversion encoder_for(const Transfer& transfer) { return conversion_for(transfer, false); }

}  // namespace tyndall::io
