// The colours of a silhouette's two sides, as the pixels around show them.
#if defined(TYNDALL_PASSES_SIDES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TYNDALL_PASSES_SIDES_INL_H
#undef TYNDALL_PASSES_SIDES_INL_H
#else
#define TYNDALL_PASSES_SIDES_INL_H
#endif

#include "passes/filtered-inl.h"

TYNDALL_KERNELS_BEGIN

// Turns a depth between a pixel's two sides into the nearer one's coverage.
struct Gap {
  Float most, per_width;

  [[nodiscard]] TYNDALL_FN Float coverage(Float depth) const { return (most - depth) * per_width; }
};

// A pixel nearby, as the depth pass sees it. It speaks for the side that covers most of it, the more the surer that is.
struct Witness {
  Float weight;
  Mask is_near;
};

// Weighted sums over one side's witnesses.
struct ColorSums {
  Float weight, coverage, squares;

  TYNDALL_FN ColorSums() : weight(1e-20F), coverage(0.F), squares(0.F) {}

  TYNDALL_FN void add(Float its_weight, Float its_coverage, Float its_square) {
    weight += its_weight;
    coverage += its_weight * its_coverage;
    squares += its_weight * its_square;
  }
};

// The window, and last a side's neighbour that is outside it.
struct Witnesses {
  Witness each[kWindowArea + 1];
  ColorSums near, far;

  TYNDALL_FN Witnesses() {}  // NOLINT(modernize-use-equals-default): a default has no vector target

  TYNDALL_FN void call(int index, Mask present, const Gap& gap, Float mean, Float doubt) {
    const Float error = where(present, doubt) * gap.per_width;
    // An error cannot take coverage past 0 or 1, so it leans to the middle.
    const Float margin = min(0.36F * error, 0.4F);
    const Float coverage = min(max(gap.coverage(where(present, mean)), margin), 1.F - margin);
    const Witness witness{where(present, 1.F / (square(error) + 1e-4F)), coverage > 0.49F};
    const Float squares = square(coverage) + square(error);
    near.add(where(witness.is_near, witness.weight), coverage, squares);
    far.add(where(!witness.is_near, witness.weight), coverage, squares);
    each[index] = witness;
  }
};

TYNDALL_FN Float sum_of(const Float4& color) { return color.v[0] + color.v[1] + color.v[2]; }

TYNDALL_FN Float4 held(Float4 colors) {
  for (Float& value : colors.v) value = clamp(value, 0.F, 1e6F);
  return colors;
}

TYNDALL_FN Float4 colors_beside(const ImageView& plate, const Run& run, Int neighbour) {
  int codes[kLanes];
  float colors[4 * kLanes] = {};
  store(codes, neighbour);
  for (int i = 0; i < run.count; ++i) {
    const float* const pixel = plate.at(run.x + i + dx_of(codes[i]), run.y + dy_of(codes[i]));
    for (int c = 0; c < 4; ++c) colors[4 * i + c] = c < plate.channels ? pixel[c] : 0;
  }
  return held(load4(colors));
}

// The plate around a run, a channel at a time, so that each pixel is unpacked once.
struct PlateWindow {
  static constexpr int kWidth = (2 * kLanes + 2 * kRadius - 1) / kLanes * kLanes;
  float values[kWindow][4][kWidth];

  TYNDALL_FN PlateWindow(const ImageView& plate, const Run& run) {
    TYNDALL_ROLLED
    for (int row = 0; row < kWindow; ++row) {
      for (int i = 0; i < kWidth; i += kLanes) {
        Float4 colors = held(load_colors(plate, {run.x - kRadius + i, run.y - kRadius + row, kLanes}));
        if (plate.channels == 3) colors.v[3] = 0.F;
        for (int c = 0; c < 4; ++c) store(values[row][c] + i, colors.v[c]);
      }
    }
  }

  [[nodiscard]] TYNDALL_FN Float4 at(int column, int row) const {
    const auto& channels = values[row];
    return {{load(channels[0] + column), load(channels[1] + column), load(channels[2] + column),
             load(channels[3] + column)}};
  }
};

// Products of colours: each channel with itself, and each of RGB with the next.
struct Scatter {
  Float squares[4];
  Float crosses[3];

  TYNDALL_FN Scatter() : squares{0.F, 0.F, 0.F, 0.F}, crosses{0.F, 0.F, 0.F} {}

