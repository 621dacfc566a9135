// Reading and writing canvases.
#if defined(TYNDALL_METHODS_RADIAL_CANVAS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TYNDALL_METHODS_RADIAL_CANVAS_INL_H
#undef TYNDALL_METHODS_RADIAL_CANVAS_INL_H
#else
#define TYNDALL_METHODS_RADIAL_CANVAS_INL_H
#endif

#include "methods/radial/passes.h"
#include "optics/attenuation-inl.h"
#include "passes/pixels-inl.h"

TYNDALL_KERNELS_BEGIN

TYNDALL_FN Float4 no_light() { return {{0.F, 0.F, 0.F, 0.F}}; }

TYNDALL_FN Float4 lerp(Float4 a, const Float4& b, Float fraction) {
  for (int c = 0; c < 4; ++c) a.v[c] = lerp(a.v[c], b.v[c], fraction);
  return a;
}

TYNDALL_FN void add_scaled(Float4& sum, const Float4& a, Float scale) {
  for (int c = 0; c < 4; ++c) sum.v[c] += a.v[c] * scale;
}

// Knowing this, a GPU moves a record with one instruction.
TYNDALL_FN float* aligned(float* records) { return static_cast<float*>(__builtin_assume_aligned(records, 16)); }

TYNDALL_FN Float4 record_at(float* records, Int index) { return gather4(aligned(records), index * 4); }

TYNDALL_FN Int place_in(const Canvas& canvas, Int x, Int y) { return (y + 1) * (canvas.width + 2) + x + 1; }

// Pixels outside the canvas repeat its edge.
TYNDALL_FN Float4 nearest_pixel(const Canvas& canvas, Int x, int y) {
  return record_at(canvas.records,
                   place_in(canvas, min(max(x, Int(0)), Int(canvas.width - 1)), held_to(y, canvas.height)));
}

// A place between two of the pixels from -1 to `size`.
struct Between {
  Int pixel;
  Float fraction;
};

TYNDALL_FN Between between(Float place, int size) {
  const Float held = clamp(place, -1.F, static_cast<float>(size));
  const Float whole = min(floor(held), static_cast<float>(size - 1));
  return {to_int(whole), held - whole};
}

// Between the record at `index` and that `stride` on.
TYNDALL_FN Float4 blend_records(float* records, Int index, int stride, Float fraction) {
  return lerp(record_at(records, index), record_at(records, index + stride), fraction);
}

TYNDALL_FN Float4 bilinear(const Canvas& canvas, Float x, Float y) {
  const Between column = between(x, canvas.width);
  const Between row = between(y, canvas.height);
  const Int index = place_in(canvas, column.pixel, row.pixel);
  return lerp(blend_records(canvas.records, index, 1, column.fraction),
              blend_records(canvas.records, index + (canvas.width + 2), 1, column.fraction), row.fraction);
}

TYNDALL_FN void store_canvas(const Canvas& canvas, const Run& run, const Float4& values) {
  store_records(aligned(canvas.records) + 4 * ((run.y + 1) * (canvas.width + 2) + run.x + 1), run.count, values);
}

// With a border of 0.
TYNDALL_FN void store_framed(const Canvas& canvas, const Run& run, Float4 values) {
  const Float x = run.columns();
  const Mask inside = (x >= 0.F) & (x < static_cast<float>(run.y >= 0 && run.y < canvas.height ? canvas.width : 0));
  for (Float& value : values.v) value = where(inside, value);
  store_canvas(canvas, run, values);
}

TYNDALL_FN void run_pass(const Shrink& pass, const Run& run) {
  const Int left = to_int(run.columns()) * pass.factor;
  const float share = 1.F / static_cast<float>(pass.factor * pass.factor);
  Float4 mean = no_light();
  for (int y = 0; y < pass.factor; ++y) {
    for (int x = 0; x < pass.factor; ++x)
      add_scaled(mean, nearest_pixel(pass.from, left + x, run.y * pass.factor + y), share);
  }
  store_framed(pass.to, run, mean);
}

TYNDALL_FN void run_pass(const BlurRays& pass, const Run& run) {
  const int reach = static_cast<int>(3 * pass.sigma) + 1;
  const Int x = to_int(run.columns());
  Float4 sum = no_light();
  Float weights = 0.F;
  for (int i = -reach; i <= reach; ++i) {
    const Float weight = transmittance(0.5F * square(Float(static_cast<float>(i) / pass.sigma)));
    add_scaled(sum, pass.vertical ? nearest_pixel(pass.from, x, run.y + i) : nearest_pixel(pass.from, x + i, run.y),
               weight);
    weights += weight;
  }
  for (Float& value : sum.v) value = value / weights;
  store_canvas(pass.to, run, sum);
}

TYNDALL_KERNELS_END

#endif
