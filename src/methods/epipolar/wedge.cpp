#include "methods/epipolar/wedge.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace tyndall {
namespace {

// Slices need not be closer than the pixels can show, nor may they be so far apart that an error goes unseen.
constexpr double kClosestPixels = 0.75;
constexpr double kWidestPixels = 4;
constexpr double kGrainPixels = 3;
constexpr double kFaintGrain = 16;

// The most that the logarithm of a cell's weight may change. Interpolating across a strip errs by an eighth of its
// square, and the midpoint rule across a cell by a twenty-fourth.
constexpr double kChangePerStrip = 0.14;
constexpr double kChangePerCell = 0.1;
constexpr double kFewestCells = 64;
constexpr double kManyCells = 256;
constexpr double kMostCells = 16384;

// The unit direction at an angle from +x whose half has this tangent.
struct Direction {
  double x, y;
  explicit Direction(double half_tangent)
      : x((1 - half_tangent * half_tangent) / (1 + half_tangent * half_tangent)),
        y(2 * half_tangent / (1 + half_tangent * half_tangent)) {}
};

double greatest_sine(Interval half_tangent) {
  return Direction(std::clamp(1.F, half_tangent.low, half_tangent.high)).y;
}

// Undoes azimuth() of coordinates-inl.h.
Float2 azimuth_direction(double azimuth, double heading) {
  const double y = 1 - std::abs(azimuth);
  const double z = y >= 0 ? azimuth : std::copysign(2., azimuth) - azimuth;
  const double scale = heading / std::sqrt(y * y + z * z);
  return {static_cast<float>(y * scale), static_cast<float>(z * scale)};
}

// How fast the logarithm of a cell's weight changes.
struct Rates {
  double per_log_elevation = 0;
  double per_light_ray = 0;  // for a spot, per radian at the lamp; for a sun, per unit of distance from the axis
};

// At a point t along the view ray `view`.
Rates rates_at(const Beam& beam, Direction view, double t) {
  const double extinction = beam.air.even_extinction + beam.detail.variation;
  const double g = beam.air.anisotropy;
  // The phase function's logarithm changes by at most 3 g over the angle from its peak, or over the peak's width.
  const auto phase_rate = [&](double cosine) {
    return 3 * std::abs(g) / std::sqrt(1 + g * g - 2 * g * std::clamp(cosine, -1., 1.));
  };
  if (beam.sun) return {1 + extinction * t + phase_rate(view.x) * view.y, extinction / view.y};

  const double miss = beam.distance * view.y;
  const double ahead = beam.distance * view.x - t;
  const double r = std::sqrt(ahead * ahead + miss * miss);
  const double phase = phase_rate(ahead / r);
  const double core =
      2 * beam.core * beam.core / (r * r + beam.core * beam.core) + 2 * std::abs(beam.shaping.spread_power);
  // Raising a view ray slides its crossing along a light ray: r / D times as fast, when the two are nearly parallel.
  const double slide = 1 + r / beam.distance;
  return {slide * (1 + extinction * (t + r) + core) + phase * view.y, (2 * extinction * r + core) * r / miss + phase};
}

// The worst over the samples. Far points change fastest but add least, so each counts by a root of the light left.
Rates worst_rates(const Beam& beam, const Extent& extent) {
  Rates worst;
  for (const float elevation : {extent.elevation.low, extent.elevation.high}) {
    const Direction view(elevation);
    const auto lamp_distance = [&](double t) {
      const double ahead = beam.distance * view.x - t;
      const double miss = beam.distance * view.y;
      return beam.sun ? 0 : std::sqrt(ahead * ahead + miss * miss);
    };
    const double start = extent.start.high;
    const double nearest = std::max({lamp_distance(start), double{beam.core}, beam.distance * view.y});
    const auto count = [&](double t, double relevance) {
      const Rates rates = rates_at(beam, view, t);
      worst.per_log_elevation = std::max(worst.per_log_elevation, relevance * rates.per_log_elevation);
      worst.per_light_ray = std::max(worst.per_light_ray, relevance * rates.per_light_ray);
    };
    count(extent.start.low, 1);
    if (!beam.sun) count(std::clamp<double>(beam.distance * view.x, extent.start.low, extent.end), 1);
    double length = extent.end - start;
    for (int i = 0; i < 6; ++i, length /= 3) {
      const double r = lamp_distance(start + length);
      const double thickness = beam.air.even_extinction * (length + r - lamp_distance(start));
      count(start + length,
            std::exp(-thickness / 4) *
                (r > nearest ? std::pow(nearest / r, std::max(0.5 - beam.shaping.spread_power, 0.)) : 1));
    }
  }
  return worst;
}

// Where most of a ray's light comes from.
double typical_distance(const Beam& beam, const Extent& extent) {
  return 0.5 * (extent.start.high + std::min<double>(extent.end, extent.start.high + 2. / beam.air.extinction));
}

// The angle between view rays that resolves the air's grain, if that is not finer than the pixels can show.
double grain_angle(const Beam& beam, const Extent& extent) {
  double angle = 1;
  for (const Grain& grain : beam.detail.grains) {
    if (grain.most > kFaintGrain) angle = std::min(angle, 0.6 * grain.size / typical_distance(beam, extent));
  }
  return std::max(angle, kGrainPixels * beam.view.pixel_angle);
}

// The cells that resolve it along a ray, across a `width` of light rays.
double grain_cells(const Beam& beam, const Extent& extent, double width) {
  const Direction view(std::sqrt(extent.elevation.low * extent.elevation.high));
  const double ahead = beam.distance * view.x - typical_distance(beam, extent);
  const double miss = beam.distance * view.y;
  const double length = width * (beam.sun ? 1 / view.y : (ahead * ahead + miss * miss) / miss);
  double cells = 0;
  for (const Grain& grain : beam.detail.grains) {
    if (grain.most > 0) cells = std::max(cells, std::min<double>(length / grain.size, grain.most));
  }
  return cells;
}

// False if they would be too thin for floats.
bool divide_into_strips(const Beam& beam, const Extent& extent, const Rates& rates, Wedge& wedge) {
  const double low = extent.elevation.low;
  const double high = extent.elevation.high;
  const double by_weight = kChangePerStrip * beam.detail.coarseness / rates.per_log_elevation;
  const double by_grain = grain_angle(beam, extent) / 2;
  const auto height = [&](double elevation) {
    return std::min(by_weight * elevation, by_grain * (1 + elevation * elevation));
  };
  double offset = 0;
  if (height(high) < by_weight * high && high > 1.2 * low) {
    const double growth = std::max(height(high) / height(low), 1.1);
    offset = (high - growth * low) / (growth - 1);
  }
  // 2^23 bits make an octave; a step of n bits changes a float by n / 2^23 of itself at most, and half that at least.
  const double share = std::min(height(low) / (low + offset) * (height(low) < by_weight * low ? 1.3 : 0.75), 1.);
  if (!(share > 0x1p-15)) return false;
  wedge.strip_offset = static_cast<float>(offset);
  wedge.strip_bits = static_cast<int>(share * 0x1p23);
  wedge.first_strip_bits = std::bit_cast<int>(extent.elevation.low + wedge.strip_offset);
  wedge.strips =
      (std::bit_cast<int>(extent.elevation.high + wedge.strip_offset) - wedge.first_strip_bits) / wedge.strip_bits + 1;
  return true;
}

}  // namespace

