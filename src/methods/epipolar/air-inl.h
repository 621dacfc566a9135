// What noise and varying air multiply the weights of a block of cells by, along one edge of a strip.
//
// Each factor is sampled only as often as its own features need, along the ray and across the slices, and interpolated.
#if defined(TYNDALL_METHODS_EPIPOLAR_AIR_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TYNDALL_METHODS_EPIPOLAR_AIR_INL_H
#undef TYNDALL_METHODS_EPIPOLAR_AIR_INL_H
#else
#define TYNDALL_METHODS_EPIPOLAR_AIR_INL_H
#endif

#include "methods/epipolar/strip-inl.h"
#include "optics/noise-inl.h"

TYNDALL_KERNELS_BEGIN

struct AirBlock {
  Ray edge;
  Crossings line;
  int first_cell = 0;
  float* samples = nullptr;  // room for kAirSamples
  SliceRow* factors = nullptr;
};

inline constexpr int kAirSamples = (kBlockCells + 2) * kSlices;

struct AirGrid {
  int stride_shift = 0;  // samples are 2^this cells apart,
  int across_shift = 0;  // and 2^this of them span the slices
};

// `length` is a cell's along the ray, and `width` the wedge's across it.
TYNDALL_FN AirGrid air_grid(float length, float longest, float width, float widest) {
  AirGrid grid{4, width <= 3.3F * widest ? 2 : (width <= 8.5F * widest ? 3 : 4)};
  while (grid.stride_shift > 0 && static_cast<float>(1 << grid.stride_shift) * length > longest) --grid.stride_shift;
  return grid;
}

// Samples factor(ray, t). Lanes are samples.
template <class Factor>
TYNDALL_FN void sample_air(const Team& team, const Beam& beam, const Wedge& wedge, const AirBlock& block, AirGrid grid,
                           Factor factor) {
  const int nodes = (kBlockCells >> grid.stride_shift) + (grid.stride_shift > 0 ? 1 : 0);
  const int last = (1 << grid.across_shift) - 1;
  // Distances first: the shorter each loop's chain of arithmetic, the more of its turns the processor can overlap.
  float* const samples = block.samples;
  for (int i = first_of(team); i < nodes << grid.across_shift; i += Team::kStep) {
    const Int cell = (((lane_index() + i) >> grid.across_shift) << grid.stride_shift) + block.first_cell;
    store(samples + i, crossing_distance(beam, wedge, block.edge, block.line, to_float(cell) + 0.5F));
  }
  const int period = last < Team::kStep ? Team::kStep : last + 1;  // of the lanes' slices
  for (int first = first_of(team); first < period; first += Team::kStep) {
    const Float slice = to_float((lane_index() + first) & last) * ((kSlices - 1.001F) / static_cast<float>(last));
    const auto aside = [&](const float* row) TYNDALL_LAMBDA {
      return block.edge.sine *
             lerp(lookup16(row, to_int(slice)), lookup16(row, to_int(slice) + 1), slice - floor(slice));
    };
    const Ray ray{{block.edge.direction.x, aside(wedge.slice_y), aside(wedge.slice_z)},
                  block.edge.sine,
                  1.F,
                  kSkyDepth,
                  {0.F, 0.F, 0.F},
                  false};
    const auto along = factor(ray);
    for (int i = first; i < nodes << grid.across_shift; i += period) store(samples + i, along(load(samples + i)));
  }
  meet(team);
}

