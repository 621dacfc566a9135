#include "shadows/cards.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <functional>

#include "optics/beam.h"
#include "render/viewpoint.h"

namespace tyndall {
namespace {

using Rgba = std::array<float, 4>;

constexpr float kBlack = 0.002F;

bool is_black(const Rgba& passed) { return std::max({passed[0], passed[1], passed[2]}) < kBlack; }

void for_each_texel(const Rect& area, const std::function<void(int, int)>& visit) {
  tbb::parallel_for(area.y, area.y + area.height, [&](int y) {
    for (int x = area.x; x < area.x + area.width; ++x) visit(x, y);
  });
}

Rgba bilinear(const ImageView& image, double s, double t) {
  if (image.empty()) return {1, 1, 1, 1};
  const double x = std::clamp(s * image.width - 0.5, 0., image.width - 1.);
  const double y = std::clamp((1 - t) * image.height - 0.5, 0., image.height - 1.);
  const int left = static_cast<int>(x);
  const int top = static_cast<int>(y);
  Rgba color{};
  for (int k = 0; k < 4; ++k) {
    const float share = single((k % 2 == 0 ? 1 - (x - left) : x - left) * (k < 2 ? 1 - (y - top) : y - top));
    const float* const texel =
        image.at(std::min(left + k % 2, image.width - 1), std::min(top + k / 2, image.height - 1));
    for (int c = 0; c < 4; ++c) color[c] += share * texel[c];
  }
  return color;
}

// A card as a grid's rays meet it.
class Sheet {
 public:
  struct Hit {
    double depth;  // of its plane; kSkyDepth if the ray never gets there
    bool inside;
    double s, t;
  };

  Sheet(const Card& card, const RayGrid& grid, bool opening)
      : card_(card), grid_(grid), opening_(opening), plane_(half_space(card.normal(), card.corner)) {
    const double area = length(cross(card.across, card.up));
    per_s_ = cross(card.up, card.normal()) * (1 / area);
    per_t_ = cross(card.normal(), card.across) * (1 / area);
  }

  [[nodiscard]] Hit hit(int x, int y) const {
    const RayGrid::Ray ray = grid_.ray(x, y);
    const double depth = ray.crossing(plane_);
    if (!(depth > 0 && depth < kStoredSky)) return {kSkyDepth, false, 0, 0};
    const double s = dot(ray.at(depth) - card_.corner, per_s_);
    const double t = dot(ray.at(depth) - card_.corner, per_t_);
    return {depth, s >= 0 && s < 1 && t >= 0 && t < 1, s, t};
  }

  enum class Kind { stencil, gel, leaded };

  // A stencil is clear or black but for its outlines. Only a blocker casts penumbrae, so for those a gel is leaded: its
  // black parts block, and the light that gets behind them has the panes' mean colour.
  Kind classify(bool penumbrae) {
    const ImageView& matte = card_.matte;
    std::array<double, 3> counts{};  // black, clear and neither
    std::array<double, 3> panes{};
    bool colored = false;
    for (int y = 0; y < std::max(matte.height, 1); ++y) {
      for (int x = 0; x < std::max(matte.width, 1); ++x) {
        Rgba texel = {1, 1, 1, 1};
        if (!matte.empty()) std::copy_n(matte.at(x, y), 4, texel.begin());
        texel = passed(texel);
        ++counts[is_black(texel) ? 0 : (std::min({texel[0], texel[1], texel[2]}) > 1 - kBlack ? 1 : 2)];
        for (int c = 0; c < 3; ++c) panes[c] += texel[c];
        colored = colored || std::abs(texel[0] - texel[1]) + std::abs(texel[0] - texel[2]) > 0.02F;
      }
    }
    kind_ = !colored && counts[2] <= 0.05 * std::min(counts[0], counts[1])
                ? Kind::stencil
                : (penumbrae && counts[0] > 0 ? Kind::leaded : Kind::gel);
    for (int c = 0; c < 3; ++c) mean_pane_[c] = single(panes[c] / std::max(counts[1] + counts[2], 1.));
    return kind_;
  }

  [[nodiscard]] bool blocks(const Hit& hit) const {
    if (kind_ == Kind::gel || !hit.inside) return false;
    const Rgba texel = passed(bilinear(card_.matte, hit.s, hit.t));
    return kind_ == Kind::stencil ? texel[1] < 0.5F : is_black(texel);
  }