int wedges_needed(const Beam& beam, const Extent& extent) {
  constexpr double kMost = 1024;
  const Float2 first = azimuth_direction(extent.azimuth.low, 1);
  const Float2 last = azimuth_direction(extent.azimuth.high, 1);
  const double range = extent.azimuth.high - extent.azimuth.low;
  const double turn = std::max<double>(range, std::hypot(last.x - first.x, last.y - first.y));
  const double pixels = turn * greatest_sine(extent.elevation) / beam.view.pixel_angle;
  const double reach = beam.sun ? extent.light_ray.high : greatest_sine(extent.light_ray);
  const double by_detail = turn * reach * beam.detail.texels_per_unit / beam.detail.slice_spacing;
  const double by_grain = pixels * beam.view.pixel_angle / grain_angle(beam, extent);
  const double gaps = std::clamp(std::max(by_detail, by_grain), pixels / kWidestPixels, pixels / kClosestPixels);
  return static_cast<int>(std::clamp(std::ceil(gaps / (kSlices - 1) - 0.1), 1., kMost));
}

std::optional<Wedge> aim_wedge(const Beam& beam, const Extent& extent, float heading) {
  if (!(extent.light_ray.low < extent.light_ray.high)) return std::nullopt;
  Wedge wedge;
  wedge.heading = heading;
  wedge.grain_angle = static_cast<float>(std::min(grain_angle(beam, extent), kWidestPixels * beam.view.pixel_angle));
  if (beam.shadow.texels != nullptr) wedge.steps = beam.shadow.penumbra.layers != nullptr ? kSoftSteps : kHardSteps;
  wedge.first_azimuth = extent.azimuth.low;
  const double spacing = std::max(extent.azimuth.high - extent.azimuth.low, 1e-9F) / (kSlices - 1);
  wedge.slices_per_azimuth = static_cast<float>(1 / spacing);
  for (int s = 0; s < kSlices; ++s) {
    const Float2 direction = azimuth_direction(extent.azimuth.low + s * spacing, heading);
    wedge.slice_y[s] = direction.x;
    wedge.slice_z[s] = direction.y;
  }
  wedge.turn = std::max(
      extent.azimuth.high - extent.azimuth.low,
      std::hypot(wedge.slice_y[kSlices - 1] - wedge.slice_y[0], wedge.slice_z[kSlices - 1] - wedge.slice_z[0]));
  if (beam.sun) {
    wedge.first = {0, extent.light_ray.low};
    wedge.per_cell = {0, extent.light_ray.high - extent.light_ray.low};
    return wedge;
  }

  const Float3& forward = beam.shadow.projection.z.gradient;
  const double aside = forward.y * wedge.slice_y[kSlices / 2] + forward.z * wedge.slice_z[kSlices / 2];
  const double length = std::hypot(forward.x, aside);
  const double aim_x = forward.x / length;
  const double aim_y = aside / length;
  // A spot's light rays are measured from the way back to the eye, -x.
  const Direction first(extent.light_ray.low);
  const Direction last(extent.light_ray.high);
  const double first_depth = first.y * aim_y - first.x * aim_x;
  const double last_depth = last.y * aim_y - last.x * aim_x;
  if (!(std::min(first_depth, last_depth) > 0.02)) return std::nullopt;
  const double across = (first.x * last.y - first.y * last.x) / (first_depth * last_depth);
  wedge.aim = {static_cast<float>(aim_x), static_cast<float>(aim_y)};
  wedge.first = {static_cast<float>(-first.x / first_depth), static_cast<float>(first.y / first_depth)};
  wedge.per_cell = {static_cast<float>(aim_y * across), static_cast<float>(-aim_x * across)};
  return wedge;
}

