#include "render/maps.h"

#include <algorithm>
#include <cmath>

#include "optics/geometry.h"

namespace tyndall {
namespace {

int divide_up(int value, int divisor) { return (value + divisor - 1) / divisor; }

Rect bordered(const ShadowMap& map) { return {0, 0, map.stride, map.height + 2 * map.border}; }

float* reserve(Backend& backend, Store store, const Rect& size) {
  return backend.reserve(store, std::size_t{1} * size.width * size.height);
}

CookieImage image_of(const Cookie& cookie) {
  return {cookie.image, single(cookie.strength), single(cookie.color_strength)};
}

DepthImage shadow_of(const Light& light, int* nans) {
  return {shadow_image_of(light), light.zones.empty() ? shadow_depth_decoder(light) : DepthDecoder{}, nans};
}

CookieImage filter_of(const Light& light) { return {light.zones.empty() ? ImageView{} : light.zones.front().filter}; }

void load_cookie(Backend& backend, Store store, const CookieImage& source, CookieMap& map) {
  if (source.image.empty()) return;
  map.width = source.image.width;
  map.height = source.image.height;
  const Rect size{0, 0, map.width + 2, map.height + 2};
  float* const texels = reserve(backend, store, {0, 0, 2 * size.width, size.height});
  map.texels = texels;
  backend.run(DecodeCookie{source, map.channels, texels}, size);
}

// The map was rendered from the lamp, but a beam with a lens comes from a point behind it.
const float* project_from_lens(Backend& backend, const ShadowMap& map, float setback) {
  const Rect size{0, 0, map.width, map.height};
  const ProjectFromLens projection{map, setback, reserve(backend, Store::lens_shadow, size)};
  backend.run(Transfer{.to = {projection.projected, map.width, map.height, 1}, .value = -1}, size);
  backend.run(projection, size);
  float* const texels = reserve(backend, Store::shadow, bordered(map));
  backend.run(FillFromLens{projection, texels}, bordered(map));
  return texels;
}

void build_pyramid(Backend& backend, ShadowMap& map) {
  const int columns = map.stride >> ShadowMap::kTileShift;
  const int rows = divide_up(bordered(map).height, 1 << ShadowMap::kTileShift);
  map.pyramid_stride = 2 * (columns + 1);
  int row = 0;
  for (map.levels = 0; map.levels == 0 || std::max(columns, rows) > 1 << (map.levels - 1); ++map.levels) {
    map.level_row[map.levels] = single(row);
    row += divide_up(rows, 1 << map.levels) + 1;
  }
  float* const pyramid = reserve(backend, Store::pyramid, {0, 0, map.pyramid_stride, row});
  map.pyramid = pyramid;
  for (int level = 0; level < map.levels; ++level) {
    const BoundTiles pass{map, level, divide_up(columns, 1 << level), divide_up(rows, 1 << level), pyramid};
    backend.run(pass, {0, 0, pass.columns + 1, pass.rows + 1});
  }
}

void build_penumbra(Backend& backend, ShadowMap& map) {
  const auto size = [&](int level) {
    return Rect{0, 0, Penumbra::level_size(map.width, level), Penumbra::level_size(map.height, level)};
  };
  int texels = 0;
  for (int level = 1; level <= Penumbra::kTopLevel; ++level) {
    map.penumbra.level_start[level] = texels;
    texels += size(level).width * size(level).height;
  }
  float* const layers = backend.reserve(Store::layers, std::size_t{4} * texels);
  map.penumbra.layers = layers;
  for (int level = 1; level <= Penumbra::kTopLevel; ++level)
    backend.run(FilterPenumbra{map, level, layers}, size(level));
}

}  // namespace

void load_shadow(Backend& backend, const Light& light, int* nans, Beam& beam) {
  if (shadow_image_of(light).empty()) return;
  const bool from_lamp = beam.setback > 0 && light.zones.empty();
  ShadowMap& map = beam.shadow;
  map.border = static_cast<int>(std::ceil(map.softness)) + 3;
  // Taps are read four at a time, and the pyramid's tiles are whole.
  map.stride = divide_up(map.width + 2 * map.border + 4, 16) * 16;
  float* const texels = reserve(backend, from_lamp ? Store::lamp_shadow : Store::shadow, bordered(map));
  map.texels = texels;
  backend.run(DecodeShadow{shadow_of(light, nans), beam.sun, single(light.bias), map, texels}, bordered(map));
  if (from_lamp) map.texels = project_from_lens(backend, map, beam.setback);
  build_pyramid(backend, map);
  if (map.penumbra.per_nearness > 0 || map.penumbra.per_depth > 0) build_penumbra(backend, map);
}

void load_cookies(Backend& backend, const Light& light, Beam& beam) {
  load_cookie(backend, Store::cookie, image_of(light.cookie), beam.cookie);
  load_cookie(backend, Store::filter, filter_of(light), beam.filter);

  // A fine cookie makes steps short and slices close, and then more of them share the sampling of a wide shadow filter.
  ShadowMap& map = beam.shadow;
  const float step = beam.cookie.texels == nullptr ? 1 : map.picture_width / single(beam.cookie.width) / map.softness;
  map.runs = static_cast<int>(std::max({(map.layered ? 176 : 64) * std::min(step * step, 1.F), 32.F, map.softness}));
}

void survey_maps(Backend& backend, const Light& light, const Beam& beam, int* counters) {
  for (const CookieImage& source : {image_of(light.cookie), filter_of(light)}) {
    if (!source.image.empty())
      backend.run(FindColor{source, counters}, {0, 0, source.image.width, source.image.height});
  }
  const ShadowMap& map = beam.shadow;
  if (map.taps == 0) return;
  constexpr float kSteepestSurface = 8;
  const int reach = static_cast<int>(std::ceil(map.softness));
  const float gap = kSteepestSurface * single(reach) * map.texel;
  backend.run(CountLayers{shadow_of(light, nullptr), beam.sun, reach, gap, counters + 1},
              {0, 0, map.width, divide_up(map.height, CountLayers::kStride)});
}

void read_survey(std::span<const int> counts, Beam& beam) {
  constexpr double kLayeredShare = 0.004;
  ShadowMap& map = beam.shadow;
  beam.cookie.channels = beam.filter.channels = counts[0] != 0 ? 3 : 1;
  const int rows = divide_up(map.height, CountLayers::kStride);
  // Of a small map, too few rows are surveyed to clear it.
  map.layered = (map.taps > 0 && rows <= 4) || counts[1] > kLayeredShare * map.width * rows;
}

}  // namespace tyndall