// Lanes are slices.
template <int StrideShift>
TYNDALL_FN void spread_samples(const Team& team, const AirBlock& block, int across_shift, bool first_factor) {
  constexpr int kStride = 1 << StrideShift;
  for (int slice = first_of(team); slice < kSlices; slice += Team::kStep) {
    const Float place =
        to_float(lane_index() + slice) * ((static_cast<float>(1 << across_shift) - 1.001F) / (kSlices - 1));
    const Int left = to_int(place);
    const auto node = [&](int n) TYNDALL_LAMBDA {
      const float* const row = block.samples + (n << across_shift);
      return across_shift == 4 ? load(row + slice)
                               : lerp(lookup8(row, left), lookup8(row, left + 1), place - floor(place));
    };
    Float value = node(0);
    for (int i = 0; i < kBlockCells; i += kStride) {
      const Float next = kStride == 1 && i + 1 == kBlockCells ? value : node(i / kStride + 1);
      for (int k = 0; k < kStride; ++k) {
        float* const to = block.factors[i + k] + slice;
        const Float factor = k == 0 ? value : lerp(value, next, static_cast<float>(k) / kStride);
        store(to, first_factor ? factor : factor * load(to));
      }
      value = next;
    }
  }
  meet(team);
}

TYNDALL_BIG_FN void spread_air(const Team& team, const AirBlock& block, AirGrid grid, bool first_factor) {
  switch (grid.stride_shift) {
    case 0: return spread_samples<0>(team, block, grid.across_shift, first_factor);
    case 1: return spread_samples<1>(team, block, grid.across_shift, first_factor);
    case 2: return spread_samples<2>(team, block, grid.across_shift, first_factor);
    case 3: return spread_samples<3>(team, block, grid.across_shift, first_factor);
    default: return spread_samples<4>(team, block, grid.across_shift, first_factor);
  }
}

TYNDALL_BIG_FN void find_air_factors(const Team& team, const Beam& beam, const Wedge& wedge, const AirBlock& block) {
  const Air& air = beam.air;
  const auto distance = [&](int cell) TYNDALL_LAMBDA {
    return first_lane(
        crossing_distance(beam, wedge, block.edge, block.line, static_cast<float>(block.first_cell + cell)));
  };
  const float start = distance(0);
  const float length = fabsf(distance(kBlockCells) - start) * (1.F / kBlockCells);
  const float t = start + 0.5F * kBlockCells * length;
  const float width = t * first_lane(block.edge.sine) * wedge.turn;
  const float finest = t * wedge.grain_angle;
  bool first_factor = true;
  const auto multiply = [&](float longest, auto factor) TYNDALL_LAMBDA {
    const AirGrid grid = air_grid(length, longest, width, 0.4F * longest > finest ? 0.4F * longest : finest);
    sample_air(team, beam, wedge, block, grid, factor);
    spread_air(team, block, grid, first_factor);
    first_factor = false;
  };

  for (int i = 0; i < air.noise_count; ++i) {
    const NoiseLattice& lattice = air.noise[i];
    const Float strength = resolved_strength(lattice, length) * saturate(2.2F - 1.6F * finest / lattice.scale);
    if (!any(strength > 0.F)) continue;
    multiply(0.85F * beam.detail.grains[i].size, [&](const Ray& ray) TYNDALL_LAMBDA {
      const Vector3 at_eye = value(lattice.place, start_of(beam, ray));
      const Vector3 rate = slope(lattice.place, ray.direction);
      return [=, &lattice](Float at) TYNDALL_LAMBDA { return 1.F + strength * noise_at(lattice, at_eye + rate * at); };
    });
  }
  if (air.varies) {
    multiply(beam.detail.coarseness * air.edge / 6, [&](const Ray& ray) TYNDALL_LAMBDA {
      return [&](Float at) TYNDALL_LAMBDA { return density_at(air, point_at(beam, ray, at), air.volume_count); };
    });
    multiply(beam.detail.coarseness * air.depth_edge / 6, [&](const Ray& ray) TYNDALL_LAMBDA {
      return [&](Float at) TYNDALL_LAMBDA { return varying_transmittance(beam, ray, at); };
    });
  }
  for (int slice = first_of(team); slice < kSlices && first_factor; slice += Team::kStep) {
    for (int i = 0; i < kBlockCells; ++i) store(block.factors[i] + slice, Float(1.F));
  }
  meet(team);
}

TYNDALL_KERNELS_END

#endif
