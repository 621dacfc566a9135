// A patch's samples: finding those that the light can reach, reading them in any order, and writing their light.
#if defined(TYNDALL_BACKENDS_CPU_SAMPLES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TYNDALL_BACKENDS_CPU_SAMPLES_INL_H
#undef TYNDALL_BACKENDS_CPU_SAMPLES_INL_H
#else
#define TYNDALL_BACKENDS_CPU_SAMPLES_INL_H
#endif

#include <algorithm>

#include "backends/cpu/counting_sort.h"
#include "backends/cpu/kernels.h"
#include "methods/epipolar/coordinates-inl.h"

TYNDALL_KERNELS_BEGIN

// Places in Scratch::order.
struct Range {
  int begin = 0;
  int end = 0;

  [[nodiscard]] int size() const { return end - begin; }
};

struct Sample {
  Float x, y;
  Ray ray;
  Span span;
};

class Samples {
 public:
  Samples(const LightTask& task, const Patch& patch, Scratch& scratch) : task_(task), patch_(patch), scratch_(scratch) {
    const std::size_t most = patch.tiles.size() * kTilePixels + patch.samples.size() + 2 * kLanes;
    for (Buffer<float>* buffer : {&scratch.spans, &scratch.coordinates, &scratch.lights}) buffer->reserve(4 * most);
    scratch.surfaces.reserve(most);
    for (Buffer<int>* buffer : {&scratch.order, &scratch.keys, &scratch.sorted}) buffer->reserve(most);
    admit_lattices();
    first_whole_ = stored_;
    admit_tiles();
    first_extra_ = stored_;
    admit_extras();
    std::fill_n(scratch.lights.data(), 4 * stored_, 0.F);
  }

  [[nodiscard]] Range all() const { return {0, reached_}; }
  [[nodiscard]] float heading() const { return patch_.heading; }

  // Those from place i on. Lanes past `end` repeat the first.
  [[nodiscard]] TYNDALL_FN Sample at(int i, int end, bool parallel = false) const {
    const Float4 record = gather4(scratch_.spans.data(), records(i, end));
    Sample sample{record.v[0],
                  record.v[1],
                  view_ray(task_.beam.view, record.v[0], record.v[1], parallel),
                  {record.v[2], record.v[3]}};
    if (task_.beam.holdout_softness > 0) sample.ray.surface = gather(scratch_.surfaces.data(), records(i, end) >> 2);
    return sample;
  }

  [[nodiscard]] Extent extent(Range range) const {
    Float low[4];
    Float high[5];
    for (Float& value : low) value = kSkyDepth;
    for (Float& value : high) value = -kSkyDepth;
    for (int i = range.begin; i < range.end; i += kLanes) {
      const Float4 keys = gather4(scratch_.coordinates.data(), records(i, range.end));
      const Float4 record = gather4(scratch_.spans.data(), records(i, range.end));
      const Span span{record.v[2], record.v[3]};
      const Float lows[4] = {keys.v[0], keys.v[1], keys.v[2], span.start};
      const Float highs[5] = {keys.v[0], keys.v[1], keys.v[3], span.start, span.end};
      for (int k = 0; k < 4; ++k) low[k] = min(low[k], lows[k]);
      for (int k = 0; k < 5; ++k) high[k] = max(high[k], highs[k]);
    }
    const auto interval = [&](int k) TYNDALL_LAMBDA { return Interval{lowest(low[k]), highest(high[k])}; };
    return {range.size(), interval(0), interval(1), interval(2), interval(3), highest(high[4])};
  }

  // Sorts by key(azimuth, elevation), which is in [0, keys). Returns where each key starts, from the range's beginning.
  template <class Key>
  const std::vector<int>& sort(Range range, int keys, Key key) {
    int* const found = scratch_.keys.data();
    for (int i = range.begin; i < range.end; i += kLanes) {
      const Float4 record = gather4(scratch_.coordinates.data(), records(i, range.end));
      store(found + i - range.begin, key(record.v[0], record.v[1]));
    }
    int* const order = scratch_.order.data() + range.begin;
    if (keys > kLanes / 2) {
      counting_sort(keys, {found, found + range.size()}, order, scratch_.sorted.data(), scratch_.starts);
    } else {
      pick_each_key(range, keys);
    }
    std::copy_n(scratch_.sorted.data(), range.size(), order);
    return scratch_.starts;
  }

