// Small helpers over the lane vocabulary.
#if defined(TYNDALL_LANES_MATH_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TYNDALL_LANES_MATH_INL_H
#undef TYNDALL_LANES_MATH_INL_H
#else
#define TYNDALL_LANES_MATH_INL_H
#endif

#include "lanes/lanes-inl.h"

TYNDALL_KERNELS_BEGIN

// NaN gives `low`, so the result is safe to index with.
TYNDALL_FN Float clamp(Float a, Float low, Float high) { return min(select(a > low, a, low), high); }
TYNDALL_FN Float saturate(Float a) { return min(max(a, 0.F), 1.F); }
TYNDALL_FN Float lerp(Float a, Float b, Float fraction) { return a + (b - a) * fraction; }
TYNDALL_FN Float square(Float a) { return a * a; }

TYNDALL_FN Float smoothstep(Float x) {
  const Float t = saturate(x);
  return t * t * (3.F - 2.F * t);
}

struct Vector3 {
  Float x, y, z;
};

TYNDALL_FN Vector3 operator+(const Vector3& a, const Vector3& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
TYNDALL_FN Vector3 operator-(const Vector3& a, const Vector3& b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
TYNDALL_FN Vector3 operator*(const Vector3& a, Float scale) { return {a.x * scale, a.y * scale, a.z * scale}; }
TYNDALL_FN Float dot(const Vector3& a, const Vector3& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

// One channel for a light that is the same colour everywhere, three for one behind a coloured cookie.
template <int Channels>
struct Spectrum {
  Float channel[Channels];

  TYNDALL_FN Float& operator[](int c) { return channel[c]; }
  TYNDALL_FN const Float& operator[](int c) const { return channel[c]; }
};

template <int Channels>
TYNDALL_FN Spectrum<Channels> grey(Float value) {
  Spectrum<Channels> result;
  for (int c = 0; c < Channels; ++c) result[c] = value;
  return result;
}

template <int Channels>
TYNDALL_FN Spectrum<Channels> operator*(Spectrum<Channels> a, Float scale) {
  for (int c = 0; c < Channels; ++c) a[c] *= scale;
  return a;
}

template <int Channels>
TYNDALL_FN void operator+=(Spectrum<Channels>& a, const Spectrum<Channels>& b) {
  for (int c = 0; c < Channels; ++c) a[c] += b[c];
}

TYNDALL_KERNELS_END

#endif
