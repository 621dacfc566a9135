#include "optics/air.h"

#include <algorithm>
#include <array>
#include <cstdint>

namespace tyndall {
namespace {

// Koschmieder's law: -ln 0.02.
constexpr double kOpticalDepthOfVisibility = 3.912;

int wrapped(double whole) { return static_cast<int>(static_cast<std::int64_t>(std::fmod(whole, 0x1p32))); }

NoiseLattice make_lattice(const Scene& scene, const NoiseLayer& layer, int index, const BeamSpace& space) {
  // Turned well away from the level and the upright, which is where cameras look and shafts lie.
  constexpr std::array<Axes, 2> kTurned = {
      {{{{2, 2, -1}, {-1, 2, 2}, {2, -1, 2}}}, {{{2, 3, 6}, {3, -6, 2}, {6, 2, -3}}}}};
  const Noise& noise = scene.medium.noise;
  const Double3 anchor = to_double3(layer.offset) + to_double3(noise.wind) * scene.time;

  NoiseLattice lattice;
  const std::array rows = {&lattice.place.x, &lattice.place.y, &lattice.place.z};
  for (int i = 0; i < 3; ++i) {
    const Double3 axis = unit(kTurned[index][i]);
    const double place = dot(space.origin - anchor, axis) / layer.scale + 1000.37 * (i + 3 * index + 1);
    *rows[i] = {space.direction(axis * (1 / layer.scale)), single(place - std::floor(place))};
    lattice.origin[i] = wrapped(std::floor(place));
  }
  // A point's phase is its 16-bit hash times this, of 2^32 a cycle: so on average it goes from peak to trough in 1.
  // Phases would bunch if it came to a simple fraction of a cycle, so after 500 it turns back.
  const double age = std::abs(std::remainder(noise.evolution * scene.time + 250, 1000));
  lattice.churn = wrapped(0x1p32 / (std::numbers::phi * std::numbers::phi) + 0x1p17 * age);
  lattice.strength = single(layer.strength);
  lattice.scale = single(layer.scale);
  return lattice;
}

AirVolume make_volume(const Volume& volume, const BeamSpace& space) {
  const Axes axes = turned_axes(volume.rotation);
  const auto row = [&](int i) { return space.affine(axes[i] * (2 / volume.size[i]), to_double3(volume.center)); };
  return {{row(0), row(1), row(2)},
          volume.shape == VolumeShape::sphere,
          single(volume.softness),
          single(volume.density),
          single(volume.clear)};
}

void vary(const Scene& scene, const BeamSpace& space, Air& air) {
  const Medium& medium = scene.medium;
  const HeightFalloff& height = medium.height;
  const double falloff = std::max(height.falloff, 1e-9);
  const Double3 up = height.up == UpAxis::z ? Double3{0, 0, 1} : Double3{0, 1, 0};
  air.height = space.affine(up * (1 / falloff), up * height.base);
  air.density = single(medium.density);

  double edge = falloff;
  double densest = medium.density;
  for (const Volume& volume : scene.volumes) {
    if (volume.density == 0 && volume.clear == 0) continue;
    air.volumes[air.volume_count++] = make_volume(volume, space);
    if (volume.clear > 0) air.cleared += single(length(to_double3(volume.size)));
    edge = std::min(edge, volume.softness * std::ranges::min(volume.size) / 2);
    densest += volume.density;
  }
  air.depth_edge = single(std::min(1 / (air.extinction * densest), 1e15));
  air.edge = single(std::min<double>(edge, air.depth_edge));
  air.varies = air.volume_count > 0 || medium.density != 1 || std::isfinite(falloff);
}

}  // namespace

double extinction_of(const Medium& medium) {
  return medium.visibility ? kOpticalDepthOfVisibility / *medium.visibility : medium.extinction;
}

Air make_air(const Scene& scene, const BeamSpace& space) {
  const Medium& medium = scene.medium;
  Air air;
  air.extinction = single(std::min(extinction_of(medium), 1e15));
  air.anisotropy = single(medium.anisotropy);
  air.anisotropy_mix = single(medium.anisotropy_mix);
  air.near = single(std::min(medium.near, 1e15));
  air.far = single(std::min(medium.far, 1e15));
  const std::array layers = {medium.noise.low, medium.noise.high};
  for (int i = 0; i < 2; ++i) {
    if (layers[i].strength > 0) air.noise[air.noise_count++] = make_lattice(scene, layers[i], i, space);
  }
  vary(scene, space, air);
  air.even_extinction = air.varies ? 0 : air.extinction;
  return air;
}

}  // namespace tyndall
