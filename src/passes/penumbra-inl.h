// Builds the pyramids that optics/penumbra-inl.h reads. Each texel filters four by four below it, by 1 3 3 1.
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

// Divides blockers about their mean. for_each(tap) calls tap(share, nearness) for each.
template <class ForEach>
TYNDALL_FN Float4 two_layers(ForEach for_each) {
  Float mean = 0.F;
  for_each([&](Float share, Float nearness) TYNDALL_LAMBDA { mean += share * nearness; });
  Float near_share = 0.F;
  Float near = 0.F;
  Float far = 0.F;
  for_each([&](Float share, Float nearness) TYNDALL_LAMBDA {
    const Float part = where(nearness > mean, share);
    near_share += part;
    near += part * (nearness - mean);
    far += (share - part) * (nearness - mean);
  });
  return {{near_share, mean + near / max(near_share, 1e-4F), mean + far / max(1.F - near_share, 1e-4F), 0.F}};
}

// The widest penumbra that a silhouette casts on what is behind it, in texels.
TYNDALL_FN Float widest_penumbra(const FilterPenumbra& pass, Float front, Float back) {
  return penumbra_radius(pass.map.penumbra, pass.sun, front, back);
}

TYNDALL_FN Float4 first_layers(const FilterPenumbra& pass, const Run& run) {
  const ShadowMap& map = pass.map;
  Float4 rows[4];
  for (int j = 0; j < 4; ++j) {
    rows[j] = gather4(map.texels + (2 * run.y - 1 + j + map.border) * map.stride + map.border - 1, to_int(run.columns())
                                                                                                       << 1);
    for (Float& nearness : rows[j].v) nearness = max(nearness, map.penumbra.deepest);
  }
  Float4 texel = two_layers([&](auto tap) TYNDALL_LAMBDA {
    for (int j = 0; j < 4; ++j) {
      for (int i = 0; i < 4; ++i) tap(tent(i) * tent(j), rows[j].v[i]);
    }
  });
  // A slope's differences are alike, however steep it is. A silhouette's has one far greater than another.
  const auto jump = [](Float a, Float b, Float c, Float d) TYNDALL_LAMBDA {
    return max(max(abs(b - a), abs(c - b)), abs(d - c)) - 3.F * min(min(abs(b - a), abs(c - b)), abs(d - c));
  };
  Float greatest = 0.F;
  for (int k = 1; k < 3; ++k) {
    greatest = max(greatest, jump(rows[k].v[0], rows[k].v[1], rows[k].v[2], rows[k].v[3]));
    greatest = max(greatest, jump(rows[0].v[k], rows[1].v[k], rows[2].v[k], rows[3].v[k]));
  }
  // The wider a penumbra, the more it must prevail over the small ones within it.
  const Float radius = widest_penumbra(pass, texel.v[1], texel.v[2]);
  const Float texel_nearness = (pass.sun ? Float(1.F) : texel.v[1]) * (1 / pass.texels_per_unit);
  texel.v[3] = where(greatest > 4.F * texel_nearness, radius * radius * radius);
  return texel;
}

TYNDALL_FN void filter_upward(const FilterPenumbra& pass, const Run& run, int index) {
  const ShadowMap& map = pass.map;
  const Level below = level_of(map, pass.level - 1);
  const auto texel_below = [&](const float* pyramid, int k) TYNDALL_LAMBDA {
    return level_texel(pyramid, below, 2.F * run.columns() + static_cast<float>(k % 4 - 1),
                       2.F * run.row() + static_cast<float>((k >> 2) - 1));
  };
  Float4 texels[16];
  Float4 edge{{0.F, 0.F, 0.F, 0.F}};
  for (int k = 0; k < 16; ++k) {
    const Float4 texel = texels[k] = texel_below(pass.layers, k);
    const Float4 sums = pass.level > Penumbra::kEdgeLevel
                            ? texel_below(pass.edges, k)
                            : Float4{{texel.v[3], texel.v[3] * texel.v[1], texel.v[3] * texel.v[2], 0.F}};
    for (int i = 0; i < 3; ++i) edge.v[i] += tent(k % 4) * tent(k / 4) * sums.v[i];
  }
  store_records(pass.layers + index, run.count, two_layers([&](auto tap) TYNDALL_LAMBDA {
                  for (int k = 0; k < 16; ++k) {
                    const float share = tent(k % 4) * tent(k / 4);
                    tap(share * texels[k].v[0], texels[k].v[1]);
                    tap(share * (1.F - texels[k].v[0]), texels[k].v[2]);
                  }
                }));

  // Silhouettes fade from the levels that are coarser than their penumbrae.
  const Float inverse = 1.F / max(edge.v[0], 1e-25F);
  const Float reach =
      widest_penumbra(pass, edge.v[1] * inverse, edge.v[2] * inverse) * (1.F / static_cast<float>(1 << pass.level));
  const Float kept = where(edge.v[0] > 1e-20F, square(square(min(reach, 1.F))));
  for (Float& sum : edge.v) sum *= kept;
  store_records(pass.edges + index, run.count, edge);
}

TYNDALL_FN void run_pass(const FilterPenumbra& pass, const Run& run) {
  const ShadowMap& map = pass.map;
  const int width = (map.width + (1 << pass.level) - 1) >> pass.level;
  const int index =
      4 * (static_cast<int>(map.penumbra.level_row[pass.level]) * map.penumbra.stride + run.y * width + run.x);
  if (pass.level == 1) return store_records(pass.layers + index, run.count, first_layers(pass, run));
  if (!pass.downward) return filter_upward(pass, run, index);

  const auto size = static_cast<float>(1 << pass.level);
  Float4 edge = level_texel(pass.edges, level_of(map, pass.level), run.columns(), run.row());
  for_each_bilinear_tap(pass.edges, level_of(map, pass.level + 1), (run.columns() + 0.5F) * size,
                        (run.row() + 0.5F) * size, [&](Float share, const Float4& above) TYNDALL_LAMBDA {
                          for (int i = 0; i < 3; ++i) edge.v[i] += share * above.v[i];
                        });
  store_records(pass.edges + index, run.count, edge);
}

TYNDALL_KERNELS_END

#endif