  // An opening's goes on past its edge, for the light of a penumbra.
  [[nodiscard]] Rgba transmission(const Hit& hit) const {
    if (!hit.inside && !opening_) return {1, 1, 1, 1};
    const Rgba texel = passed(bilinear(card_.matte, hit.s, hit.t));
    return kind_ == Kind::leaded && is_black(texel) ? mean_pane_ : texel;
  }

  // The texels that it may cover, with a margin.
  [[nodiscard]] Rect bounds(double margin) const {
    Pair low = {kInfinity, kInfinity};
    Pair high = {-kInfinity, -kInfinity};
    int behind = 0;
    for (int k = 0; k < 4; ++k) {
      const Double3 place = grid_.frustum.place_of(card_.at(k % 2, k < 2 ? 0 : 1));
      const Pair texel = {(place.x + 1) / 2 * grid_.width, (1 - place.y) / 2 * grid_.height};
      behind += place.z > 0 ? 0 : 1;
      low = {std::min(low[0], texel[0]), std::min(low[1], texel[1])};
      high = {std::max(high[0], texel[0]), std::max(high[1], texel[1])};
    }
    if (behind > 0) return behind == 4 ? Rect{} : Rect{0, 0, grid_.width, grid_.height};
    const auto held = [](double place, int size) { return static_cast<int>(std::clamp(place, 0., 1. * size)); };
    const int left = held(low[0] - margin, grid_.width);
    const int top = held(low[1] - margin, grid_.height);
    return {left, top, held(high[0] + margin + 1, grid_.width) - left, held(high[1] + margin + 1, grid_.height) - top};
  }

  // Its depth, brought so far toward the light that no filter finds lit air behind it.
  [[nodiscard]] float sealed(int x, int y, const Hit& hit, double blur) const {
    const double slope = std::abs(dot(card_.normal(), grid_.ray(x, y).direction));
    return single(hit.depth -
                  std::min((blur + 1) * grid_.texel(hit.depth) / slope + 1e-5 * hit.depth, 0.5 * hit.depth));
  }

 private:
  [[nodiscard]] Rgba passed(Rgba texel) const {
    const float cover = single(card_.opacity);
    for (int c = 0; c < 3; ++c) {
      const float through = single(card_.color[c]) * texel[c];
      const float share = opening_ ? through : 1 - cover * (texel[3] - through);
      texel[c] = share > 0 ? std::min(share, 1.F) : 0;
    }
    return texel;
  }

