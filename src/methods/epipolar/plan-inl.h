// What to do with a set of samples: make one wedge for them, divide them by azimuth, or march them.
#if defined(TYNDALL_METHODS_EPIPOLAR_PLAN_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TYNDALL_METHODS_EPIPOLAR_PLAN_INL_H
#undef TYNDALL_METHODS_EPIPOLAR_PLAN_INL_H
#else
#define TYNDALL_METHODS_EPIPOLAR_PLAN_INL_H
#endif

#include <bit>

#include "methods/epipolar/cells-inl.h"
#include "methods/epipolar/rates-inl.h"
#include "methods/march/march-inl.h"

TYNDALL_KERNELS_BEGIN

// Slices may not be so far apart that an error goes unseen.
inline constexpr float kWidestPixels = 8;

inline constexpr float kFewestCells = 64;
inline constexpr float kFewestSoftCells = 160;  // over which the stairs of a penumbra average out
inline constexpr float kMostCells = 16384;

TYNDALL_FN float greatest_sine(Interval half_tangent) {
  return Direction(std::min(std::max(1.F, half_tangent.low), half_tangent.high)).y;
}

TYNDALL_FN float length_of(float x, float y) { return std::sqrt(x * x + y * y); }

// Undoes azimuth() of coordinates-inl.h.
TYNDALL_FN Float2 azimuth_direction(float azimuth, float heading) {
  const float y = 1 - std::abs(azimuth);
  const float z = y >= 0 ? azimuth : (azimuth < 0 ? -2.F : 2.F) - azimuth;
  const float scale = heading / length_of(y, z);
  return {y * scale, z * scale};
}

// In radians, roughly.
TYNDALL_FN float turn_of(Interval azimuth) {
  const Float2 first = azimuth_direction(azimuth.low, 1);
  const Float2 last = azimuth_direction(azimuth.high, 1);
  return std::max(azimuth.high - azimuth.low, length_of(last.x - first.x, last.y - first.y));
}

// For slices as close as the light's detail asks.
TYNDALL_FN int wedges_needed(const Beam& beam, const Extent& extent) {
  const float turn = turn_of(extent.azimuth);
  const float pixels = turn * greatest_sine(extent.elevation) / beam.view.pixel_angle;
  const float reach = beam.sun ? extent.light_ray.high : greatest_sine(extent.light_ray);
  const float by_detail = turn * reach * beam.detail.texels_per_unit / beam.detail.slice_spacing;
  const float by_grain = pixels * beam.view.pixel_angle / grain_angle(beam, extent);
  const float gaps =
      std::max(std::min(std::max(pixels / kWidestPixels, by_detail), pixels / beam.detail.closest_pixels), by_grain);
  return static_cast<int>(std::min(1024.F, std::max(1.F, std::ceil(gaps / (kSlices - 1) - 0.1F))));
}

// Makes a wedge of one cell that covers the samples. False if its light rays fan out too far.
TYNDALL_FN bool aim_wedge(const Beam& beam, const Extent& extent, float heading, Wedge& wedge) {
  if (!(extent.light_ray.low < extent.light_ray.high)) return false;
  wedge = {};
  wedge.heading = heading;
  wedge.end = extent.end;
  wedge.grain_angle = std::min(grain_angle(beam, extent), 4 * beam.view.pixel_angle);
  wedge.steps = steps_per_cell(beam);
  wedge.first_azimuth = extent.azimuth.low;
  wedge.turn = turn_of(extent.azimuth);
  const float spacing = std::max(extent.azimuth.high - extent.azimuth.low, 1e-9F) / (kSlices - 1);
  wedge.slices_per_azimuth = 1 / spacing;
  for (int s = 0; s < kSlices; ++s) {
    const Float2 direction = azimuth_direction(extent.azimuth.low + static_cast<float>(s) * spacing, heading);
    wedge.slice_y[s] = direction.x;
    wedge.slice_z[s] = direction.y;
  }
  if (beam.sun) {
    wedge.first = {0, extent.light_ray.low};
    wedge.per_cell = {0, extent.light_ray.high - extent.light_ray.low};
    return true;
  }

  const Float3& forward = beam.shadow.projection.z.gradient;
  const float aside = forward.y * wedge.slice_y[kSlices / 2] + forward.z * wedge.slice_z[kSlices / 2];
  wedge.aim = {forward.x / length_of(forward.x, aside), aside / length_of(forward.x, aside)};
  // A spot's light rays are measured from the way back to the eye, -x.
  const Direction<double> first(extent.light_ray.low);
  const Direction<double> last(extent.light_ray.high);
  const double first_depth = first.y * wedge.aim.y - first.x * wedge.aim.x;
  const double last_depth = last.y * wedge.aim.y - last.x * wedge.aim.x;
  if (!(std::min(first_depth, last_depth) > 0.02)) return false;
  const auto across = static_cast<float>((first.x * last.y - first.y * last.x) / (first_depth * last_depth));
  wedge.first = {static_cast<float>(-first.x / first_depth), static_cast<float>(first.y / first_depth)};
  wedge.per_cell = {wedge.aim.y * across, -wedge.aim.x * across};
  return true;
}