  // Holds the light of those from place i to before `end`, until add_to_output(), and the most doubt that there has
  // been.
  template <int Channels>
  TYNDALL_FN void hold(int i, int end, const Spectrum<Channels>& light, Float doubt) {
    float values[4 * kLanes];
    store4(values, {{light[0], light[Channels / 2], light[Channels - 1], doubt}});
    const int* const order = scratch_.order.data() + i;
    for (int k = 0; k < std::min(kLanes, end - i); ++k) {
      float* const held = scratch_.lights.data() + 4 * order[k];
      const float before = held[3];
      std::copy_n(values + 4 * k, 4, held);
      held[3] = std::max(before, values[4 * k + 3]);
    }
  }

  // In the order of the tiles, so that each line of the output is fetched once, and in good time.
  void add_to_output() const {
    constexpr int kAhead = 6 * kTilePixels;
    const Rect region = task_.region;
    const MutableImageView output = task_.output;
    const Float3 power = task_.beam.power;
    const Lattice lattice = task_.lattice;
    const TileGrid grid = task_.rays.grid;
    const float* const spans = scratch_.spans.data();
    const float* const lights = scratch_.lights.data();
    const auto add = [&](int record, int x, int y, float weight) TYNDALL_LAMBDA {
      const float* const light = lights + 4 * record;
      if (!(light[0] + light[1] + light[2] > 0) || !region.contains(x, y)) return;
      float* const pixel = output.at(x, y);
      pixel[0] += light[0] * weight * power.x;
      pixel[1] += light[1] * weight * power.y;
      pixel[2] += light[2] * weight * power.z;
    };
    const auto keep = [&](int record, int x, int y)
                          TYNDALL_LAMBDA { std::copy_n(lights + 4 * record, 4, lattice.point(grid, x, y)); };
    const auto x_of = [&](int record) TYNDALL_LAMBDA { return static_cast<int>(spans[4 * record]); };
    const auto y_of = [&](int record) TYNDALL_LAMBDA { return static_cast<int>(spans[4 * record + 1]); };
    for (int record = 0; record < first_whole_; ++record) {
      if (x_of(record) >= 0) keep(record, x_of(record), y_of(record));
    }
    constexpr int kRun = std::min(kLanes, kTileSide);  // records that are sure to lie side by side
    for (int record = first_whole_; record < first_extra_; record += kRun) {
      const int ahead = std::min(record + kAhead, first_extra_ - 1);
      __builtin_prefetch(
          output.at(std::min(x_of(ahead) + kRun, output.width) - 1, std::min(y_of(ahead), output.height - 1)), 1);
      const int x = x_of(record);
      const int y = y_of(record);
      for (int k = 0; k < kRun; ++k) add(record + k, x + k, y, 1);
      for (int k = 0; k < kRun && lattice.points != nullptr && (x | y) % 2 == 0; k += 2) keep(record + k, x + k, y);
    }
    for (int record = first_extra_; record < stored_; ++record) {
      add(record, x_of(record), y_of(record), scratch_.weights[record - first_extra_]);
    }
  }

 private:
  [[nodiscard]] TYNDALL_FN Int records(int i, int end) const {
    const int* const order = scratch_.order.data() + i;
    return select(lane_index() < end - i, load(order), Int(*order)) << 2;
  }

  // With few keys, a pass for each is faster than counting.
  void pick_each_key(Range range, int keys) {
    const int* const found = scratch_.keys.data();
    const int* const order = scratch_.order.data() + range.begin;
    int* const sorted = scratch_.sorted.data();
    int count = 0;
    scratch_.starts.assign(1, 0);
    for (int key = 0; key < keys; ++key) {
      for (int i = 0; i < range.size(); i += kLanes) {
        const Int own = load(found + i);
        count += store_where((Int(key - 1) < own) & (own < key + 1) & (lane_index() < range.size() - i), sorted + count,
                             load(order + i));
      }
      scratch_.starts.push_back(count);
    }
  }

