// Silhouettes: where they are, and blending the light of their two sides.
//
// A pixel on one takes each side's light from a neighbour that shows that side, so edges cost no rays.
#if defined(TYNDALL_PASSES_EDGES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TYNDALL_PASSES_EDGES_INL_H
#undef TYNDALL_PASSES_EDGES_INL_H
#else
#define TYNDALL_PASSES_EDGES_INL_H
#endif

#include "passes/pixels-inl.h"

TYNDALL_KERNELS_BEGIN

// A neighbour is up to kReach pixels away, and is known by 8 (dy + kReach) + dx + kReach.
inline constexpr int kReach = EdgeMaps::kReach;
inline constexpr int kItself = 9 * kReach;

struct EdgeBlend {
  Mask blended;
  Float coverage;  // of the nearer surface
  Int near, far;   // the neighbours that show each
};

TYNDALL_FN Float pack_blend(const EdgeBlend& blend) {
  const Int coverage = to_int(blend.coverage * 65535.F + 0.5F);
  return from_bits(select(blend.blended, (coverage << 12) + (blend.near << 6) + blend.far, Int(65 * kItself)));
}

TYNDALL_FN Float load_edge_map(const EdgeMaps& maps, const float* map, const Run& run) {
  return load_strided(map + maps.place(run.x, run.y), 1, run.count);
}

TYNDALL_FN void store_edge_map(const EdgeMaps& maps, float* map, const Run& run, Float value) {
  store_strided(map + maps.place(run.x, run.y), 1, run.count, value);
}

TYNDALL_FN EdgeBlend load_blend(const EdgeMaps& maps, const Run& run) {
  const Int bits = maps.blends == nullptr ? Int(65 * kItself) : to_bits(load_edge_map(maps, maps.blends, run));
  return {Int(0) < ((bits & 4095) ^ (65 * kItself)), to_float(bits >> 12) * (1.F / 65535), (bits >> 6) & 63, bits & 63};
}

TYNDALL_FN void run_pass(const CountFalls& pass, const Run& run) {
  if (run.y % 2 != 0) return;
  const Float left = load_depths(pass.depth, {run.x - 1, run.y, run.count});
  const Float right = load_depths(pass.depth, {run.x + 1, run.y, run.count});
  const Mask between = run.active() & (max(left, right) >= kSkyDepth) & (min(left, right) < kSkyDepth);
  if (!any(between)) return;
  const Float own = load_depths(pass.depth, run);
  add_to(pass.counts, count(between & (own < kSkyDepth)));
  add_to(pass.counts + 1, count(between & (own < 0.9F * min(left, right))));
}

// A step in depth is a jump if it is large, and unlike a step beside it. That leaves out a floor near the horizon.
TYNDALL_FN void run_pass(const MarkEdges& pass, const Run& run) {
  const auto nearness = [&](int dx, int dy) TYNDALL_LAMBDA {
    return 1.F / min(load_depths(pass.depth, {run.x + dx, run.y + dy, run.count}), pass.scale.far);
  };
  const Float own = nearness(0, 0);
  Mask jumps = own < 0.F;
  TYNDALL_ROLLED
  for (int across = 0; across < 2; ++across) {
    const Float line[2] = {nearness(-across, across - 1), nearness(across, 1 - across)};
    const auto is_inside = [&](int offset) TYNDALL_LAMBDA {
      const Int place = across == 1 ? lane_index() + (run.x + offset) : Int(run.y + offset);
      return (Int(-1) < place) & (place < (across == 1 ? pass.maps.width : pass.maps.height));
    };
    for (int side = 0; side < 2; ++side) {
      const Float step = line[side] - own;
      const Mask large = abs(step) > 0.04F * max(own, line[side]);
      if (!any(large)) continue;
      const int away = 4 * side - 2;
      const Float beyond = nearness(away * across, away * (1 - across)) - line[side];
      const Float ahead = where(is_inside(away), abs(beyond - step));
      const Float behind = where(is_inside(-away / 2), abs(own - line[1 - side] - step));
      jumps = jumps | (large & (max(ahead, behind) > 0.6F * abs(step)));
    }
  }
  const Float depth = gathering(pass.scale, 1.F / own);
  store_edge_map(pass.maps, pass.maps.depths, run, select(jumps, -depth, depth));
}

TYNDALL_FN void run_pass(const BlendEdges& pass, const Run& run) {
  const EdgeBlend blend = load_blend(pass.maps, run);
  if (!any(blend.blended)) return add_colors(pass.to, run, load_colors(pass.from, run));
  const auto light_of = [&](Int neighbour) TYNDALL_LAMBDA {
    const Int pixel = ((neighbour >> 3) - kReach) * pass.maps.width + (neighbour & 7) - kReach + to_int(run.columns());
    return gather4(pass.from.at(0, run.y), pixel * 3);
  };
  const Float4 near = light_of(blend.near);
  Float4 light = light_of(blend.far);
  for (int c = 0; c < 3; ++c) light.v[c] = (1.F - blend.coverage) * light.v[c] + blend.coverage * near.v[c];
  add_colors(pass.to, run, light);
}

TYNDALL_KERNELS_END

#endif
