// A glow around bright light, as a sum of ever coarser copies of it.
#if defined(TYNDALL_METHODS_BILLBOARD_BLOOM_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TYNDALL_METHODS_BILLBOARD_BLOOM_INL_H
#undef TYNDALL_METHODS_BILLBOARD_BLOOM_INL_H
#else
#define TYNDALL_METHODS_BILLBOARD_BLOOM_INL_H
#endif

#include "methods/billboard/passes.h"
#include "passes/pixels-inl.h"

TYNDALL_KERNELS_BEGIN

// Adds a share of the pixels in some columns of a row. Those outside the image repeat its edge.
TYNDALL_FN void add_taps(const ImageView& image, Int x, int y, Float share, Float4& sum) {
  const Float4 color = gather4(image.at(0, held_to(y, image.height)), min(max(x, Int(0)), Int(image.width - 1)) * 3);
  for (int c = 0; c < 3; ++c) sum.v[c] += share * color.v[c];
}

// The filter is 1, 3, 3, 1 each way. A box would make a sparkle's glow jump as it moves.
TYNDALL_FN void run_pass(const Halve& pass, const Run& run) {
  const auto share = [](int i) TYNDALL_LAMBDA { return i % 3 == 0 ? 0.125F : 0.375F; };
  const Int left = (to_int(run.columns()) << 1) - 1;
  Float4 sum{{0.F, 0.F, 0.F, 0.F}};
  for (int j = 0; j < 4; ++j) {
    for (int i = 0; i < 4; ++i) add_taps(pass.from, left + i, 2 * run.y - 1 + j, share(i) * share(j), sum);
  }
  store_colors(pass.to, run, sum);
}

TYNDALL_FN void run_pass(const AddDoubled& pass, const Run& run) {
  const Int x = to_int(run.columns());
  Float4 sum{{0.F, 0.F, 0.F, 0.F}};
  // The coarse pixel that holds this one, and the next on the side that it lies toward.
  for (int j = 0; j < 2; ++j) {
    for (int i = 0; i < 2; ++i) {
      add_taps(pass.from, (x >> 1) + (((x & 1) << 1) - 1) * i, run.y / 2 + (run.y % 2 * 2 - 1) * j,
               pass.gain * static_cast<float>((3 - 2 * i) * (3 - 2 * j)) / 16, sum);
    }
  }
  add_colors(pass.to, run, sum);
}

TYNDALL_KERNELS_END

#endif
