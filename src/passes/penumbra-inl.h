// Builds the pyramid that optics/penumbra-inl.h reads. Each texel filters four by four below it, by 1 3 3 1.
#if defined(TYNDALL_PASSES_PENUMBRA_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TYNDALL_PASSES_PENUMBRA_INL_H
#undef TYNDALL_PASSES_PENUMBRA_INL_H
#else
#define TYNDALL_PASSES_PENUMBRA_INL_H
#endif

#include "optics/penumbra-inl.h"
#include "passes/pixels-inl.h"

TYNDALL_KERNELS_BEGIN

TYNDALL_FN float tent(int i) { return i == 0 || i == 3 ? 0.125F : 0.375F; }

TYNDALL_FN Depths filter_shadow_map(const ShadowMap& map, const Run& run) {
  Float4 rows[4];
  for (int j = 0; j < 4; ++j) {
    rows[j] = gather4(map.texels + (2 * run.y - 1 + j + map.border) * map.stride + map.border - 1, to_int(run.columns())
                                                                                                       << 1);
  }
  return two_layers([&](auto tap) TYNDALL_LAMBDA {
    for (int k = 0; k < 16; ++k) tap(tent(k % 4) * tent(k / 4), max(rows[k / 4].v[k % 4], map.penumbra.deepest));
  });
}

TYNDALL_FN Depths filter_level(const ShadowMap& map, int level, const Run& run) {
  Float4 texels[16];
  for (int k = 0; k < 16; ++k)
    texels[k] = level_texel(map, level, (to_int(run.columns()) << 1) + (k % 4 - 1), 2 * run.y + k / 4 - 1);
  return two_layers([&](auto tap) TYNDALL_LAMBDA {
    for (int k = 0; k < 16; ++k) {
      const float share = tent(k % 4) * tent(k / 4);
      tap(share * texels[k].v[0], texels[k].v[1]);
      tap(share * (1.F - texels[k].v[0]), texels[k].v[2]);
    }
  });
}

TYNDALL_FN void run_pass(const FilterPenumbra& pass, const Run& run) {
  const ShadowMap& map = pass.map;
  const Depths depths = pass.level == 1 ? filter_shadow_map(map, run) : filter_level(map, pass.level - 1, run);
  const int index = map.penumbra.level_start[pass.level] + run.y * Penumbra::level_size(map.width, pass.level) + run.x;
  store_records(pass.layers + 4 * index, run.count, {{depths.near_share, depths.near, depths.far, 0.F}});
}

TYNDALL_KERNELS_END

#endif
