#include "shadows/layout.h"

#include <tbb/parallel_for.h>

#include <algorithm>

#include "optics/air.h"
#include "render/viewpoint.h"

namespace tyndall {
namespace {

using Sides = std::vector<HalfSpace>;

constexpr int kMostCascades = 4;

Sides operator+(Sides a, std::span<const HalfSpace> b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

// Of the solid that is inside all of them, which is finite, found about a point near it.
std::vector<Double3> vertices_of(const Sides& sides, Double3 near) {
  std::vector<Double3> vertices;
  const auto normal = [&](std::size_t i) { return to_double3(sides[i].normal); };
  const auto height = [&](std::size_t i) { return height_in(sides[i], near); };
  for (std::size_t a = 0; a < sides.size(); ++a) {
    for (std::size_t b = 0; b < a; ++b) {
      for (std::size_t c = 0; c < b; ++c) {
        const double volume = dot(normal(a), cross(normal(b), normal(c)));
        if (std::abs(volume) < 1e-12) continue;
        const Double3 away = (cross(normal(b), normal(c)) * height(a) + cross(normal(c), normal(a)) * height(b) +
                              cross(normal(a), normal(b)) * height(c)) *
                             (-1 / volume);
        const double rounding = 1e-7 * length(away) + 1e-13 * length(near);
        if (std::ranges::all_of(sides,
                                [&](const HalfSpace& side) { return height_in(side, near + away) >= -rounding; })) {
          vertices.push_back(near + away);
        }
      }
    }
  }
  return vertices;
}

// In a light's picture.
struct Box {
  Pair low = {kInfinity, kInfinity};
  Pair high = {-kInfinity, -kInfinity};

  [[nodiscard]] bool empty() const { return !(low[0] < high[0] && low[1] < high[1]); }
  [[nodiscard]] Box grown(double x, double y) const { return {{low[0] - x, low[1] - y}, {high[0] + x, high[1] + y}}; }
  [[nodiscard]] Box within(const Box& b) const {
    return {{std::max(low[0], b.low[0]), std::max(low[1], b.low[1])},
            {std::min(high[0], b.high[0]), std::min(high[1], b.high[1])}};
  }
};

class Planner {
 public:
  Planner(const Sight& sight, const Light& light, std::span<const Double3> corners, int resolution, int most_resolution)
      : sight_(sight),
        light_(light),
        picture_(frustum_of(light, {})),
        aspect_(length(picture_.window.right) / length(picture_.window.up)),
        resolution_(resolution),
        most_resolution_(most_resolution),
        blur_((light.softness + 2) * kNominalTexel) {
    const double span = length(picture_.pose.position - sight.frustum.pose.position) + sight.typical;
    double size = span;
    for (const Double3& corner : corners) size = std::max(size, length(corner - sight.frustum.pose.position));
    far_ = std::min(light.splash > 0 ? std::max(sight.air, sight.surface) : sight.air, 1e3 * size);
    if (is_bounded(light)) {
      whole_ = Box{{0, 0}, {0, 0}}.grown(1 + light.area_size, 1 + light.area_size);
      lit_ = Sides{picture_.beyond(picture_.parallel ? 0 : 1e-6 * span)} + sides_of(whole_);
      return;
    }
    // A sun that fills all space has its maps over the casters, and behind them all.
    whole_ = box_around(corners);
    double nearest = kInfinity;
    for (const Double3& corner : corners) nearest = std::min(nearest, picture_.place_of(corner).z);
    const double step = std::exp2(std::ceil(std::log2(0.1 * extent(whole_) * length(picture_.window.right) + 1e-9)));
    setback_ = step * std::ceil(1 - nearest / step);
  }

  // The file's own texels, so that nothing of it is lost.
  [[nodiscard]] Plan like_file() const {
    return {.zone = {}, .width = light_.shadow.image.width, .height = light_.shadow.image.height};
  }

  [[nodiscard]] std::vector<Plan> cascades() const {
    std::vector<Plan> plans;
    double near = 0;
    double far = std::exp2(std::ceil(std::log2(sight_.typical)));
    for (int cascade = 1;; ++cascade, near = far, far *= 4) {
      const std::vector<Double3> rest = seen(near, far_);
      const std::vector<Double3> own = seen(near, far);
      const bool last = !picture_.parallel || cascade == kMostCascades || far >= far_ ||
                        extent(box_around(rest).within(whole_)) <= 2 * extent(box_around(own).within(whole_));
      Sides slab;
      if (near > 0) slab.push_back(sight_.frustum.beyond(near));
      if (!last) slab.push_back(opposite(sight_.frustum.beyond(far)));
      add_cascade(last ? rest : own, slab, plans);
      if (last) return plans;
    }
  }

  [[nodiscard]] std::optional<Plan> through(const Card& opening) const {
    const Double3 middle = opening.at(0.5, 0.5);
    const auto ray_to = [&](Double3 point) {
      return picture_.parallel ? picture_.pose.forward : unit(point - picture_.pose.position);
    };
    const double cosine = dot(opening.normal(), ray_to(middle));
    if (!(std::abs(cosine) > 1e-4)) return {};
    const HalfSpace behind = half_space(opening.normal() * cosine, middle);
    const double size = length(opening.across) + length(opening.up);
    Sides sheet =
        Sides{behind, opposite(half_space(to_double3(behind.normal), middle + ray_to(middle) * (1e-3 * size)))} + lit_;
    const std::array corners = {opening.at(0, 0), opening.at(1, 0), opening.at(1, 1), opening.at(0, 1)};
    for (std::size_t i = 0; i < 4; ++i) {
      const Double3 normal = cross(corners[(i + 1) % 4] - corners[i], ray_to(corners[i]));
      sheet.push_back(half_space(normal * dot(normal, middle - corners[i]), corners[i]));
    }
    const Box box = box_around(vertices_of(sheet, middle));
    if (box.empty()) return {};

    const double travel = std::exp2(std::ceil(std::log2(std::min(far_, 4 * sight_.typical))));
    const double penumbra = picture_.parallel ? source_radius(light_) * travel
                                              : source_radius(light_) / length(middle - picture_.pose.position);
    const double spread =
        std::min(extent(box), 1.5 * penumbra / length(picture_.window.right) + light_.soften * travel * kNominalTexel);
    const double margin = blur_ + 0.01 * extent(box) + spread;
    const Box window = box.grown(margin, margin * aspect_);
    // A penumbra can be only so many texels wide.
    Plan plan = cover(window, window,
                      resolution_ > 0 ? extent(window) / resolution_ : std::max(extent(window) / 1024, spread / 200));
    plan.opening = &opening;
    // In the margin, a slanting wall reaches back toward the light. The map starts before all of it, if it can.
    for (int k = 0; k < 4 && !is_bounded(light_); ++k) {
      const Double3 corner =
          picture_.point_at({k % 2 == 0 ? window.low[0] : window.high[0], k < 2 ? window.low[1] : window.high[1], 0});
      plan.zone.setback =
          std::max(plan.zone.setback, size - RayGrid::Ray{corner, picture_.pose.forward}.crossing(behind));
    }
    fence(plan, {behind, frustum_of(light_, plan.zone).beyond(0)});
    return plan;
  }

 private:
  // The longer side, in units of the picture's half-width.
  [[nodiscard]] double extent(const Box& box) const {
    return box.empty() ? 0 : std::max(box.high[0] - box.low[0], (box.high[1] - box.low[1]) / aspect_);
  }

  [[nodiscard]] Box box_around(std::span<const Double3> points) const {
    Box box;
    for (const Double3& point : points) {
      const Double3 place = picture_.place_of(point);
      box = {{std::min(box.low[0], place.x), std::min(box.low[1], place.y)},
             {std::max(box.high[0], place.x), std::max(box.high[1], place.y)}};
    }
    return box;
  }

  [[nodiscard]] std::array<HalfSpace, 4> sides_of(const Box& box) const {
    return frustum_of(light_, {.low = box.low, .high = box.high}).sides();
  }

  // The corners of the lit air that the camera sees between two depths.
  [[nodiscard]] std::vector<Double3> seen(double near, double far) const {
    const Frustum& view = sight_.frustum;
    return vertices_of(Sides{view.beyond(near), opposite(view.beyond(far))} + view.sides() + lit_, view.pose.position);
  }

  // For a lamp, enough that a texel is no wider than a pixel anywhere in view.
  [[nodiscard]] int resolution_for(std::span<const Double3> air, double width, bool first) const {
    if (resolution_ > 0) return resolution_;
    if (picture_.parallel) return first ? most_resolution_ : std::min(most_resolution_, 2048);
    double texels = 256;
    for (const Double3& point : air) {
      const double pixel = sight_.pixel * (sight_.frustum.parallel ? 1 : sight_.frustum.place_of(point).z);
      texels =
          std::max(texels, width * length(picture_.window.right) * picture_.place_of(point).z / std::max(pixel, 1e-30));
    }
    return static_cast<int>(std::min<double>(std::exp2(std::ceil(std::log2(texels))), most_resolution_));
  }

  // On a grid that starts at the corner of `limit`.
  [[nodiscard]] Plan cover(const Box& wanted, const Box& limit, double texel) const {
    constexpr double kStep = 128;  // texels
    // Finer texels than this would only be blurred again.
    if (resolution_ == 0) texel = std::max(texel, light_.softness * kNominalTexel / 2);
    Plan plan{{.setback = setback_}};
    for (int axis = 0; axis < 2; ++axis) {
      const double size = texel * (axis == 0 ? 1 : aspect_);
      const auto texels = [&](double place) { return (place - limit.low[axis]) / size; };
      const double first = std::max(kStep * std::floor(texels(wanted.low[axis]) / kStep), 0.);
      const double stop =
          std::min(kStep * std::ceil(texels(wanted.high[axis]) / kStep), std::ceil(texels(limit.high[axis]) - 1e-6));
      (axis == 0 ? plan.width : plan.height) = std::max(static_cast<int>(stop - first), 1);
      plan.zone.low[axis] = limit.low[axis] + first * size;
      plan.zone.high[axis] = plan.zone.low[axis] + (axis == 0 ? plan.width : plan.height) * size;
    }
    return plan;
  }

  void fence(Plan& plan, const Sides& slab) const {
    plan.slab = slab;
    plan.zone.fences = slab + sides_of({plan.zone.low, plan.zone.high});
  }

  void add_cascade(std::span<const Double3> air, const Sides& slab, std::vector<Plan>& plans) const {
    const bool bounded = is_bounded(light_);
    const Box seen = box_around(air).within(whole_);
    if (seen.empty()) {
      if (!bounded) plans.push_back({{.fences = slab}});
      return;
    }
    // A window that is most of the whole may as well be all of it, which no move of the camera changes.
    const double width = extent(whole_) * std::exp2(std::ceil(std::log2(extent(seen) / extent(whole_)) - 1e-9));
    const double texel = width / resolution_for(air, width, plans.empty());

    const double margin = texel * std::ceil(((is_soft(light_) ? width / 8 : 0) + blur_) / texel + 2);
    const Box limit = whole_.grown(margin, margin * aspect_);
    Plan& plan =
        plans.emplace_back(cover(width < extent(whole_) ? seen.grown(margin, margin * aspect_) : limit, limit, texel));
    plan.slab = plan.zone.fences = slab;
    if (bounded) return;

    // What lies beside the window is lit, and is taken a side at a time.
    fence(plan, slab);
    Sides inside = slab;
    for (const HalfSpace& side : sides_of({plan.zone.low, plan.zone.high})) {
      if (std::ranges::any_of(air, [&](Double3 point) { return height_in(side, point) < 0; })) {
        plans.push_back({{.fences = inside + std::array{opposite(side)}}});
        inside.push_back(side);
      }
    }
  }

  const Sight& sight_;
  const Light& light_;
  Frustum picture_;
  double aspect_;
  int resolution_;
  int most_resolution_;
  double blur_;  // the reach of the shadow's filter, in the picture
  double far_ = 0;
  double setback_ = 0;
  Box whole_;  // all that a map could need to cover
  Sides lit_;
};

}  // namespace

Sight::Sight(const Scene& scene)
    : frustum(frustum_of_pixels(scene)), pixel(2 * length(frustum.window.right) / scene.plate.depth.image.width) {
  const Viewpoint view(scene);
  std::vector<std::array<float, 2>> rows(view.height());  // the deepest pixel, and surface
  // Decoding is slow, and a plug-in comes here for every tile. Plain depths that cannot be the deepest are passed over.
  const DepthMap& map = scene.plate.depth;
  const bool plain = map.kind == DepthKind::z && map.range == Pair{} && !map.image.on_gpu;
  tbb::parallel_for(0, view.height(), [&](int y) {
    std::array<float, 2> deepest{};
    for (int x = 0; x < view.width(); ++x) {
      if (plain && x > 0) {
        const float stored = *map.image.at(x, y);
        if ((stored > 0 && stored <= deepest[1]) || stored == *map.image.at(x - 1, y)) continue;
      }
      const float depth = view.depth(x, y);
      deepest = {std::max(deepest[0], depth), std::max(deepest[1], depth < kSkyDepth ? depth : 0)};
    }
    rows[y] = deepest;
  });
  air = scene.holdout.enabled && scene.plate.samples.empty() ? 0 : kInfinity;
  for (const auto& [any, solid] : rows) {
    air = std::max<double>(air, any);
    surface = std::max<double>(surface, solid);
  }
  air = std::min(air, scene.medium.far);

  constexpr int kSamples = 64;  // a side
  std::vector<double> depths;
  for (int k = 0; k < kSamples * kSamples; ++k) {
    const float depth = view.depth(k % kSamples * view.width() / kSamples, k / kSamples * view.height() / kSamples);
    if (depth < kSkyDepth) depths.push_back(depth);
  }
  std::ranges::sort(depths);
  typical = std::min({depths.empty() ? 1e6 : depths[depths.size() / 2], air, 1 / extinction_of(scene.medium)});
}

std::vector<Plan> plan_zones(const Sight& sight, const Light& light, std::span<const Double3> corners,
                             std::span<const Card> openings, int resolution, int most_resolution) {
  const Planner planner(sight, light, corners, resolution, most_resolution);
  if (openings.empty())
    return light.shadow.image.empty() || resolution > 0 ? planner.cascades() : std::vector{planner.like_file()};
  std::vector<Plan> plans;
  for (const Card& opening : openings) {
    if (const std::optional<Plan> plan = planner.through(opening)) plans.push_back(*plan);
  }
  return plans;
}

}  // namespace tyndall
