// The baseline that speed is measured against: a plain march of 512 even, jittered steps with 3 by 3 taps for a soft
// shadow, as compositing tools do it. It is scalar, shares nothing with the renderer, and knows only the light model's
// basic keys.
#pragma once

#include <algorithm>
#include <cmath>

#include "tyndall/scene.h"

#ifdef __CUDACC__
#define TYNDALL_PLAIN __host__ __device__ inline
#else
#define TYNDALL_PLAIN inline
#endif

namespace tyndall::baseline {

inline constexpr int kSteps = 512;
inline constexpr int kMostLights = 8;

struct Triple {
  float x = 0, y = 0, z = 0;
};

TYNDALL_PLAIN Triple operator+(Triple a, Triple b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
TYNDALL_PLAIN Triple operator*(Triple a, float s) { return {a.x * s, a.y * s, a.z * s}; }
TYNDALL_PLAIN Triple operator*(Triple a, Triple b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }
TYNDALL_PLAIN float dot(Triple a, Triple b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

// A camera's or a light's. Its picture reaches to +-half at depth 1, or for a sun at any depth.
struct Frustum {
  Triple position, right, up, forward;
  float half_width = 0, half_height = 0;
  DepthMap depths;
};

struct Lamp {
  Frustum frustum;
  bool sun = false, round = false;
  float edge_fade = 0, core = 0, softness = 0;
  Triple power;
  ImageView cookie;
  float strength = 0, color_strength = 0;
};

struct Shot {
  Frustum camera;
  float extinction = 0, anisotropy = 0, near = 0, far = 0;
  bool noisy = false;  // costs what two layers of noise do; they are not the renderer's own
  int lamp_count = 0;
  Lamp lamps[kMostLights];
};

Shot plain_shot(const Scene& scene);

// Each waits until the light is whole. On the GPU, the images must be there.
void march_on_cpu(const Shot& shot, const MutableImageView& light, int threads);
void march_on_gpu(const Shot& shot, const MutableImageView& light);

TYNDALL_PLAIN const float* texel(const ImageView& image, float x, float y) {
  return image.at(std::clamp(static_cast<int>(x), 0, image.width - 1),
                  std::clamp(static_cast<int>(y), 0, image.height - 1));
}

// `slant` is distance over planar depth.
TYNDALL_PLAIN float planar(const DepthMap& map, float stored, float slant) {
  if (!(stored > 0 && stored < 1e9F)) return INFINITY;
  if (map.kind == DepthKind::inverse) return 1 / stored;
  return map.kind == DepthKind::distance ? stored / slant : stored;
}

TYNDALL_PLAIN float ease(float x) { return x >= 1 ? 1 : x * x * (3 - 2 * x); }

TYNDALL_PLAIN float lattice_noise(Triple p) {
  const Triple whole{floorf(p.x), floorf(p.y), floorf(p.z)};
  const Triple blend{ease(p.x - whole.x), ease(p.y - whole.y), ease(p.z - whole.z)};
  float sum = 0;
  for (unsigned corner = 0; corner < 8; ++corner) {
    const auto hashed = [&](float axis, unsigned bit, unsigned prime) {
      return (static_cast<unsigned>(static_cast<int>(axis)) + (corner >> bit & 1U)) * prime;
    };
    const auto share = [&](float axis, unsigned bit) { return (corner >> bit & 1U) != 0 ? axis : 1 - axis; };
    const unsigned hash =
        (hashed(whole.x, 0, 0x2C9277B5U) ^ hashed(whole.y, 1, 0x5F356495U) ^ hashed(whole.z, 2, 0x6A5D39EBU)) *
        0x9E3779B1U;
    sum += static_cast<float>(hash) * 0x1p-32F * share(blend.x, 0) * share(blend.y, 1) * share(blend.z, 2);
  }
  return sum;
}

TYNDALL_PLAIN Triple cookie_color(const Lamp& lamp, float u, float v) {
  const ImageView& image = lamp.cookie;
  if (image.empty()) return {1, 1, 1};
  const float x = (1 + u) / 2 * static_cast<float>(image.width) - 0.5F;
  const float y = (1 - v) / 2 * static_cast<float>(image.height) - 0.5F;
  Triple sum;
  for (int k = 0; k < 4; ++k) {
    const float column = floorf(x) + static_cast<float>(k & 1);
    const float row = floorf(y) + static_cast<float>(k >> 1);
    const float* const at = texel(image, column, row);
    const Triple color{at[0], at[1], at[2]};
    const float grey =
        (image.channels > 3 ? at[3] : dot(color, {0.2126F, 0.7152F, 0.0722F})) * (1 - lamp.color_strength);
    sum = sum +
          (color * lamp.color_strength + Triple{grey, grey, grey}) * ((1 - fabsf(x - column)) * (1 - fabsf(y - row)));
  }
  return sum * lamp.strength + Triple{1, 1, 1} * (1 - lamp.strength);
}

TYNDALL_PLAIN Triple scattered(const Shot& shot, const Lamp& lamp, Triple point, Triple direction) {
  const Frustum& frustum = lamp.frustum;
  const Triple offset = point + frustum.position * -1;
  const float depth = dot(offset, frustum.forward);
  const float u = dot(offset, frustum.right) / (frustum.half_width * (lamp.sun ? 1 : depth));
  const float v = dot(offset, frustum.up) / (frustum.half_height * (lamp.sun ? 1 : depth));
  const float out = lamp.round ? sqrtf(u * u + v * v) : std::max(fabsf(u), fabsf(v));
  if (!(depth > 0 && out < 1)) return {};

  const float distance = sqrtf(dot(offset, offset));
  const ImageView& map = frustum.depths.image;
  const int reach = lamp.softness > 0 ? 1 : 0;
  const float spacing = lamp.softness * (2.F / 3);
  const float slant = lamp.sun ? 1 : distance / depth;
  float lit = 0;
  for (int j = -reach; j <= reach; ++j) {
    for (int i = -reach; i <= reach; ++i) {
      const float stored = *texel(map, (1 + u) / 2 * static_cast<float>(map.width) + static_cast<float>(i) * spacing,
                                  (1 - v) / 2 * static_cast<float>(map.height) + static_cast<float>(j) * spacing);
      lit += depth <= planar(frustum.depths, stored, slant) ? 1 : 0;
    }
  }
  if (lit == 0) return {};
  lit *= reach > 0 ? 1.F / 9 : 1;
  float light = lamp.round ? ease((1 - out) / lamp.edge_fade)
                           : ease((1 - fabsf(u)) / lamp.edge_fade) * ease((1 - fabsf(v)) / lamp.edge_fade);
  const float g = shot.anisotropy;
  const float q = 1 + g * g + 2 * g * dot(direction, lamp.sun ? frustum.forward : offset * (1 / distance));
  light *= lit * (1 - g * g) / (12.566371F * q * sqrtf(q));
  if (!lamp.sun) light *= expf(-shot.extinction * distance) / (distance * distance + lamp.core * lamp.core);
  return lamp.power * cookie_color(lamp, u, v) * light;
}

TYNDALL_PLAIN void march_pixel(const Shot& shot, int x, int y, const MutableImageView& light) {
  const Frustum& camera = shot.camera;
  const ImageView& depths = camera.depths.image;
  const Triple through =
      camera.forward +
      camera.right * (camera.half_width * (static_cast<float>(2 * x + 1) / static_cast<float>(depths.width) - 1)) +
      camera.up * (camera.half_height * (1 - static_cast<float>(2 * y + 1) / static_cast<float>(depths.height)));
  const float slant = sqrtf(dot(through, through));
  const Triple direction = through * (1 / slant);
  const float step =
      fmaxf(fminf(planar(camera.depths, *depths.at(x, y), slant) * slant, shot.far) - shot.near, 0) / kSteps;
  const float turns = 0.7548777F * static_cast<float>(x) + 0.5698403F * static_cast<float>(y);
  Triple sum;
  for (int i = 0; i < kSteps; ++i) {
    const float t = (static_cast<float>(i) + turns - floorf(turns)) * step;
    const Triple point = camera.position + direction * (shot.near + t);
    Triple here;
    for (int k = 0; k < shot.lamp_count; ++k) here = here + scattered(shot, shot.lamps[k], point, direction);
    if (dot(here, {1, 1, 1}) == 0) continue;
    const float noise = shot.noisy ? 2 * lattice_noise(point * 2) * (0.5F + lattice_noise(point * 20)) : 1;
    sum = sum + here * (noise * expf(-shot.extinction * t) * step);
  }
  light.at(x, y)[0] = sum.x;
  light.at(x, y)[1] = sum.y;
  light.at(x, y)[2] = sum.z;
}

}  // namespace tyndall::baseline
