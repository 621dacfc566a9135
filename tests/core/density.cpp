#include "density.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace tyndall::test {

Point turned_in_order(Point point, const Vector& degrees) {
  const auto turn = [](double& a, double& b, double by) {
    const double angle = by * std::numbers::pi / 180;
    const double first = a * std::cos(angle) - b * std::sin(angle);
    b = a * std::sin(angle) + b * std::cos(angle);
    a = first;
  };
  turn(point.y, point.z, degrees[0]);
  turn(point.z, point.x, degrees[1]);
  turn(point.x, point.y, degrees[2]);
  return point;
}

Density::Density(const Scene& scene)
    : scene_(scene),
      varies_(!scene.volumes.empty() || scene.medium.density != 1 || std::isfinite(scene.medium.height.falloff)) {
  for (const Volume& volume : scene.volumes) {
    axes_.push_back({turned_in_order({2 / volume.size[0], 0, 0}, volume.rotation),
                     turned_in_order({0, 2 / volume.size[1], 0}, volume.rotation),
                     turned_in_order({0, 0, 2 / volume.size[2]}, volume.rotation)});
  }
}

double Density::at(Point point) const {
  if (!varies_) return 1;
  const HeightFalloff& height = scene_.medium.height;
  const double thinning = ((height.up == UpAxis::z ? point.z : point.y) - height.base) / height.falloff;
  double density = scene_.medium.density * (thinning > 0 ? std::exp(-thinning) : 1);
  for (std::size_t i = 0; i < axes_.size(); ++i) {
    const Volume& volume = scene_.volumes[i];
    const Point offset = point - Point{volume.center[0], volume.center[1], volume.center[2]};
    const Point p{dot(offset, axes_[i][0]), dot(offset, axes_[i][1]), dot(offset, axes_[i][2])};
    const auto fade = [&](double out) { return smoothstep(1 - std::abs(out), volume.softness); };
    const double share =
        volume.shape == VolumeShape::sphere ? fade(std::sqrt(dot(p, p))) : fade(p.x) * fade(p.y) * fade(p.z);
    density = density * (1 - volume.clear * share) + volume.density * share;
  }
  return density;
}

double Density::column(Point from, Point to, int steps) const {
  const Point whole = to - from;
  const double length = std::sqrt(dot(whole, whole));
  if (!varies_) return length;
  double sum = 0;
  for (int i = 0; i < steps; ++i) sum += at(from + whole * ((i + 0.5) / steps));
  return sum * length / steps;
}

}  // namespace tyndall::test
