// What noise and varying air multiply a cell's weight by, along the edge of a strip. Lanes are slices.
//
// Each factor is sampled only as often as its own features need, and interpolated across the cells between.
#if defined(TYNDALL_METHODS_EPIPOLAR_AIR_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TYNDALL_METHODS_EPIPOLAR_AIR_INL_H
#undef TYNDALL_METHODS_EPIPOLAR_AIR_INL_H
#else
#define TYNDALL_METHODS_EPIPOLAR_AIR_INL_H
#endif

#include "methods/epipolar/strip-inl.h"
#include "optics/noise-inl.h"

TYNDALL_KERNELS_BEGIN

// The cells between samples that are to be at most `longest` apart.
TYNDALL_FN int stride_for(float cell_length, float longest) {
  int stride = kBlockCells;
  while (stride > 1 && static_cast<float>(stride) * cell_length > longest) stride /= 2;
  return stride;
}

// Multiplies a block's factors by factor(t), sampled at every `stride` of its distances.
template <class Factor>
TYNDALL_FN void multiply_factors(Float* factors, const float* distances, int stride, Factor factor) {
  if (stride == 1) {
    for (int i = 0; i < kBlockCells; ++i) factors[i] *= factor(distances[i]);
    return;
  }
  Float value = factor(distances[0]);
  for (int i = 0; i < kBlockCells; i += stride) {
    const Float next = factor(distances[i + stride]);
    const Float rise = (next - value) * (1 / static_cast<float>(stride));
    for (int k = 0; k < stride; ++k, value += rise) factors[i + k] *= value;
    value = next;
  }
}

// `distances` are along the edge, to the middle of each of a block's cells and of the next one.
TYNDALL_BIG_FN void air_factors(const Beam& beam, const Wedge& wedge, const Ray& edge, const float* distances,
                                int slice, SliceRow* rows) {
  const Air& air = beam.air;
  const Ray ray{{edge.direction.x, edge.sine * load(wedge.slice_y + slice), edge.sine * load(wedge.slice_z + slice)},
                edge.sine,
                1.F};
  const float cell_length = fabsf(distances[kBlockCells] - distances[0]) * (1.F / kBlockCells);
  const float stretch = beam.detail.coarseness;
  Float factors[kBlockCells];
  for (Float& factor : factors) factor = 1.F;

  for (int i = 0; i < air.noise_count; ++i) {
    const NoiseLattice& lattice = air.noise[i];
    const Float apart = edge.sine * (distances[kBlockCells / 2] * wedge.spacing / lattice.scale);
    const Float strength = resolved_strength(lattice, cell_length) * saturate(1.6F - apart);
    if (!any(strength > 0.F)) continue;
    const Vector3 at_eye = value(lattice.place, eye_of(beam));
    const Vector3 rate = slope(lattice.place, ray.direction);
    // Interpolation errs by the strength times the square of the step.
    const int stride = stride_for(cell_length, stretch * 0.33F * lattice.scale / sqrtf(lattice.strength));
    multiply_factors(factors, distances, stride,
                     [&](float t) TYNDALL_LAMBDA { return 1.F + strength * noise_at(lattice, at_eye + rate * t); });
  }
  if (air.varies) {
    multiply_factors(factors, distances, stride_for(cell_length, stretch * air.edge / 6),
                     [&](float t) TYNDALL_LAMBDA { return density_at(air, point_at(beam, ray, t), air.volume_count); });
    multiply_factors(factors, distances, stride_for(cell_length, stretch * air.depth_edge / 6),
                     [&](float t) TYNDALL_LAMBDA { return varying_transmittance(beam, ray, t); });
  }
  for (int i = 0; i < kBlockCells; ++i) store(rows[i] + slice, factors[i]);
}

TYNDALL_KERNELS_END

#endif
