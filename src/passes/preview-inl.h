// Down to a preview's tiles and back up. Lanes are tiles.
//
// Keeping both the nearest and the farthest depth of a tile keeps a pole one pixel wide, and the sky beside it.
#if defined(TYNDALL_PASSES_PREVIEW_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TYNDALL_PASSES_PREVIEW_INL_H
#undef TYNDALL_PASSES_PREVIEW_INL_H
#else
#define TYNDALL_PASSES_PREVIEW_INL_H
#endif

#include "optics/ray-inl.h"
#include "passes/pixels-inl.h"

TYNDALL_KERNELS_BEGIN

// Four neighbouring depths for each tile of a run that starts at a pixel.
TYNDALL_FN Float4 load_tile_row(const DepthImage& source, const Run& run) {
  float line[kPreviewTile * kLanes];
  for (int i = 0; i < kPreviewTile * kLanes; i += kLanes) {
    const int left = kPreviewTile * run.count - i;
    store(line + i, left > 0 ? load_depths(source, {run.x + i, run.y, left < kLanes ? left : kLanes}) : 1.F);
  }
  return gather4(line, lane_index() << 2);
}

// A tile of nearly one depth has only its far ray, and 0 for its near depth.
TYNDALL_FN void run_pass(const CoarsenDepth& pass, const Run& run) {
  Float nearest = kSkyDepth;
  Float farthest = 0.F;
  for (int y = 0; y < kPreviewTile; ++y) {
    const Float4 depths = load_tile_row(pass.depth, {kPreviewTile * run.x, kPreviewTile * run.y + y, run.count});
    for (const Float& depth : depths.v) {
      nearest = min(nearest, depth);
      farthest = max(farthest, depth);
    }
  }
  nearest = min(nearest, pass.far);
  farthest = min(farthest, pass.far);
  const Mask level = farthest < 1.06F * nearest;
  store_pairs(pass.coarse.at(2 * run.x, run.y), run.count, where(!level, nearest),
              select(level, 0.5F * (nearest + farthest), farthest));
}

// Each pixel counts toward the ray whose depth is nearer to its own.
TYNDALL_FN void run_pass(const CoarsenLight& pass, const Run& run) {
  const Float4 rays = gather4(pass.coarse_depth.at(0, run.y), to_int(run.columns()) << 1);
  for (int side = 0; side < 2; ++side) {
    Float4 sum{{0.F, 0.F, 0.F, 1e-20F}};
    for (int k = 0; k < kPreviewTile * kPreviewTile; ++k) {
      const int y = kPreviewTile * run.y + k / kPreviewTile;
      const Int x = to_int(run.columns()) * kPreviewTile + k % kPreviewTile;
      const Float depth = min(gather(pass.depths.at(0, y), x), pass.far);
      const Float in_front = where((rays.v[0] > 0.F) & (2.F * depth < rays.v[0] + rays.v[1]), 1.F);
      const Float share = where(depth > 0.F, side == 0 ? in_front : 1.F - in_front);
      const Float4 light = gather4(pass.fine.at(0, y), x * 3);
      for (int c = 0; c < 3; ++c) sum.v[c] += share * light.v[c];
      sum.v[3] += share;
    }
    for (int c = 0; c < 3; ++c) {
      const Float before = load_strided(pass.before.at(2 * run.x + side, run.y) + c, 6, run.count);
      store_strided(pass.coarse_light.at(2 * run.x + side, run.y) + c, 6, run.count, before + sum.v[c] / sum.v[3]);
    }
  }
}

// Light goes by distance, which across a tile differs a little from planar depth.
TYNDALL_FN Float gathering_at(const RefineLight& pass, Float depth, Float x, Float y) {
  return gathering(pass.scale, depth * view_ray(pass.view, x, y).length);
}

struct CoarseTile {
  Float near, far, per_range;   // as gathering()
  Spectrum<3> far_light, fall;  // the fall is from there to the near ray's
};

TYNDALL_FN Int tile_columns(const RefineLight& pass, const Run& run) {
  return min(max(lane_index() + run.x, Int(0)), Int(pass.coarse_depth.width / 2 - 1));
}

// Returns its sum.
TYNDALL_FN Float load_tile_light(const RefineLight& pass, const Run& run, CoarseTile& tile) {
  const int row = held_to(run.y, pass.coarse_depth.height);
  const Float4 near = gather4(pass.coarse_light.at(0, row), tile_columns(pass, run) * 6);
  const Float4 far = gather4(pass.coarse_light.at(1, row), tile_columns(pass, run) * 6);
  Float sum = 0.F;
  for (int c = 0; c < 3; ++c) {
    tile.far_light[c] = far.v[c];
    tile.fall[c] = near.v[c] - far.v[c];
    sum += near.v[c] + far.v[c];
  }
  return sum;
}

