// Reading and writing images, a run of pixels at a time.
#if defined(TYNDALL_PASSES_PIXELS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TYNDALL_PASSES_PIXELS_INL_H
#undef TYNDALL_PASSES_PIXELS_INL_H
#else
#define TYNDALL_PASSES_PIXELS_INL_H
#endif

#include "optics/projection-inl.h"
#include "passes/passes.h"

TYNDALL_KERNELS_BEGIN

// The places that a pass is at: `count` of them, at most kLanes, from (x, y) rightward.
struct Run {
  int x, y, count;

  [[nodiscard]] TYNDALL_FN Float columns() const { return to_float(min(lane_index(), Int(count - 1)) + x); }
  [[nodiscard]] TYNDALL_FN Float row() const { return static_cast<float>(y); }
  [[nodiscard]] TYNDALL_FN Mask active() const { return lane_index() < count; }
};

TYNDALL_FN int held_to(int value, int size) { return value < 0 ? 0 : (value < size ? value : size - 1); }

// One channel. Pixels outside the image repeat its edge.
TYNDALL_FN Float load_pixels(const ImageView& image, const Run& run, int channel = 0) {
  const float* const row = image.at(0, held_to(run.y, image.height)) + channel;
  if (run.x >= 0 && run.x + run.count <= image.width) {
    return load_strided(row + run.x * image.pixel_stride, image.pixel_stride, run.count);
  }
  float values[kLanes];
  for (int i = 0; i < kLanes; ++i) values[i] = row[held_to(run.x + i, image.width) * image.pixel_stride];
  return load(values);
}

TYNDALL_FN void store_pixels(const MutableImageView& image, const Run& run, int channel, Float value) {
  store_strided(image.at(run.x, run.y) + channel, image.pixel_stride, run.count, value);
}

// Pixels that gain nothing keep their bits.
TYNDALL_FN void add_to_pixels(const MutableImageView& image, const Run& run, int channel, Float value) {
  if (!any(abs(value) > 0.F)) return;
  const Float held = load_strided(image.at(run.x, run.y) + channel, image.pixel_stride, run.count);
  store_pixels(image, run, channel, select(abs(value) > 0.F, held + value, held));
}

// Into records of four floats.
TYNDALL_FN void store_records(float* to, int count, const Float4& records) {
  if (count == kLanes) return store4(to, records);
  for (int k = 0; k < 4; ++k) store_strided(to + k, 4, count, records.v[k]);
}

TYNDALL_FN float channel_of(const Float3& color, int c) { return c == 0 ? color.x : (c == 1 ? color.y : color.z); }

// Planar depth.
TYNDALL_FN Float load_depths(const DepthImage& source, const Run& run) {
  const ImageView& image = source.image;
  Float stored = load_pixels(image, run);
  if (source.decoder.kind == DepthKind::position) {
    stored = depth_of_position(source.decoder, {stored, load_pixels(image, run, 1), load_pixels(image, run, 2)});
  }
  const Int x = lane_index() + run.x;
  if (source.nans != nullptr && any(is_nan(stored)) && run.y >= 0 && run.y < image.height) {
    add_to(source.nans, count(is_nan(stored) & run.active() & (Int(-1) < x) & (x < image.width)));
  }
  return planar_depth(source.decoder, stored, to_float(min(max(x, Int(0)), Int(image.width - 1))),
                      static_cast<float>(held_to(run.y, image.height)));
}

TYNDALL_FN void run_pass(const Transfer& pass, const Run& run) {
  for (int c = 0; c < pass.to.channels; ++c) {
    const Float value = pass.from.empty() ? Float(pass.value) : load_pixels(pass.from, run, c);
    if (pass.adds) {
      add_to_pixels(pass.to, run, c, value);
    } else {
      store_pixels(pass.to, run, c, value);
    }
  }
}

TYNDALL_KERNELS_END

#endif