  // Keeps a vector's records if the light reaches any of them.
  HWY_NOINLINE void admit(Float x, Float y, Float depth) {
    const View& view = task_.beam.view;
    if (view.parallel) return admit(view_ray(view, x, y, true), x, y, depth);
    admit(view_ray(view, x, y, false), x, y, depth);
  }

  TYNDALL_FN void admit(const Ray& ray, Float x, Float y, Float depth) {
    const Beam& beam = task_.beam;
    const Span span = lit_span(beam, ray, depth);
    const Mask reached = span.start < span.end;
    if (!any(reached)) return;
    store4(scratch_.spans.data() + 4 * stored_, {{x, y, span.start, span.end}});
    store4(scratch_.coordinates.data() + 4 * stored_, slice_coordinates(beam, ray, span, patch_.heading));
    if (beam.holdout_softness > 0) store(scratch_.surfaces.data() + stored_, surface_distance(ray, depth));
    reached_ += store_where(reached, scratch_.order.data() + reached_, lane_index() + stored_);
    stored_ += kLanes;
  }

  // Lanes past the last have an x of -1.
  HWY_NOINLINE void admit_lattices() {
    constexpr int kChunk = 64;
    const Rays& rays = task_.rays;
    float values[3][kChunk + kLanes];
    int count = 0;
    const auto flush = [&]() TYNDALL_LAMBDA {
      for (int i = 0; i < count; i += kLanes) {
        const Mask active = lane_index() < count - i;
        admit(select(active, load(values[0] + i), -1.F), where(active, load(values[1] + i)),
              where(active, load(values[2] + i)));
      }
      count = 0;
    };
    for (const int tile : patch_.tiles) {
      if (task_.choices[tile] != kLatticeRays) continue;
      const int left = rays.grid.left(tile);
      const int top = rays.grid.top(tile);
      for (int k = 0; k < 4; ++k, ++count) {
        const int x = left + k % 2 * 2;
        const int y = top + k / 2 * 2;
        values[0][count] = static_cast<float>(x);
        values[1][count] = static_cast<float>(y);
        values[2][count] = *rays.depths.at(x, y);
      }
      if (count == kChunk) flush();
    }
    flush();
  }

  HWY_NOINLINE void admit_tiles() {
    const Rays& rays = task_.rays;
    for (const int tile : patch_.tiles) {
      if (task_.choices[tile] != kAllRays) continue;
      const int left = rays.grid.left(tile);
      const int top = rays.grid.top(tile);
      for (int i = 0; i < kTilePixels; i += kLanes) {
        const Int x = ((lane_index() + i) & (kTileSide - 1)) + left;
        const Int y = ((lane_index() + i) >> 2) + top;
        admit(to_float(x), to_float(y),
              load_rows(rays.depths.at(left + i % kTileSide, top + i / kTileSide), rays.depths.row_stride));
      }
    }
  }

  HWY_NOINLINE void admit_extras() {
    const std::span<const int> indices = patch_.samples;
    float* const weights = scratch_.weights.reserve(indices.size());
    for (std::size_t i = 0; i < indices.size(); i += kLanes) {
      int places[kLanes] = {};
      const int count = static_cast<int>(std::min<std::size_t>(kLanes, indices.size() - i));
      std::copy_n(&indices[i], count, places);
      const Float4 sample = gather4(task_.rays.samples, load(places) << 2);
      store(weights + stored_ - first_extra_, sample.v[3]);
      admit(sample.v[0], sample.v[1],
            where(lane_index() < count, planar_depth(task_.rays.decoder, sample.v[2], sample.v[0], sample.v[1])));
    }
  }

  const LightTask& task_;
  const Patch& patch_;
  Scratch& scratch_;
  int stored_ = 0;       // records
  int reached_ = 0;      // places in the order
  int first_whole_ = 0;  // after the lattices' records
  int first_extra_ = 0;
};

TYNDALL_KERNELS_END

#endif
