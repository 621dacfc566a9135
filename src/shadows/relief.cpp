#include "shadows/relief.h"

#include <tbb/parallel_for.h>

#include <algorithm>

#include "optics/beam.h"
#include "shadows/bitmap.h"

namespace tyndall {
namespace {

// Neighbouring cells that show one surface are joined at their centres. The others are closed off one by one.
class Relief {
 public:
  Relief(const Viewpoint& view, int columns, double thickness)
      : view_(view),
        thickness_(thickness),
        step_((view.width() + columns - 1) / columns),
        origin_(view.point_at({0.5 * view.width(), 0.5 * view.height(), 0})),
        store_((view.width() + step_ - 1) / step_, (view.height() + step_ - 1) / step_, 1, 0),
        cells_(store_.pixels()) {
    tbb::parallel_for(0, cells_.height, [&](int y) {
      for (int x = 0; x < cells_.width; ++x) *cells_.at(x, y) = cell_depth(x, y);
    });
    sharpen(1, 0);
    sharpen(0, 1);
  }

  Instance make() {
    std::vector<char> joins(std::size_t{1} * cells_.width * cells_.height);
    for (int y = 0; y < cells_.height; ++y) {
      for (int x = 0; x < cells_.width; ++x) add_point(x, y, depth(x, y) < kSkyDepth ? depth(x, y) : 0);
    }
    for (int y = 0; y < cells_.height; ++y) {
      for (int x = 0; x < cells_.width; ++x) {
        const std::uint32_t cell = y * cells_.width + x;
        const std::uint32_t below = cell + cells_.width;
        if (is_joined(x, y, 1, 0) && is_joined(x, y, 0, 1) && is_joined(x + 1, y, 0, 1) && is_joined(x, y + 1, 1, 0)) {
          add_quad(cell, cell + 1, below + 1, below);
          for (const std::uint32_t corner : {cell, cell + 1, below, below + 1}) ++joins[corner];
        }
        if (joins[cell] < 4 && depth(x, y) < kSkyDepth) close_off(x, y);
      }
    }
    return {std::make_shared<Mesh>(std::move(mesh_)), matrix_from(origin_, {1, 0, 0}, {0, 1, 0}, {0, 0, -1})};
  }

 private:
  // Across a cell.
  [[nodiscard]] double width_at(double depth) const {
    return length(view_.point_at({1. * step_, 0, depth}) - view_.point_at({0, 0, depth}));
  }

  // Its middle's, unless something thin passes well in front of that.
  [[nodiscard]] float cell_depth(int x, int y) const {
    const float middle = view_.depth(x * step_ + step_ / 2, y * step_ + step_ / 2);
    float nearest = middle;
    for (int k = 0; k < step_ * step_; ++k)
      nearest = std::min(nearest, view_.depth(x * step_ + k % step_, y * step_ + k / step_));
    return middle - nearest > kSteepest * width_at(nearest) ? nearest : middle;
  }

  [[nodiscard]] float depth(int x, int y) const {
    return x < 0 || y < 0 || x >= cells_.width || y >= cells_.height ? kSkyDepth : *cells_.at(x, y);
  }

  // An estimator blurs a silhouette into a short, steep ramp, which would cast a shadow as a curtain does. Each cell of
  // one takes the depth of the end that it is nearer to.
  void sharpen(int dx, int dy) {
    constexpr int kLongest = 8;
    Bitmap sharp = store_;
    const MutableImageView cells = sharp.pixels();
    tbb::parallel_for(0, cells.height, [&](int y) {
      for (int x = 0; x < cells.width; ++x) {
        const auto at = [&](int k) {
          return depth(std::clamp(x + k * dx, 0, cells.width - 1), std::clamp(y + k * dy, 0, cells.height - 1));
        };
        const float way = at(1) > at(-1) ? 1 : -1;
        const auto is_steep = [&](int k) {
          return way * (at(k + 1) - at(k)) > kSteepest / 2 * width_at(std::min(at(k), at(k + 1)));
        };
        int first = 0;
        int last = 0;
        while (first > -kLongest && is_steep(first - 1)) --first;
        while (last < kLongest && is_steep(last)) ++last;
        if (last - first >= kLongest) continue;
        *cells.at(x, y) = at(std::abs(1 / at(first) - 1 / at(0)) < std::abs(1 / at(last) - 1 / at(0)) ? first : last);
      }
    });
    store_ = std::move(sharp);
    cells_ = store_.pixels();
  }

  // A steep step is a slope if the next is like it, as on a floor near the horizon.
  [[nodiscard]] bool is_joined(int x, int y, int dx, int dy) const {
    const float own = depth(x, y);
    const float next = depth(x + dx, y + dy);
    if (std::max(own, next) >= kSkyDepth) return false;
    const auto is_like = [&](float step) { return std::abs(step - (next - own)) < 0.4F * std::abs(next - own); };
    return std::abs(next - own) < kSteepest * width_at(own) || is_like(own - depth(x - dx, y - dy)) ||
           is_like(depth(x + 2 * dx, y + 2 * dy) - next);
  }

  std::uint32_t add_point(double x, double y, double depth) {
    const int middle = step_ / 2;
    const Float3 point = single(view_.point_at({x * step_ + middle, y * step_ + middle, depth}) - origin_);
    mesh_.points.push_back({point.x, point.y, point.z});
    return static_cast<std::uint32_t>(mesh_.points.size() - 1);
  }

  void add_quad(std::uint32_t a, std::uint32_t b, std::uint32_t c, std::uint32_t d) {
    mesh_.triangles.insert(mesh_.triangles.end(), {{a, b, c}, {a, c, d}});
  }

  // A face, and two fins that cross behind it. No back is needed, since the air there cannot be seen.
  void close_off(int x, int y) {
    const double front = depth(x, y);
    const double back = front + (thickness_ > 0 ? thickness_ : width_at(front) * cells_.width / 20);
    std::uint32_t corners[2][4];
    for (int k = 0; k < 8; ++k) {
      corners[k / 4][k % 4] =
          add_point(x + (k % 4 == 1 || k % 4 == 2 ? 0.5 : -0.5), y + (k % 4 < 2 ? -0.5 : 0.5), k < 4 ? front : back);
    }
    add_quad(corners[0][0], corners[0][1], corners[0][2], corners[0][3]);
    for (int k = 0; k < 2; ++k) add_quad(corners[0][k], corners[0][k + 2], corners[1][k + 2], corners[1][k]);
  }

  static constexpr double kSteepest = 8;  // of a surface whose depth changes unevenly

  const Viewpoint& view_;
  double thickness_;
  int step_;
  Double3 origin_;
  Bitmap store_;
  MutableImageView cells_;
  Mesh mesh_;
};

}  // namespace

Instance relief_of(const Viewpoint& view, int columns, double thickness) {
  return Relief(view, columns, thickness).make();
}

}  // namespace tyndall