std::optional<Wedge> divide_wedge(const Beam& beam, const Extent& extent, Wedge wedge, float texels) {
  // Rays through the lamp, or along the axis, belong to no one slice.
  const double least_sine = std::min(Direction(extent.elevation.low).y, Direction(extent.elevation.high).y);
  if (!(least_sine > 2e-4) || (!beam.sun && !(beam.distance > 0))) return std::nullopt;
  const Rates rates = worst_rates(beam, extent);

  if (!beam.bounded) texels = 0;
  const double coarseness = beam.detail.coarseness;
  const double steps =
      texels / (texels > kManyCells * beam.detail.long_step ? beam.detail.long_step : beam.detail.step);
  const double width = std::hypot(wedge.per_cell.x, wedge.per_cell.y);
  const double fewest = std::max(std::max(kFewestCells, width * rates.per_light_ray / kChangePerCell) / coarseness,
                                 grain_cells(beam, extent, width));
  // A whole number of cells to the step keeps the filter's tiling.
  const double cells = steps >= 1 ? steps * std::ceil(fewest / steps) : fewest;
  if (!(cells < kMostCells) || !(width > 0)) return std::nullopt;
  wedge.cells = static_cast<int>(std::ceil(cells));
  wedge.per_cell = {static_cast<float>(wedge.per_cell.x / cells), static_cast<float>(wedge.per_cell.y / cells)};

  if (!divide_into_strips(beam, extent, rates, wedge)) return std::nullopt;

  // In steps of the march on 16 rays: making a cell costs about one, and summing it for a strip a hundredth, or a tenth
  // in uneven air.
  const double cost = cells * (1 + std::min(wedge.strips, extent.count) / (is_uneven(beam.air) ? 10. : 100.));
  const double marched = std::ceil(extent.count / 16.) *
                         std::max({steps, grain_cells(beam, extent, width), 1. * beam.detail.fewest_steps});
  if (cost >= marched || wedge.strips > 16 * extent.count) return std::nullopt;
  return wedge;
}

}  // namespace tyndall
