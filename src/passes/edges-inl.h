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

// A neighbour is up to kReach pixels away, and is known by a code of eight bits.
inline constexpr int kReach = EdgeMaps::kReach;
inline constexpr int kItself = 17 * kReach;

TYNDALL_FN int neighbour_at(int dx, int dy) { return kItself + 16 * dy + dx; }

template <class Code>
TYNDALL_FN Code dx_of(Code neighbour) {
  return (neighbour & 15) - kReach;
}

template <class Code>
TYNDALL_FN Code dy_of(Code neighbour) {
  return (neighbour >> 4) - kReach;
}

// The square of the distance to a neighbour.
TYNDALL_FN Int apart(Int neighbour) {
  return dx_of(neighbour) * dx_of(neighbour) + dy_of(neighbour) * dy_of(neighbour);
}

// Of the neighbours offered, the one with the most merit.
struct Choice {
  Float merit;
  Int neighbour;

  TYNDALL_FN Mask offer(Float its_merit, int dx, int dy) {
    const Mask better = its_merit > merit;
    merit = select(better, its_merit, merit);
    neighbour = select(better, Int(neighbour_at(dx, dy)), neighbour);
    return better;
  }
};

struct EdgeBlend {
  Mask blended;
  Float coverage;  // of the nearer surface
  Int near, far;   // the neighbours that show each
};

inline constexpr int kUnblended = 257 * kItself;

TYNDALL_FN Float pack_blend(const EdgeBlend& blend) {
  const Int coverage = to_int(saturate(blend.coverage) * 16383.F + 0.5F);
  return from_bits(select(blend.blended, (coverage << 16) + (blend.near << 8) + blend.far, Int(kUnblended)));
}

TYNDALL_FN Float load_edge_map(const EdgeMaps& maps, const float* map, const Run& run, int dx = 0, int dy = 0) {
  return load_strided(map + maps.place(run.x + dx, run.y + dy), 1, run.count);
}

TYNDALL_FN Float gather_edge_map(const EdgeMaps& maps, const float* map, const Run& run, Int neighbour) {
  return gather(map + maps.place(0, run.y),
                dy_of(neighbour) * maps.stride() + dx_of(neighbour) + to_int(run.columns()));
}

TYNDALL_FN void store_edge_map(const EdgeMaps& maps, float* map, const Run& run, Float value) {
  store_strided(map + maps.place(run.x, run.y), 1, run.count, value);
}

TYNDALL_FN Mask is_in_frame(const EdgeMaps& maps, const Run& run, int dx, int dy) {
  const Int x = lane_index() + (run.x + dx);
  return (Int(-1) < x) & (x < (run.y + dy >= 0 && run.y + dy < maps.height ? maps.width : 0));
}

// For bits other than the sign.
TYNDALL_FN Mask has_bits(Int bits) { return Int(0) < bits; }

TYNDALL_FN EdgeBlend load_blend(const EdgeMaps& maps, const Run& run) {
  const Int bits = maps.blends == nullptr ? Int(kUnblended) : to_bits(load_edge_map(maps, maps.blends, run));
  return {has_bits((bits & 65535) ^ kUnblended), to_float(bits >> 16) * (1.F / 16383), (bits >> 8) & 255, bits & 255};
}

TYNDALL_FN Float held_depth(const MarkEdges& pass, const Run& run) {
  return min(load_depths(pass.depth, run), pass.scale.far);
}

// A step in depth is a jump if it is large, and unlike a step beside it. That leaves out a floor near the horizon. Nor
// is a small step just before a far greater one: there a round surface turns away.
TYNDALL_FN Mask is_jump(const MarkEdges& pass, const Run& run, int axis, Float own, Float next) {
  const Float farther = max(own, next);
  const Mask large = abs(next - own) > 0.04F * farther;
  if (!any(large)) return large;
  const Float before = held_depth(pass, run.moved(-axis, axis - 1));
  const Float after = held_depth(pass, run.moved(2 * axis, 2 - 2 * axis));
  const Float step = 1.F / next - 1.F / own;
  const Float ahead = where(is_in_frame(pass.maps, run, 2 * axis, 2 - 2 * axis), 1.F / after - 1.F / next - step);
  const Float behind = where(is_in_frame(pass.maps, run, -axis, axis - 1), 1.F / own - 1.F / before - step);
  const Float beyond = select(own < next, after, before);
  const Mask turns_away = abs(next - own) * beyond < 0.15F * (beyond - farther) * farther;
  return large & (max(abs(ahead), abs(behind)) > 0.6F * abs(step)) & !turns_away;
}

// A pixel records the jump below it in its low two bytes, and that to its right in the high two. Of each two, the first
// is for a jump away from the eye.
TYNDALL_FN void run_pass(const MarkEdges& pass, const Run& run) {
  const Float own = held_depth(pass, run);
  Int jumps = 0;
  for (int axis = 0; axis < 2; ++axis) {
    const Float next = held_depth(pass, run.moved(axis, 1 - axis));
    jumps = jumps +
            (select(is_jump(pass, run, axis, own, next), select(own < next, Int(1), Int(256)), Int(0)) << 16 * axis);
  }
  store_edge_map(pass.maps, pass.maps.depths, run, gathering(pass.scale, own));
  store_edge_map(pass.maps, pass.maps.blends, run, from_bits(jumps));
}

// Fills each byte with the jumps of the eight pixels in line, so that one load shows a cross-section of an outline.
// Bits 3 and 4 are the pixel's own two sides.
TYNDALL_FN void run_pass(const PackJumps& pass, const Run& run) {
  const EdgeMaps& maps = pass.maps;
  Int column = 0;
  Int row = 0;
  for (int k = EdgeMaps::kSpan - 1; k >= -EdgeMaps::kSpan; --k) {
    column = (column << 1) + to_bits(load_edge_map(maps, maps.blends, run, 0, k));
    row = (row << 1) + to_bits(load_edge_map(maps, maps.blends, run, k, 0));
  }
  store_edge_map(maps, maps.jumps, run,
                 where(is_in_frame(maps, run, 0, 0), from_bits((column & 65535) + (row & -65536))));
}

TYNDALL_FN void run_pass(const KeepSampled& pass, const Run& run) {
  for (int i = run.x; i < run.x + run.count; ++i) {
    const float* const sample = pass.samples + 4 * i;
    if (i > 0 && sample[-4] == sample[0] && sample[-3] == sample[1]) continue;
    store_edge_map(pass.maps, pass.maps.blends, {static_cast<int>(sample[0]), static_cast<int>(sample[1]), 1},
                   from_bits(Int(kUnblended)));
  }
}

TYNDALL_FN void run_pass(const BlendEdges& pass, const Run& run) {
  const EdgeBlend blend = load_blend(pass.maps, run);
  if (!any(blend.blended)) return add_colors(pass.to, run, load_colors(pass.from, run));
  const auto light_of = [&](Int neighbour) TYNDALL_LAMBDA {
    const Int pixel = dy_of(neighbour) * pass.maps.width + dx_of(neighbour) + to_int(run.columns());
    return gather4(pass.from.at(0, run.y), pixel * 3);
  };
  const Float4 near = light_of(blend.near);
  Float4 light = light_of(blend.far);
  for (int c = 0; c < 3; ++c) light.v[c] = (1.F - blend.coverage) * light.v[c] + blend.coverage * near.v[c];
  add_colors(pass.to, run, light);
}

TYNDALL_KERNELS_END

#endif
