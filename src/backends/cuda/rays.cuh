// A frame's rays on the card: its pixels a tile at a time, and after them the plate's extra samples.
#pragma once

#include "backends/cuda/runtime.cuh"
#include "methods/epipolar/rings.h"
#include "methods/march/march-inl.h"
#include "optics/span-inl.h"

namespace tyndall::cuda {

struct Rays {
  TileGrid grid;
  int pixels = 0;
  int count = 0;
  float* depths = nullptr;               // planar; 0 for a ray that is not to be shaded
  const DepthSample* samples = nullptr;  // those of one pixel side by side
  float* sample_light = nullptr;         // RGB
};

struct Target {
  MutableImageView image;
  Rect region;
};

struct Pixel {
  int x, y;
};

TYNDALL_FN Pixel pixel_of(const Rays& rays, int index) {
  if (index >= rays.pixels) return {rays.samples[index - rays.pixels].x, rays.samples[index - rays.pixels].y};
  const int tile = index / kTilePixels;
  return {rays.grid.left(tile) + (index & 3), rays.grid.top(tile) + (index >> 2 & 3)};
}

TYNDALL_FN Ray ray_of(const Beam& beam, const Rays& rays, int index, Pixel pixel) {
  Ray ray = view_ray(beam.view, to_float(pixel.x), to_float(pixel.y));
  if (beam.holdout_softness > 0) ray.surface = surface_distance(ray, rays.depths[index]);
  return ray;
}

template <int Channels>
TYNDALL_FN void deposit(const Beam& beam, const Rays& rays, const Target& target, int index, Pixel pixel,
                        const Spectrum<Channels>& light) {
  if (!(light[0] + light[Channels / 2] + light[Channels - 1] > 0) || !target.region.contains(pixel.x, pixel.y)) return;
  float* const to =
      index < rays.pixels ? target.image.at(pixel.x, pixel.y) : rays.sample_light + 3 * (index - rays.pixels);
  const float held[3] = {to[0], to[1], to[2]};
  to[0] = held[0] + light[0] * beam.power.x;
  to[1] = held[1] + light[Channels / 2] * beam.power.y;
  to[2] = held[2] + light[Channels - 1] * beam.power.z;
}

// The host's side.

void run_on_grid(cudaStream_t stream, const GridPass& pass, const Rect& grid);

void decode_rays(cudaStream_t stream, const DepthImage& source, const Rays& rays);

// Adds the light of `count` listed rays, or with no list of all, by the march or as the reference.
void shade_each_ray(cudaStream_t stream, const Beam& beam, const Settings& settings, const Rays& rays,
                    const Target& target, const int* list, int count);

// Adds up each pixel's extra samples in their order, so that the bits never vary, and clears them.
void add_samples(cudaStream_t stream, const Rays& rays, const Target& target);

}  // namespace tyndall::cuda
