#include "methods/shadow_volume/prisms.h"

#include <algorithm>
#include <bit>

#include "optics/ray_grid.h"
#include "tyndall/error.h"

namespace tyndall {
namespace {

using Corners = std::array<Double3, 3>;

class Extruder {
 public:
  Extruder(const Scene& scene, const Light& light)
      : view_(frustum_of_pixels(scene), scene.plate.depth.image.width, scene.plate.depth.image.height),
        light_(frustum_of(light, {.low = {-1 - light.area_size, -1 - light.area_size},
                                  .high = {1 + light.area_size, 1 + light.area_size}})),
        bounded_(is_bounded(light)),
        start_(light_.beyond(light_.parallel ? 0 : setback_of(light) + light.near)),
        sides_(light_.sides()),
        bias_(light_.pose.forward * light.bias) {}

  // Only the part of it that is in front of the light casts a shadow.
  void add(const Corners& corners) {
    if (!bounded_) return add_prism(corners);
    const auto is_outside = [&](const HalfSpace& side) {
      return std::ranges::all_of(corners, [&](Double3 corner) { return height_in(side, corner) < 0; });
    };
    if (std::ranges::any_of(sides_, is_outside)) return;
    std::array<Double3, 4> kept{};
    std::size_t count = 0;
    for (std::size_t i = 0; i < 3; ++i) {
      const double here = height_in(start_, corners[i]);
      const double next = height_in(start_, corners[(i + 1) % 3]);
      if (here > 0) kept[count++] = corners[i];
      if ((here > 0) != (next > 0))
        kept[count++] = corners[i] + (corners[(i + 1) % 3] - corners[i]) * (here / (here - next));
    }
    for (std::size_t i = 2; i < count; ++i) add_prism({kept[0], kept[i - 1], kept[i]});
  }

  std::vector<Prism> prisms;

 private:
  [[nodiscard]] Double3 ray_to(Double3 point) const {
    return light_.parallel ? light_.pose.forward : point - light_.pose.position;
  }

  void add_prism(const Corners& corners) {
    const Double3 normal = cross(corners[1] - corners[0], corners[2] - corners[0]);
    const double facing = dot(normal, ray_to(corners[0]));
    if (!(std::abs(facing) > 1e-9 * length(normal) * length(ray_to(corners[0])))) return;
    const double hand = facing > 0 ? 1 : -1;
    Prism& prism = prisms.emplace_back();
    prism.faces[3] = face(normal * hand, corners[0] + bias_);
    // From an edge's middle, so that the two triangles that share it have the very same face.
    for (std::size_t i = 0; i < 3; ++i) {
      const Double3 middle = (corners[i] + corners[(i + 1) % 3]) * 0.5;
      prism.faces[i] = face(cross(ray_to(middle), corners[(i + 1) % 3] - corners[i]) * hand, middle);
    }
  }

  // A ray is inside where at_eye + depth rate >= 0. One of the two is the same for all, and the other linear.
  [[nodiscard]] PrismFace face(Double3 inward, Double3 through) const {
    const Double3 normal = unit(inward);
    const bool parallel = view_.frustum.parallel;
    const auto at_eye = [&](int x, int y) { return dot(normal, view_.ray(x, y).origin - through); };
    const auto rate = [&](int x, int y) { return dot(normal, view_.ray(x, y).direction); };
    const double fixed = parallel ? rate(0, 0) : -at_eye(0, 0);
    // A plane through the eye is moved a hair, and the same way from both sides.
    const double least = 1e-12 * (parallel ? 1 : 1e-3 + length(view_.frustum.pose.position - through));
    const double divisor = std::abs(fixed) > least ? fixed : std::copysign(least, dot(normal, {0.43, 0.57, 0.71}));
    const auto nearness = [&](int x, int y) { return (parallel ? at_eye(x, y) : rate(x, y)) / divisor; };
    return {single((nearness(1024, 0) - nearness(0, 0)) / 1024), single((nearness(0, 1024) - nearness(0, 0)) / 1024),
            single(nearness(0, 0)), divisor > 0 ? 1.F : -1.F};
  }