  TYNDALL_FN void add(Float weight, const Float4& color) {
    for (int c = 0; c < 4; ++c) squares[c] += weight * color.v[c] * color.v[c];
    for (int c = 0; c < 3; ++c) crosses[c] += weight * color.v[c] * color.v[(c + 1) % 3];
  }
};

// Means over one side's witnesses.
struct Side {
  Float share;     // of its scatter that is expected in the pixel
  Float scale;     // of its witnesses' weights, to make them sum to that
  Float coverage;  // by the nearer surface
  Float variance;  // of that
  Float4 color;
  Float darkest, brightest;  // of sum_of() their colours

  TYNDALL_FN Side(const ColorSums& tally, Float expected_coverage)
      : share(square(expected_coverage)),
        scale(share / tally.weight),
        coverage(tally.coverage / tally.weight),
        variance(max(tally.squares / tally.weight - square(coverage), 0.F)),
        color{{0.F, 0.F, 0.F, 0.F}},
        darkest(1e9F),
        brightest(-1e9F) {}

  TYNDALL_FN void stretch(Mask counts, Float sum) {
    darkest = min(darkest, select(counts, sum, 1e9F));
    brightest = max(brightest, select(counts, sum, -1e9F));
  }
};

// Colours are counted from the pixel's own, which keeps the sums of their products exact enough.
struct Sides {
  Float4 own;
  Side near, far;
  Scatter scatter;  // about each side's mean: texture, shading and noise

  [[nodiscard]] TYNDALL_FN Mask are_both_seen() const { return max(near.scale, far.scale) < 1e10F; }

  TYNDALL_FN void add(const Witness& witness, Float4 color) {
    const Float near_weight = where(witness.is_near, witness.weight * near.scale);
    const Float weight = select(witness.is_near, near_weight, witness.weight * far.scale);
    for (int c = 0; c < 4; ++c) {
      color.v[c] = color.v[c] - own.v[c];
      near.color.v[c] += near_weight * color.v[c];
      far.color.v[c] += weight * color.v[c];  // both sides' until finish()
    }
    scatter.add(weight, color);
    const Mask present = witness.weight > 0.F;
    near.stretch(present & witness.is_near, sum_of(color));
    far.stretch(present & !witness.is_near, sum_of(color));
  }

  TYNDALL_FN void finish() {
    for (int c = 0; c < 4; ++c) {
      far.color.v[c] = (far.color.v[c] - near.color.v[c]) / far.share;
      near.color.v[c] = near.color.v[c] / near.share;
    }
    scatter.add(-near.share, near.color);
    scatter.add(-far.share, far.color);
  }
};

TYNDALL_FN Sides survey_sides(const FindCoverage& pass, const Run& run, const EdgeBlend& blend, const Gap& gap,
                              Float guess) {
  const EdgeMaps& maps = pass.guess.maps;
  const PlateWindow plate(pass.plate, run);
  Witnesses witnesses;
  TYNDALL_ROLLED
  for (int column = 0; column < kWindow; ++column) {
    const int dx = column - kRadius;
    const Mask present = is_in_frame(maps, run, dx, 0);
    for (int row = 0; row < kWindow; ++row) {
      const int dy = held_to(run.y + row - kRadius, maps.height) - run.y;
      witnesses.call(column * kWindow + row, present, gap, load_edge_map(maps, maps.means, run, dx, dy),
                     load_edge_map(maps, maps.doubts, run, dx, dy));
    }
  }
  const Int outsider = select(apart(blend.far) < apart(blend.near), blend.near, blend.far);
  const Mask outside = Int(2 * kRadius * kRadius) < apart(outsider);
  if (any(outside)) {
    witnesses.call(kWindowArea, outside, gap, gather_edge_map(maps, maps.means, run, outsider),
                   gather_edge_map(maps, maps.doubts, run, outsider));
  }

  const Float expected = lerp(0.5F, guess, 0.4F);
  Sides sides{plate.at(kRadius, kRadius), {witnesses.near, expected}, {witnesses.far, 1.F - expected}, {}};
  TYNDALL_ROLLED
  for (int column = 0; column < kWindow; ++column) {
    for (int row = 0; row < kWindow; ++row) sides.add(witnesses.each[column * kWindow + row], plate.at(column, row));
  }
  if (any(outside)) sides.add(witnesses.each[kWindowArea], colors_beside(pass.plate, run, outsider));
  sides.finish();
  return sides;
}

TYNDALL_KERNELS_END

#endif
