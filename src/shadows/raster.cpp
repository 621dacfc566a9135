// Triangles are tested in homogeneous coordinates, so one that passes behind the eye needs no clipping (Olano and
// Greer, 1997).
#include "shadows/raster.h"

#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_for.h>

#include <algorithm>

namespace tyndall {
namespace {

constexpr int kBandRows = 32;
// In the time that filling a texel takes. A ray's is that in a dense mesh.
constexpr double kRayCost = 200;
constexpr double kTriangleCost = 30;
constexpr double kRowCost = 20;

struct Corner {
  Double3 place;  // its column and row times z, which is its depth, or 1 in a parallel view
  double depth;
  double height;  // in `start`
};

using Corners = std::array<Corner, 3>;

// From a mesh's own space.
class Placing {
 public:
  Placing(const Matrix& matrix, const RayGrid& grid, const HalfSpace& start) : parallel_(grid.frustum.parallel) {
    const RayGrid::Ray first = grid.ray(0, 0);
    const Double3 per_x = (grid.ray(grid.width, 0).at(1) - first.at(1)) * (1. / grid.width);
    const Double3 per_y = (grid.ray(0, grid.height).at(1) - first.at(1)) * (1. / grid.height);
    const Double3 ahead = first.direction;
    const double per_volume = 1 / dot(per_x, cross(per_y, ahead));
    for (int i = 0; i < 4; ++i) {
      const Double3 column = Pose::column(matrix, i);
      const Double3 own = (i == 3 ? column - first.origin : column) * per_volume;
      places_[i] = {dot(own, cross(per_y, ahead)), dot(own, cross(ahead, per_x)), dot(own, cross(per_x, per_y))};
      heights_[i] = i == 3 ? height_in(start, column) : dot(to_double3(start.normal), column);
    }
  }

  [[nodiscard]] Corners corners(const Mesh& mesh, std::uint32_t triangle) const {
    Corners all{};
    for (int k = 0; k < 3; ++k) {
      const auto [x, y, z] = mesh.points[mesh.triangles[triangle][k]];
      const Double3 place = places_[0] * x + places_[1] * y + places_[2] * z + places_[3];
      all[k] = {{place.x, place.y, parallel_ ? 1 : place.z},
                place.z,
                heights_[0] * x + heights_[1] * y + heights_[2] * z + heights_[3]};
    }
    return all;
  }

 private:
  bool parallel_;
  std::array<Double3, 4> places_{};
  std::array<double, 4> heights_{};
};

// In texels. A ray along an edge meets both triangles, whatever the rounding.
constexpr double kSlack = 1e-6;

// The whole numbers from `low` to `high`, and from 0 to before `count`, as the first and the one after the last.
std::array<int, 2> texels_between(double low, double high, int count) {
  const double last = count;
  return {count - static_cast<int>(last - std::clamp(low, 0., last)), static_cast<int>(std::clamp(high + 1, 0., last))};
}

// The texels that a triangle may cover.
Rect bounds_of(const Corners& corners, int width, int height) {
  const auto all = [&](auto holds) { return holds(corners[0]) && holds(corners[1]) && holds(corners[2]); };
  if (all([](const Corner& c) { return c.depth <= 0; }) || all([](const Corner& c) { return c.height < 0; })) return {};
  if (!all([](const Corner& c) { return c.place.z > 0; })) {
    const bool aside = all([](const Corner& c) { return c.place.x < -c.place.z; }) ||
                       all([](const Corner& c) { return c.place.y < -c.place.z; }) ||
                       all([&](const Corner& c) { return c.place.x > width * c.place.z; }) ||
                       all([&](const Corner& c) { return c.place.y > height * c.place.z; });
    return aside ? Rect{} : Rect{0, 0, width, height};
  }
  const auto flat = [&](int k) { return corners[k].place * (1 / corners[k].place.z); };
  const std::array seen = {flat(0), flat(1), flat(2)};
  const auto range = [&](double Double3::* axis, int count) {
    const auto [low, high] = std::minmax({seen[0].*axis, seen[1].*axis, seen[2].*axis});
    return texels_between(low - kSlack, high + kSlack, count);
  };
  const auto [left, right] = range(&Double3::x, width);
  const auto [top, bottom] = range(&Double3::y, height);
  return {left, top, right - left, bottom - top};
}

double volume_of(const Corners& corners) { return dot(corners[0].place, cross(corners[1].place, corners[2].place)); }

// In texels, within the grid or not.
double area_of(const Corners& corners) {
  const auto& [a, b, c] = corners;
  if (std::min({a.place.z, b.place.z, c.place.z}) <= 0) return kInfinity;
  return std::abs(volume_of(corners)) / (2 * a.place.z * b.place.z * c.place.z);
}

// Each line is a function of (column, row, 1).
class Facet {
 public:
  explicit Facet(const Corners& corners) {
    const double volume = volume_of(corners);
    is_seen_ = std::isnormal(volume);
    Double3 heights{};
    for (int k = 0; k < 3; ++k) {
      const Double3 share = shares_[k] = cross(corners[(k + 1) % 3].place, corners[(k + 2) % 3].place) * (1 / volume);
      total_ = total_ + share;
      depths_ = depths_ + share * corners[k].depth;
      heights = heights + share * corners[k].height;
      nearest_ = std::min(nearest_, corners[k].depth);
      farthest_ = std::max(farthest_, corners[k].depth);
      limits_[k] = share + Double3{0, 0, kSlack * (std::abs(share.x) + std::abs(share.y))};
    }
    limits_[3] = heights;
    limits_[4] = depths_;
    nearest_ = std::max<double>(nearest_, kNearestDepth);
  }

