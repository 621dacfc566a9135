// A frame's rays on the card. They are numbered: its pixels a tile at a time, and after them the plate's extra samples.
#pragma once

#include "backends/cuda/runtime.cuh"
#include "methods/epipolar/rings.h"
#include "methods/march/march-inl.h"
#include "optics/span-inl.h"
#include "passes/passes.h"

namespace tyndall::cuda {

struct Target {
  MutableImageView image;
  Rect region;
  float* sample_light = nullptr;  // RGB for each sample
  Lattice lattice{};              // with no points unless the rays are its first choices
};

struct Pixel {
  int x, y;
};

constexpr int first_sample(const Rays& rays) { return rays.grid.count() * kTilePixels; }
constexpr int count_of(const Rays& rays) { return first_sample(rays) + rays.sample_count; }

TYNDALL_FN Pixel pixel_of(const Rays& rays, int index) {
  if (index >= first_sample(rays)) {
    const float* const sample = rays.samples + 4 * (index - first_sample(rays));
    return {to_int(sample[0]), to_int(sample[1])};
  }
  const int tile = index / kTilePixels;
  return {rays.grid.left(tile) + (index & 3), rays.grid.top(tile) + (index >> 2 & 3)};
}

TYNDALL_FN float depth_of(const Rays& rays, int index, Pixel pixel) {
  if (index < first_sample(rays)) return *rays.depths.at(pixel.x, pixel.y);
  return planar_depth(rays.decoder, rays.samples[4 * (index - first_sample(rays)) + 2], to_float(pixel.x),
                      to_float(pixel.y));
}

TYNDALL_FN Ray ray_of(const Beam& beam, const Rays& rays, int index, Pixel pixel) {
  Ray ray = view_ray(beam.view, to_float(pixel.x), to_float(pixel.y));
  if (beam.holdout_softness > 0) ray.surface = surface_distance(ray, depth_of(rays, index, pixel));
  return ray;
}

template <int Channels>
TYNDALL_FN void deposit(const Beam& beam, const Rays& rays, const Target& target, int index, Pixel pixel,
                        const Spectrum<Channels>& light, float doubt = 0) {
  const float4 color{light[0], light[Channels / 2], light[Channels - 1], doubt};
  const bool own = index < first_sample(rays);
  if (own && target.lattice.points != nullptr && (pixel.x | pixel.y) % 2 == 0) {
    *reinterpret_cast<float4*>(target.lattice.point(rays.grid, pixel.x, pixel.y)) = color;
    if (target.lattice.choices[index / kTilePixels] == kLatticeRays) return;
  }
  if (!(color.x + color.y + color.z > 0) || !target.region.contains(pixel.x, pixel.y)) return;
  float* const to = own ? target.image.at(pixel.x, pixel.y) : target.sample_light + 3 * (index - first_sample(rays));
  const float held[3] = {to[0], to[1], to[2]};
  to[0] = held[0] + color.x * beam.power.x;
  to[1] = held[1] + color.y * beam.power.y;
  to[2] = held[2] + color.z * beam.power.z;
}

// A ray for the march, with the doubt that slices had of it.
struct ListedRay {
  int index;
  float doubt;
};

// The host's side.

void run_on_grid(cudaStream_t stream, const GridPass& pass, const Rect& grid);

// Adds the light of `count` listed rays, or with no list of all, by the march or as the reference.
void shade_each_ray(cudaStream_t stream, const Beam& beam, const Settings& settings, const Rays& rays,
                    const Target& target, const ListedRay* list, int count);

// Adds up each pixel's extra samples in their order, so that the bits never vary.
void add_samples(cudaStream_t stream, const Rays& rays, const Target& target);

}  // namespace tyndall::cuda