  const Card& card_;
  const RayGrid& grid_;
  bool opening_;
  HalfSpace plane_;
  Double3 per_s_{}, per_t_{};
  Kind kind_ = Kind::gel;
  Rgba mean_pane_{};
};

void lower(float& depth, double to) { depth = std::min(depth, single(to)); }

void stencil(const Sheet& sheet, const MutableImageView& depth) {
  for_each_texel(sheet.bounds(1), [&](int x, int y) {
    const Sheet::Hit hit = sheet.hit(x, y);
    if (sheet.blocks(hit)) lower(*depth.at(x, y), hit.depth);
  });
}

void wall_in(const Sheet& opening, std::span<const Sheet> others, double blur, const MutableImageView& depth) {
  for_each_texel({0, 0, depth.width, depth.height}, [&](int x, int y) {
    const Sheet::Hit hit = opening.hit(x, y);
    // Light that comes through two openings belongs to the first, and of two in one plane to the one listed first.
    const auto comes_first = [&](const Sheet& other) {
      const Sheet::Hit its = other.hit(x, y);
      return its.inside && its.depth < hit.depth * (&other < &opening ? 1 + 1e-9 : 1 - 1e-9);
    };
    const bool open = hit.inside && !opening.blocks(hit) && std::ranges::none_of(others, comes_first);
    if (!open) lower(*depth.at(x, y), hit.depth < kSkyDepth ? opening.sealed(x, y, hit, blur) : kNearestDepth);
  });
}

// What passes the gels before `last`, and is then taken out by it; or with none, what passes them all.
void fill_filter(std::span<const Sheet> gels, const Sheet* last, MapLayer& layer) {
  const Rect area = layer.texels;
  layer.filter = Bitmap(area.width, area.height, 3, 1);
  const MutableImageView filter = layer.filter.pixels();
  for_each_texel(area, [&](int x, int y) {
    const double end = last != nullptr ? last->hit(x, y).depth : kInfinity;
    float* const light = filter.at(x - area.x, y - area.y);
    for (const Sheet& gel : gels) {
      const Sheet::Hit hit = gel.hit(x, y);
      if (hit.depth > end || (hit.depth == end && &gel > last)) continue;
      const Rgba passed = gel.transmission(hit);
      for (int c = 0; c < 3; ++c) light[c] *= &gel == last ? 1 - passed[c] : passed[c];
    }
  });
}

MapLayer taken_out_by(const Sheet& gel, std::span<const Sheet> gels, const ImageView& depth, double blur) {
  const Rect area = gel.bounds(blur + 2);
  MapLayer layer{area, Bitmap(area.width, area.height, 1, 0)};
  const MutableImageView ends = layer.depth.pixels();
  for_each_texel(area, [&](int x, int y) {
    *ends.at(x - area.x, y - area.y) = std::min(*depth.at(x, y), single(gel.hit(x, y).depth));
  });
  fill_filter(gels, &gel, layer);
  return layer;
}

}  // namespace

std::vector<MapLayer> cast_cards(const RayGrid& grid, Bitmap depth, std::span<const Card> cards, const Card* opening,
                                 std::span<const Card> openings, const Softening& softening) {
  const auto [blur, penumbrae] = softening;
  std::vector<Sheet> gels;
  if (opening != nullptr) {
    std::vector<Sheet> sheets;
    for (const Card& card : openings) sheets.emplace_back(card, grid, true);
    Sheet& own = sheets[opening - openings.data()];
    if (own.classify(penumbrae) != Sheet::Kind::stencil) gels.push_back(own);
    // A penumbra's pyramid sees a slanting wall only coarsely.
    wall_in(own, sheets, blur + (penumbrae ? 0.03 * std::max(grid.width, grid.height) : 0), depth.pixels());
  }
  const std::size_t first_card = gels.size();
  for (const Card& card : cards) {
    Sheet sheet(card, grid, false);
    if (sheet.bounds(1).empty()) continue;
    if (sheet.classify(penumbrae) != Sheet::Kind::stencil) gels.push_back(sheet);
    stencil(sheet, depth.pixels());
  }
  std::vector<MapLayer> layers;
  for (const Sheet& gel : std::span(gels).subspan(first_card))
    layers.push_back(taken_out_by(gel, gels, depth.view(), blur));
  MapLayer& rest = layers.emplace_back(MapLayer{{0, 0, grid.width, grid.height}, std::move(depth)});
  if (!gels.empty()) fill_filter(gels, nullptr, rest);
  return layers;
}

void hold_out_cards(const RayGrid& grid, std::span<const Card> cards, const MutableImageView& depth) {
  for (const Card& card : cards) {
    Sheet sheet(card, grid, false);
    sheet.classify(true);
    stencil(sheet, depth);
  }
}

SoftHoldout hold_out_softly(const Scene& scene, std::vector<Card> cards) {
  constexpr float kSlight = 1e-4F;
  const Viewpoint view(scene);
  const RayGrid grid(frustum_of_pixels(scene), view.width(), view.height());
  std::ranges::sort(cards, {}, [&](const Card& card) { return grid.frustum.place_of(card.corner).z; });
  std::vector<Sheet> sheets;
  sheets.reserve(cards.size());
  for (const Card& card : cards) sheets.emplace_back(card, grid, false);

  SoftHoldout holdout{Bitmap(grid.width, grid.height, 1, 0), {}};
  const MutableImageView depths = holdout.depth.pixels();
  std::vector<std::vector<DepthSample>> rows(grid.height);
  for_each_texel({0, 0, grid.width, grid.height}, [&](int x, int y) {
    float& depth = *depths.at(x, y) = view.depth(x, y);
    float left = 1;
    for (const Sheet& sheet : sheets) {
      const Sheet::Hit hit = sheet.hit(x, y);
      const float passed = hit.depth < depth ? sheet.transmission(hit)[1] : 1;
      if (passed < kSlight) {
        depth = single(hit.depth);
      } else if (passed < 1 - kSlight) {
        rows[y].push_back({x, y, single(hit.depth), left * (1 - passed)});
        left *= passed;
      }
    }
    if (left < 1) rows[y].push_back({x, y, depth, left});
  });
  for (const auto& row : rows) holdout.samples.insert(holdout.samples.end(), row.begin(), row.end());
  return holdout;
}

}  // namespace tyndall