  void draw(const Mesh& mesh, std::uint32_t triangle, int y, const MutableImageView& depth) const {
    if (!is_seen_) return;
    const auto at_left = [y](const Double3& line) { return line.y * y + line.z; };
    double low = 0;
    double high = depth.width;
    for (const Double3& limit : limits_) {
      if (limit.x > 0) low = std::max(low, -at_left(limit) / limit.x);
      if (limit.x < 0) high = std::min(high, -at_left(limit) / limit.x);
      if (limit.x == 0 && at_left(limit) < 0) return;
    }
    const auto [left, right] = texels_between(low, high, depth.width);
    const auto depth_at = [&, above = at_left(depths_), below = at_left(total_)](int x) {
      return single(std::min(farthest_, std::max(nearest_, (above + depths_.x * x) / (below + total_.x * x))));
    };
    float* const row = depth.at(0, y);
    if (!mesh.cutout) {
      for (int x = left; x < right; ++x) row[x] = std::min(row[x], depth_at(x));
      return;
    }
    for (int x = left; x < right; ++x) {
      const float found = depth_at(x);
      const auto share = [&](int k) {
        return single((at_left(shares_[k]) + shares_[k].x * x) / (at_left(total_) + total_.x * x));
      };
      if (found < row[x] && mesh.is_solid(triangle, share(1), share(2))) row[x] = found;
    }
  }

 private:
  std::array<Double3, 3> shares_{};  // of each corner in the point that a ray meets, times `total_`
  Double3 total_{}, depths_{};
  std::array<Double3, 5> limits_{};  // none of which is negative where a ray meets it
  double nearest_ = kInfinity;
  double farthest_ = kNearestDepth;
  bool is_seen_;  // not edge on
};

struct Listed {
  std::uint32_t instance, triangle;
  int top, bottom;
};

// What one thread has found in each band of rows.
struct Bins {
  std::vector<std::vector<Listed>> bands;
  double cost = 0;
};

}  // namespace

bool rasterize(std::span<const Instance> instances, const RayGrid& grid, const HalfSpace& start,
               const MutableImageView& depth) {
  double budget = kRayCost * grid.width * grid.height;
  for (const Instance& instance : instances)
    budget -= kTriangleCost * static_cast<double>(instance.mesh->triangles.size());
  if (budget < 0) return false;

  std::vector<Placing> placings;
  placings.reserve(instances.size());
  for (const Instance& instance : instances) placings.emplace_back(instance.matrix, grid, start);
  const int bands = (grid.height + kBandRows - 1) / kBandRows;
  tbb::enumerable_thread_specific<Bins> bins(Bins{std::vector<std::vector<Listed>>(bands)});
  tbb::parallel_for(std::uint32_t{0}, static_cast<std::uint32_t>(instances.size()), [&](std::uint32_t instance) {
    const Mesh& mesh = *instances[instance].mesh;
    tbb::parallel_for(tbb::blocked_range<std::uint32_t>(0, mesh.triangles.size(), 1024), [&](const auto& triangles) {
      Bins& own = bins.local();
      for (std::uint32_t i = triangles.begin(); i < triangles.end() && own.cost <= budget; ++i) {
        const Corners corners = placings[instance].corners(mesh, i);
        const Rect box = bounds_of(corners, grid.width, grid.height);
        if (box.empty()) continue;
        // Whole numbers sum to the same in any order.
        own.cost += std::floor(std::min(1. * box.width * box.height, area_of(corners))) + kRowCost * box.height;
        for (int band = box.y / kBandRows; band * kBandRows < box.y + box.height; ++band)
          own.bands[band].push_back({instance, i, box.y, box.y + box.height});
      }
    });
  });
  for (const Bins& found : bins) budget -= found.cost;
  if (budget < 0) return false;

  tbb::parallel_for(0, bands, [&](int band) {
    for (const Bins& found : bins) {
      for (const auto& [instance, triangle, top, bottom] : found.bands[band]) {
        const Mesh& mesh = *instances[instance].mesh;
        const Facet facet(placings[instance].corners(mesh, triangle));
        for (int y = std::max(top, band * kBandRows); y < std::min(bottom, (band + 1) * kBandRows); ++y)
          facet.draw(mesh, triangle, y, depth);
      }
    }
  });
  return true;
}

}  // namespace tyndall