TYNDALL_FN void load_tile_depths(const RefineLight& pass, const Run& run, CoarseTile& tile) {
  const int row = held_to(run.y, pass.coarse_depth.height);
  const Float4 depths = gather4(pass.coarse_depth.at(0, row), tile_columns(pass, run) << 1);
  const Mask level = depths.v[0] <= 0.F;
  const Float x = (to_float(tile_columns(pass, run)) + 0.5F) * kPreviewTile - 0.5F;
  const Float y = (static_cast<float>(row) + 0.5F) * kPreviewTile - 0.5F;
  tile.near = tile.far = gathering_at(pass, depths.v[1], x, y);
  tile.per_range = 0.F;
  if (all(level)) return;
  tile.near = select(level, tile.far, gathering_at(pass, depths.v[0], x - 0.5F * kPreviewTile, y));
  tile.per_range = where(!level, 1.F / max(tile.far - tile.near, 1e-20F));
}

// Each tile offers its light at the pixel's depth, and counts for less the farther that is from both of its own.
TYNDALL_FN Spectrum<3> blend_tiles(const CoarseTile (&tiles)[4], Float depth, float across, float down) {
  Spectrum<3> light = grey<3>(0.F);
  Float weights = 0.F;
  const Float inverse = 1.F / max(depth, 1e-20F);
  for (int k = 0; k < 4; ++k) {
    const CoarseTile& tile = tiles[k];
    const Float mismatch = min(min(abs(depth - tile.near), abs(depth - tile.far)) * inverse * 12.F, 1e4F);
    const Float weight =
        (k % 2 == 0 ? 1 - across : across) * (k < 2 ? 1 - down : down) / (1.F + square(square(mismatch)));
    const Float nearer = clamp((tile.far - depth) * tile.per_range, 0.F, 1.01F);
    for (int c = 0; c < 3; ++c) light[c] += weight * max(tile.far_light[c] + nearer * tile.fall[c], 0.F);
    weights += weight;
  }
  return light * (1.F / weights);
}

TYNDALL_FN void run_pass(const RefineLight& pass, const Run& run) {
  CoarseTile tiles[4];
  Float lit = 0.F;
  const auto tile_run = [&](int k) { return Run{run.x - 1 + k % 2, run.y - 1 + k / 2, run.count}; };
  for (int k = 0; k < 4; ++k) lit += load_tile_light(pass, tile_run(k), tiles[k]);
  if (!any(lit > 0.F)) return;
  for (int k = 0; k < 4; ++k) load_tile_depths(pass, tile_run(k), tiles[k]);

  // Where the four tiles are all of one depth, so are the pixels between them.
  Mask level = lit >= 0.F;
  for (const CoarseTile& tile : tiles)
    level = level & (tile.per_range <= 0.F) & (abs(tile.far - tiles[0].far) < 0.05F * tile.far);
  const int left = kPreviewTile * run.x - kPreviewTile / 2;
  const auto way_across = [](int i) { return (static_cast<float>(i) + 0.5F) / kPreviewTile; };
  for (int j = 0; j < kPreviewTile; ++j) {
    const Run row{left, kPreviewTile * run.y - kPreviewTile / 2 + j, run.count};
    Float4 channels[3];
    for (int c = 0; c < 3; ++c) {
      const Float first = lerp(tiles[0].far_light[c], tiles[2].far_light[c], way_across(j));
      const Float last = lerp(tiles[1].far_light[c], tiles[3].far_light[c], way_across(j));
      for (int i = 0; i < kPreviewTile; ++i) channels[c].v[i] = lerp(first, last, way_across(i));
    }
    if (!all(level)) {
      const Float4 depths = load_tile_row(pass.depth, row);
      const Float x = to_float(lane_index() * kPreviewTile + left);
      const Float first = view_ray(pass.view, x, row.row()).length;
      const Float last = view_ray(pass.view, x + (kPreviewTile - 1.F), row.row()).length;
      for (int i = 0; i < kPreviewTile; ++i) {
        const Spectrum<3> light = blend_tiles(
            tiles, gathering(pass.scale, depths.v[i] * lerp(first, last, static_cast<float>(i) / (kPreviewTile - 1))),
            way_across(i), way_across(j));
        for (int c = 0; c < 3; ++c) channels[c].v[i] = select(level, channels[c].v[i], light[c]);
      }
    }
    add_tile_row(pass.target, pass.region, row, channels);
  }
}

TYNDALL_KERNELS_END

#endif
