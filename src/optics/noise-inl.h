// Dust and smoke: layers of value noise that multiply the scattered light.
#if defined(TYNDALL_OPTICS_NOISE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TYNDALL_OPTICS_NOISE_INL_H
#undef TYNDALL_OPTICS_NOISE_INL_H
#else
#define TYNDALL_OPTICS_NOISE_INL_H
#endif

#include "optics/projection-inl.h"

TYNDALL_KERNELS_BEGIN

// One axis of a lattice cell: the hashes of its two faces, and the way across.
struct LatticeAxis {
  Int hash[2];
  Float across;
};

TYNDALL_FN LatticeAxis lattice_axis(Float place, int origin, int multiplier) {
  const Float whole = floor(place);
  const Float part = place - whole;
  const Int hash = wrapping_multiply(wrapping_add(to_int(whole), origin), multiplier);
  return {{hash >> 16, wrapping_add(hash, multiplier) >> 16}, part * part * (3.F - 2.F * part)};
}

// In -1..1, with a mean of 0. A lattice point's value is a triangle wave of its phase, so as the phase turns with time
// the values stay evenly spread.
TYNDALL_FN Float noise_at(const NoiseLattice& lattice, const Vector3& place) {
  const LatticeAxis x = lattice_axis(place.x, lattice.origin[0], 0x2C9277B5);
  const LatticeAxis y = lattice_axis(place.y, lattice.origin[1], 0x5F356495);
  const LatticeAxis z = lattice_axis(place.z, lattice.origin[2], 0x6A5D39EB);
  const auto edge = [&](Int hash) TYNDALL_LAMBDA {
    return lerp(abs(to_float(wrapping_multiply(hash ^ x.hash[0], lattice.churn))),
                abs(to_float(wrapping_multiply(hash ^ x.hash[1], lattice.churn))), x.across);
  };
  const auto face = [&](Int hash)
                        TYNDALL_LAMBDA { return lerp(edge(hash ^ y.hash[0]), edge(hash ^ y.hash[1]), y.across); };
  return lerp(face(z.hash[0]), face(z.hash[1]), z.across) * 0x1p-30F - 1.F;
}

// How much of a layer to keep in a sample that stands for `length` of ray. Features that samples skip would alias, and
// their mean is the better guess.
TYNDALL_FN Float resolved_strength(const NoiseLattice& lattice, Float length) {
  return lattice.strength * saturate(2.2F * lattice.scale / max(length, 1e-20F) - 1.F);
}

TYNDALL_FN Float noise_factor(const Air& air, const Vector3& point, Float length) {
  Float factor = 1.F;
  for (int i = 0; i < air.noise_count; ++i) {
    const Float strength = resolved_strength(air.noise[i], length);
    if (any(strength > 0.F)) factor *= 1.F + strength * noise_at(air.noise[i], value(air.noise[i].place, point));
  }
  return factor;
}

TYNDALL_KERNELS_END

#endif