// False if they would be too thin for floats.
TYNDALL_FN bool divide_into_strips(const Beam& beam, const Extent& extent, const Rates& rates, Wedge& wedge) {
  const float low = extent.elevation.low;
  const float high = extent.elevation.high;
  const float by_weight = beam.detail.change_per_strip / rates.per_log_elevation;
  const float by_grain = grain_angle(beam, extent) / 2;
  const auto grain_height = [&](float elevation) TYNDALL_LAMBDA { return by_grain * (1 + elevation * elevation); };
  // 2^23 bits make an octave; a step of n bits changes a float by n / 2^23 of itself at most, and half that at least.
  const float height = std::min(0.75F * by_weight * low, 1.3F * grain_height(low));
  if (grain_height(high) < by_weight * high && high > 1.2F * low) {
    const float growth = std::max(grain_height(high) / std::min(by_weight * low, grain_height(low)), 1.1F);
    wedge.strip_offset = (high - growth * low) / (growth - 1);
  }
  const float share = std::min(height / (low + wedge.strip_offset), 1.F);
  if (!(share > 0x1p-15F)) return false;
  wedge.strip_bits = static_cast<int>(share * 0x1p23F);
  wedge.first_strip_bits = std::bit_cast<int>(low + wedge.strip_offset);
  wedge.strips = (std::bit_cast<int>(high + wedge.strip_offset) - wedge.first_strip_bits) / wedge.strip_bits + 1;
  return true;
}

// Divides an aimed wedge into cells and strips. False if marching would cost less.
TYNDALL_FN bool divide_wedge(const Beam& beam, const Extent& extent, Wedge& wedge) {
  // Rays through the lamp, or along the axis, belong to no one slice.
  const float least_sine = std::min(Direction(extent.elevation.low).y, Direction(extent.elevation.high).y);
  if (!(least_sine > 2e-4F) || (!beam.sun && !(beam.distance > 0))) return false;
  const Rates rates = worst_rates(beam, extent);

  const Detail& detail = beam.detail;
  const float texels = beam.has_texels() ? texels_crossed(beam, wedge) : 0;
  const float steps = first_lane(steps_across(detail, texels));
  const float width = length_of(wedge.per_cell.x, wedge.per_cell.y);
  const float by_grain = grain_cells(beam, extent, width);
  const float by_count =
      (beam.shadow.penumbra.layers != nullptr ? +kFewestSoftCells : +kFewestCells) / detail.coarseness;
  const float fewest = std::max(std::max(by_count, width * rates.per_light_ray / detail.change_per_cell), by_grain);
  // A whole number of cells to the step keeps the filter's tiling.
  const float cells = steps >= 1 ? steps * std::ceil(fewest / steps) : fewest;
  if (!(cells < kMostCells) || !(width > 0)) return false;
  wedge.cells = static_cast<int>(std::ceil(cells));
  wedge.per_cell = {wedge.per_cell.x / cells, wedge.per_cell.y / cells};
  if (!divide_into_strips(beam, extent, rates, wedge)) return false;

  // In steps of the march on 16 rays: making a cell costs about one, and summing it for a strip a hundredth, or a tenth
  // in uneven air.
  const float cost =
      cells * (1 + static_cast<float>(std::min(wedge.strips, extent.count)) / (is_uneven(beam.air) ? 10.F : 100.F));
  const float marched = std::ceil(static_cast<float>(extent.count) / 16) *
                        std::max(std::max(steps, by_grain), static_cast<float>(detail.fewest_steps));
  return cost < marched && wedge.strips <= 16 * extent.count;
}

// A plan is a number of parts to divide the samples into, or one of these.
inline constexpr int kMarchThem = 0;
inline constexpr int kOneWedge = 1;

TYNDALL_FN int if_divisible(const Extent& extent, int parts) {
  return extent.azimuth.high - extent.azimuth.low > 1e-6F ? parts : kMarchThem;
}

// Fills in the wedge if the plan is for one.
TYNDALL_BIG_FN int plan_samples(const Beam& beam, const Extent& extent, float heading, Wedge& wedge) {
  if (extent.count <= kSlices) return kMarchThem;
  if (const int parts = wedges_needed(beam, extent); parts > 1) return if_divisible(extent, parts);
  return aim_wedge(beam, extent, heading, wedge) && divide_wedge(beam, extent, wedge) ? kOneWedge : kMarchThem;
}

// The plan once a wedge has been shaded, given the sum of its samples' doubt_squared(). kOneWedge lets it stand.
TYNDALL_FN int review_wedge(const Beam& beam, const Extent& extent, float doubts) {
  // Dividing does not help with fine noise, which is faded out before slices would resolve it, or a penumbra's stairs.
  const float coarseness = beam.detail.coarseness;
  const float share = beam.air.noise_count > 0 ? 0.008F : (beam.shadow.penumbra.layers != nullptr ? 0.006F : 0.0035F);
  const float tolerated = share * coarseness * coarseness * coarseness;
  const float doubt = std::sqrt(doubts / static_cast<float>(extent.count));
  return doubt <= tolerated ? kOneWedge : if_divisible(extent, doubt <= 3 * tolerated ? 2 : 4);
}

TYNDALL_FN Int part_at(Interval azimuths, int parts, Float azimuth) {
  const auto count = static_cast<float>(parts);
  return to_int(clamp((azimuth - azimuths.low) * (count / (azimuths.high - azimuths.low)), 0.F, count - 1));
}

TYNDALL_KERNELS_END

#endif
