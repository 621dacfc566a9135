// Light from a quarter of the rays, where that is enough. Lanes are tiles.
#if defined(TYNDALL_PASSES_LATTICE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TYNDALL_PASSES_LATTICE_INL_H
#undef TYNDALL_PASSES_LATTICE_INL_H
#else
#define TYNDALL_PASSES_LATTICE_INL_H
#endif

#include "methods/epipolar/rings-inl.h"
#include "passes/pixels-inl.h"

TYNDALL_KERNELS_BEGIN

// Toward the axis features shrink to a point. Where the light's detail is well under a pixel a lattice would be wasted.
// A thin beam could pass between its points unseen: then the detail is that fine, or the tile's middle ray misses.
TYNDALL_FN Mask may_be_smooth(const Beam& beam, const Ray& ray, Float depth) {
  constexpr float kPixelsFromAxis = 32;
  constexpr float kFinestPixels = 0.55F;
  const Span span = lit_span(beam, ray, depth);
  const Float last = light_ray_through(beam, ray, span.end);
  const Float reach = beam.sun ? last : ray_at(min(last, 1.F)).sine;
  const Float finest = kFinestPixels * beam.view.pixel_angle * beam.detail.texels_per_unit * reach;
  const Mask thick = beam.clip_far - beam.clip_near > kPixelsFromAxis * beam.view.pixel_angle * span.end;
  return (ray.sine > kPixelsFromAxis * beam.view.pixel_angle) & (span.start < span.end) & thick &
         (beam.detail.slice_spacing * ray.sine > finest);
}

TYNDALL_FN void run_pass(const ChooseRays& pass, const Run& run) {
  const View& view = pass.beam.view;
  const int tile = run.y * pass.rays.grid.columns + run.x;
  const Ray ray = tile_ray(view, lane_index() + run.x, run.y);
  const Vector3 diagonal = to_lanes(view.per_x) + to_lanes(view.per_y);
  const float radius = 0.5F * kTileSide * first_lane(sqrt(dot(diagonal, diagonal)));
  const Float deepest = load_strided(pass.rays.deepest + tile, 1, run.count);
  const Mask reached = may_be_lit(pass.beam, ray, radius, deepest);
  Float choice = where(reached, kAllRays);
  if (pass.lattice.points != nullptr && any(reached)) {
    const Mask flat = load_strided(pass.rays.flat + tile, 1, run.count) > 0.F;
    choice = select(reached & flat & may_be_smooth(pass.beam, ray, deepest), kLatticeRays, choice);
    float* const points = pass.lattice.points + std::ptrdiff_t{kTilePixels} * tile;
    for (int i = 0; i < kTilePixels * run.count; i += kLanes) store(points + i, Float(0.F));
  }
  store_strided(pass.lattice.choices + tile, 1, run.count, choice);
}

// A tile's own four points, and the five to its right and below.
struct LatticeBlock {
  Float4 points[3][3];
};

TYNDALL_FN LatticeBlock load_block(const FillTiles& pass, int tile, Mask wanted) {
  LatticeBlock block;
  for (int y = 0; y < 3; ++y) {
    for (int x = 0; x < 3; ++x) {
      const int owner = tile + y / 2 * pass.grid.columns + x / 2;
      const Mask shaded = wanted & (load(pass.lattice.choices + owner) > kNoRays);
      const Float4 point = gather4(
          pass.lattice.points + std::ptrdiff_t{kTilePixels} * owner + 8 * (y % 2) + 4 * (x % 2), lane_index() << 4);
      for (int c = 0; c < 4; ++c) block.points[y][x].v[c] = where(shaded, point.v[c]);
    }
  }
  return block;
}

// A blend errs by an eighth of the second difference. A jump through the middle point has none, so the slope counts
// too. A shaft that is thin enough to pass between the points shows in their slices' doubt.
TYNDALL_FN Mask is_resolved(const LatticeBlock& block, float mean_light) {
  constexpr float kTolerated = 0.01F;
  Float error = 0.F;
  Float scale = mean_light + 1e-30F;
  for (int c = 0; c < 3; ++c) {
    Float most = 0.F;
    const auto judge = [&](const Float4& first, const Float4& middle, const Float4& last) TYNDALL_LAMBDA {
      most = max(most, abs(first.v[c] - 2.F * middle.v[c] + last.v[c]) + 0.1F * abs(last.v[c] - first.v[c]));
    };
    for (int i = 0; i < 3; ++i) {
      judge(block.points[i][0], block.points[i][1], block.points[i][2]);
      judge(block.points[0][i], block.points[1][i], block.points[2][i]);
    }
    error += most * (1.F / 8);
    scale += block.points[1][1].v[c];
  }
  Float doubt = 0.F;
  for (const auto& row : block.points) {
    for (const Float4& point : row) doubt = max(doubt, point.v[3]);
  }
  return (error <= kTolerated * scale) & (doubt <= kTolerated * kTolerated);
}

TYNDALL_FN void run_pass(const FillTiles& pass, const Run& run) {
  const int tile = run.y * pass.grid.columns + run.x;
  const Mask sparse = run.active() & (abs(load(pass.lattice.choices + tile) - kLatticeRays) < 0.5F);
  float* const second = pass.lattice.second_choices + tile;
  if (!any(sparse)) return store_strided(second, 1, run.count, kNoRays);

  const LatticeBlock block = load_block(pass, tile, sparse);
  const Mask resolved = is_resolved(block, *pass.mean_light * 3 / static_cast<float>(pass.channels));
  store_strided(second, 1, run.count, where(sparse & !resolved, kAllRays));
  for (int y = 0; y < kTileSide; ++y) {
    Float4 channels[3];
    for (int c = 0; c < 3; ++c) {
      const Float half_power = where(resolved, 0.5F * channel_of(pass.power, c));
      Float row[3];
      for (int x = 0; x < 3; ++x)
        row[x] = (block.points[y / 2][x].v[c] + block.points[(y + 1) / 2][x].v[c]) * half_power;
      channels[c] = {{row[0], 0.5F * (row[0] + row[1]), row[1], 0.5F * (row[1] + row[2])}};
    }
    add_tile_row(pass.target, pass.region, {kTileSide * run.x, kTileSide * run.y + y, run.count}, channels);
  }
}

TYNDALL_KERNELS_END

#endif