  RayGrid view_;
  Frustum light_;
  bool bounded_;
  HalfSpace start_;
  std::array<HalfSpace, 4> sides_;
  Double3 bias_;
};

struct Entry {
  float index;  // its bits
  float nearness;
};

// The greatest nearness at which a ray in a square of pixels may enter a prism, or NaN if none does.
float first_entry(const Prism& prism, double x, double y, double reach, bool parallel) {
  constexpr float kNone = std::numeric_limits<float>::quiet_NaN();
  const auto most = [&](double per_x, double per_y, double at_corner) {
    // With room for the kernel's rounding.
    return per_x * x + per_y * y + at_corner + (std::abs(per_x) + std::abs(per_y)) * reach + 1e-6 * std::abs(at_corner);
  };
  double first = parallel ? 0 : 1e20;
  for (const PrismFace& in : prism.faces) {
    if (in.entering < 0) continue;
    first = std::min(first, most(in.per_x, in.per_y, in.at_corner));
    for (const PrismFace& out : prism.faces) {
      if (out.entering < 0 &&
          most(1. * in.per_x - out.per_x, 1. * in.per_y - out.per_y, 1. * in.at_corner - out.at_corner) < 0)
        return kNone;
    }
  }
  return parallel || first > 0 ? single(first) : kNone;
}

class Lister {
 public:
  Lister(const std::vector<Prism>& prisms, const Rect& tiles, bool parallel)
      : lists(std::size_t{1} * tiles.width * tiles.height), prisms_(prisms), tiles_(tiles), parallel_(parallel) {}

  // Of a square of `side` tiles, from those of a square around it.
  void descend(int left, int top, int side, const std::vector<Entry>& around) {
    if (left >= tiles_.x + tiles_.width || top >= tiles_.y + tiles_.height || left + side <= tiles_.x ||
        top + side <= tiles_.y)
      return;
    const double reach = 0.5 * side * PrismLists::kSide;
    std::vector<Entry> own;
    for (const Entry& entry : around) {
      const float nearness =
          first_entry(prisms_[std::bit_cast<int>(entry.index)], left * PrismLists::kSide + reach - 0.5,
                      top * PrismLists::kSide + reach - 0.5, reach, parallel_);
      if (!std::isnan(nearness)) own.push_back({entry.index, nearness});
    }
    for (int k = 0; k < 4 && side > 1; ++k) descend(left + k % 2 * side / 2, top + k / 2 * side / 2, side / 2, own);
    if (side > 1) return;
    std::ranges::sort(own, std::greater(), &Entry::nearness);
    lists[(top - tiles_.y) * tiles_.width + left - tiles_.x] = std::move(own);
  }

  std::vector<std::vector<Entry>> lists;

 private:
  const std::vector<Prism>& prisms_;
  Rect tiles_;
  bool parallel_;
};

}  // namespace

std::vector<Prism> extrude(const Scene& scene, const Light& light) {
  Extruder extruder(scene, light);
  for (const auto& [a, b, c] : light.occluders) extruder.add({to_double3(a), to_double3(b), to_double3(c)});
  return std::move(extruder.prisms);
}

TileLists list_by_tile(const std::vector<Prism>& prisms, const Rect& tiles, bool parallel, const ParallelFor& threads) {
  constexpr int kBlock = 16;  // tiles a side
  std::vector<Entry> all(prisms.size());
  for (std::size_t i = 0; i < all.size(); ++i) all[i].index = std::bit_cast<float>(static_cast<int>(i));
  Lister lister(prisms, tiles, parallel);
  const int columns = (tiles.x + tiles.width + kBlock - 1) / kBlock;
  threads(std::size_t{1} * columns * ((tiles.y + tiles.height + kBlock - 1) / kBlock), [&](std::size_t block) {
    lister.descend(static_cast<int>(block) % columns * kBlock, static_cast<int>(block) / columns * kBlock, kBlock, all);
  });

  std::size_t count = 0;
  TileLists joined{{}, {0.F}};
  for (const std::vector<Entry>& list : lister.lists) {
    count += list.size();
    if (count >= 1U << 29U) throw Error("the meshes have too many triangles for shadow volumes; use another method");
    joined.starts.push_back(std::bit_cast<float>(static_cast<int>(count)));
  }
  joined.entries.reserve(2 * count);
  for (const std::vector<Entry>& list : lister.lists) {
    for (const auto& [index, nearness] : list) joined.entries.insert(joined.entries.end(), {index, nearness});
  }
  return joined;
}

}  // namespace tyndall
