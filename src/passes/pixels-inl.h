// Reading and writing images, a run of pixels at a time.
#if defined(TYNDALL_PASSES_PIXELS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TYNDALL_PASSES_PIXELS_INL_H
#undef TYNDALL_PASSES_PIXELS_INL_H
#else
#define TYNDALL_PASSES_PIXELS_INL_H
#endif

#include <algorithm>

#include "optics/projection-inl.h"
#include "passes/passes.h"

TYNDALL_KERNELS_BEGIN

// The places that a pass is at: `count` of them, at most kLanes, from (x, y) rightward.
struct Run {
  int x, y, count;

  [[nodiscard]] TYNDALL_FN Float columns() const { return to_float(min(lane_index(), Int(count - 1)) + x); }
  [[nodiscard]] TYNDALL_FN Float row() const { return static_cast<float>(y); }
  [[nodiscard]] TYNDALL_FN Mask active() const { return lane_index() < count; }
  [[nodiscard]] TYNDALL_FN Run moved(int dx, int dy) const { return {x + dx, y + dy, count}; }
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

// Whether a run's pixels can be moved as whole vectors. A row's last pixel may have no fourth float.
template <class Image>
TYNDALL_FN bool is_packed(const Image& image, const Run& run) {
  return kLanes > 1 && run.count == kLanes && (image.pixel_stride == 3 || image.pixel_stride == 4) && run.x >= 0 &&
         run.x + kLanes + (image.pixel_stride > image.channels ? 1 : 0) <= image.width;
}

// RGB, and in the fourth place any alpha.
TYNDALL_FN Float4 load_colors(const ImageView& image, const Run& run) {
  if (is_packed(image, run)) {
    const float* const from = image.at(run.x, held_to(run.y, image.height));
    return image.pixel_stride == 3 ? load3(from) : load4(from);
  }
  Float4 colors{{0.F, 0.F, 0.F, 0.F}};
  for (int c = 0; c < 4; ++c) {
    if (c < image.channels) colors.v[c] = load_pixels(image, run, c);
  }
  return colors;
}

// RGB alone.
TYNDALL_FN void store_colors(const MutableImageView& image, const Run& run, Float4 colors) {
  float* const to = image.at(run.x, run.y);
  if (!is_packed(image, run)) {
    for (int c = 0; c < 3; ++c) store_pixels(image, run, c, colors.v[c]);
  } else if (image.pixel_stride == 3) {
    store3(to, colors);
  } else {
    colors.v[3] = load4(to).v[3];
    store4(to, colors);
  }
}

// Values that gain nothing keep their bits.
TYNDALL_FN void add_colors(const MutableImageView& image, const Run& run, const Float4& gains) {
  if (!any(abs(gains.v[0]) + abs(gains.v[1]) + abs(gains.v[2]) > 0.F)) return;
  Float4 colors = load_colors(image.read_only(), run);
  for (int c = 0; c < 3; ++c) colors.v[c] = select(abs(gains.v[c]) > 0.F, colors.v[c] + gains.v[c], colors.v[c]);
  store_colors(image, run, colors);
}

// Adds a row of four pixels for each lane, `count` lanes from (left, y), as far as they are in the region.
TYNDALL_FN void add_tile_row(const MutableImageView& image, const Rect& region, const Run& run,
                             const Float4 (&channels)[3]) {
  if (!region.contains(region.x, run.y)) return;
  float lines[3][5 * kLanes];
  for (int c = 0; c < 3; ++c) {
    store4(lines[c], channels[c]);
    store(lines[c] + 4 * kLanes, Float(0.F));
  }
  const int stop = std::min(4 * run.count, region.x + region.width - run.x);
  for (int i = std::max(region.x - run.x, 0); i < stop; i += kLanes) {
    add_colors(image, {run.x + i, run.y, std::min(int{kLanes}, stop - i)},
               {{load(lines[0] + i), load(lines[1] + i), load(lines[2] + i), 0.F}});
  }
}

TYNDALL_FN void store_pairs(float* to, int count, Float first, Float second) {
  if (count == kLanes) return store2(to, first, second);
  store_strided(to, 2, count, first);
  store_strided(to + 1, 2, count, second);
}

// Into records of four floats.
TYNDALL_FN void store_records(float* to, int count, const Float4& records) {
  if (count == kLanes) return store4(to, records);
  for (int k = 0; k < 4; ++k) store_strided(to + k, 4, count, records.v[k]);
}

TYNDALL_FN float channel_of(const Float3& color, int c) { return c == 0 ? color.x : (c == 1 ? color.y : color.z); }

TYNDALL_BIG_FN Float decode_depths(const DepthImage& source, const Run& run) {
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

// Planar depth. Only the usual case is copied into callers, some of which read dozens of neighbours.
TYNDALL_FN Float load_depths(const DepthImage& source, const Run& run) {
  const ImageView& image = source.image;
  if (kLanes > 1 && source.decoder.kind == DepthKind::z && image.pixel_stride == 1 && run.count == kLanes &&
      run.x >= 0 && run.x + kLanes <= image.width) {
    const Float stored = load(image.at(run.x, held_to(run.y, image.height)));
    if (!any(is_nan(stored))) return planar_depth(source.decoder, stored, 0.F, 0.F);
  }
  return decode_depths(source, run);
}

// Depth on a scale along which light gathers roughly evenly.
TYNDALL_FN Float gathering(const DepthScale& scale, Float depth) {
  const Float held = min(depth, scale.far);
  return held / (held + scale.mean_path);
}

TYNDALL_FN void run_pass(const Transfer& pass, const Run& run) {
  const Float value = pass.value;
  if (pass.to.channels == 1) return store_pixels(pass.to, run, 0, value);
  const Float4 colors = pass.from.empty() ? Float4{{value, value, value, value}} : load_colors(pass.from, run);
  if (pass.adds) {
    add_colors(pass.to, run, colors);
  } else {
    store_colors(pass.to, run, colors);
  }
}

TYNDALL_KERNELS_END

#endif
