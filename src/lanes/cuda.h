// The lane vocabulary in CUDA, one lane a thread. Its comments define the vocabulary for highway-inl.h too.
#pragma once

#include <cstddef>

#define TYNDALL_FN __device__ __forceinline__
#define TYNDALL_BIG_FN inline __device__  // too large to copy into each caller
#define TYNDALL_LAMBDA
#define TYNDALL_ROLLED _Pragma("unroll 1")
#define TYNDALL_KERNELS_BEGIN namespace tyndall::cuda {
#define TYNDALL_KERNELS_END }

TYNDALL_KERNELS_BEGIN

using Float = float;
using Int = int;
using Mask = bool;  // combined with &, | and !
inline constexpr int kLanes = 1;

// Across the lanes.
TYNDALL_FN bool any(Mask a) { return a; }
TYNDALL_FN bool all(Mask a) { return a; }
TYNDALL_FN int count(Mask a) { return a ? 1 : 0; }
TYNDALL_FN float first_lane(Float a) { return a; }
TYNDALL_FN float lowest(Float a) { return a; }
TYNDALL_FN float highest(Float a) { return a; }
TYNDALL_FN float total(Float a) { return a; }
TYNDALL_FN Int lane_index() { return 0; }

// min, max, abs, floor, ceil, sqrt, exp, log and atan are CUDA's own. What min and max make of NaN is not defined.
TYNDALL_FN Mask is_nan(Float a) { return isnan(a); }
TYNDALL_FN Float select(Mask mask, Float yes, Float no) { return mask ? yes : no; }
TYNDALL_FN Int select(Mask mask, Int yes, Int no) { return mask ? yes : no; }
TYNDALL_FN Float where(Mask mask, Float yes) { return mask ? yes : 0.F; }

TYNDALL_FN Int to_int(Float a) { return __float2int_rz(a); }
TYNDALL_FN Float to_float(Int a) { return __int2float_rn(a); }
TYNDALL_FN Int to_bits(Float a) { return __float_as_int(a); }
TYNDALL_FN Float from_bits(Int a) { return __int_as_float(a); }
TYNDALL_FN Int wrapping_add(Int a, Int b) {
  return static_cast<int>(static_cast<unsigned>(a) + static_cast<unsigned>(b));
}
TYNDALL_FN Int wrapping_multiply(Int a, Int b) {
  return static_cast<int>(static_cast<unsigned>(a) * static_cast<unsigned>(b));
}

// The place of the lowest bit that is set, in a word that is not 0.
TYNDALL_FN int first_bit(unsigned word) { return __ffs(static_cast<int>(word)) - 1; }

// kLanes neighbours, at any alignment.
TYNDALL_FN Float load(const float* from) { return *from; }
TYNDALL_FN Int load(const int* from) { return *from; }
TYNDALL_FN void store(float* to, Float a) { *to = a; }
TYNDALL_FN void store(int* to, Int a) { *to = a; }

// `count` values, `stride` apart. Lanes past them repeat the last.
TYNDALL_FN Float load_strided(const float* from, std::ptrdiff_t /*stride*/, int /*count*/) { return *from; }
TYNDALL_FN void store_strided(float* to, std::ptrdiff_t /*stride*/, int /*count*/, Float a) { *to = a; }

// Safe from several threads. raise() keeps the greater of two floats, of which the new one is not negative.
TYNDALL_FN void add_to(int* counter, int amount) {
  if (amount != 0) atomicAdd(counter, amount);
}
TYNDALL_FN void set_flag(int* flag) { *flag = 1; }
TYNDALL_FN void raise(float* table, Int index, Float a) {
  atomicMax(reinterpret_cast<int*>(table) + index, to_bits(a));
}

// Packs the chosen lanes and returns their number. It may write kLanes values.
TYNDALL_FN int store_where(Mask mask, int* to, Int a) {
  *to = a;
  return count(mask);
}

// Every lane's index must be in range, idle lanes' too. lookup16 and lookup8 are for tables that short, with 16 floats
// readable.
TYNDALL_FN Float gather(const float* table, Int index) { return table[index]; }
TYNDALL_FN Float lookup16(const float* table, Int index) { return table[index]; }
TYNDALL_FN Float lookup8(const float* table, Int index) { return table[index]; }

// A hint that these will soon be used. They need not be in range.
TYNDALL_FN void prefetch(const float* /*table*/, Int /*index*/) {}

// What shares a loop over 16 lanes: here half a warp, on the CPU one thread. Each takes those from first_of() on, kStep
// apart. After meet(), each sees what the others stored.
struct Team {
  static constexpr int kStep = 16;
};

TYNDALL_FN int first_of(const Team& /*team*/) { return static_cast<int>(threadIdx.x % 16); }
TYNDALL_FN void meet(const Team& /*team*/) { __syncwarp(0xFFFFU << (threadIdx.x & 16U)); }

// Four neighbouring floats for each lane: an RGBA texel, a record, a run of depths.
struct Float4 {
  Float v[4];
};

TYNDALL_FN Float4 gather4(const float* table, Int index) {
  return {{table[index], table[index + 1], table[index + 2], table[index + 3]}};
}

// kLanes neighbouring records of two, three or four floats.
TYNDALL_FN Float4 load3(const float* from) { return {{from[0], from[1], from[2], 0.F}}; }
TYNDALL_FN Float4 load4(const float* from) { return gather4(from, 0); }
TYNDALL_FN void store2(float* to, Float a, Float b) {
  to[0] = a;
  to[1] = b;
}
TYNDALL_FN void store3(float* to, const Float4& a) {
  for (int i = 0; i < 3; ++i) to[i] = a.v[i];
}
TYNDALL_FN void store4(float* to, const Float4& a) {
  for (int i = 0; i < 4; ++i) to[i] = a.v[i];
}

TYNDALL_KERNELS_END
