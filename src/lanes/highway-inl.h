// The lane vocabulary on Highway. Each name has a twin in cuda.h, which says what it means.
#if defined(TYNDALL_LANES_HIGHWAY_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TYNDALL_LANES_HIGHWAY_INL_H
#undef TYNDALL_LANES_HIGHWAY_INL_H
#else
#define TYNDALL_LANES_HIGHWAY_INL_H
#endif

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>

#ifndef TYNDALL_FN
#define TYNDALL_FN HWY_INLINE
#define TYNDALL_BIG_FN inline HWY_NOINLINE
#define TYNDALL_LAMBDA __attribute__((always_inline))
#define TYNDALL_ROLLED _Pragma("GCC unroll 1")
// The pragmas come last, as GCC 16 drops what follows a change of target within a macro.
#define TYNDALL_KERNELS_BEGIN        \
  namespace tyndall::HWY_NAMESPACE { \
  HWY_BEFORE_NAMESPACE();
#define TYNDALL_KERNELS_END \
  }                         \
  HWY_AFTER_NAMESPACE();
#endif

TYNDALL_KERNELS_BEGIN

namespace hn = hwy::HWY_NAMESPACE;

using FloatTag = hn::CappedTag<float, 16>;
using IntTag = hn::RebindToSigned<FloatTag>;
inline constexpr int kLanes = static_cast<int>(hn::MaxLanes(FloatTag()));

struct Mask {
  hn::Mask<FloatTag> raw;
};

struct Float {
  hn::Vec<FloatTag> raw;
  Float() = default;
  TYNDALL_FN Float(hn::Vec<FloatTag> vector) : raw(vector) {}
  TYNDALL_FN Float(float value) : raw(hn::Set(FloatTag(), value)) {}
};

struct Int {
  hn::Vec<IntTag> raw;
  Int() = default;
  TYNDALL_FN Int(hn::Vec<IntTag> vector) : raw(vector) {}
  TYNDALL_FN Int(int value) : raw(hn::Set(IntTag(), value)) {}
};

TYNDALL_FN Mask operator&(Mask a, Mask b) { return {hn::And(a.raw, b.raw)}; }
TYNDALL_FN Mask operator|(Mask a, Mask b) { return {hn::Or(a.raw, b.raw)}; }
TYNDALL_FN Mask operator!(Mask a) { return {hn::Not(a.raw)}; }
TYNDALL_FN bool any(Mask a) { return !hn::AllFalse(FloatTag(), a.raw); }
TYNDALL_FN bool all(Mask a) { return hn::AllTrue(FloatTag(), a.raw); }
TYNDALL_FN int count(Mask a) { return static_cast<int>(hn::CountTrue(FloatTag(), a.raw)); }

// Lane i is bit i. The CPU alone has this.
TYNDALL_FN unsigned lane_bits(Mask a) {
  std::uint8_t bytes[8] = {};
  hn::StoreMaskBits(FloatTag(), a.raw, bytes);
  return bytes[0] | static_cast<unsigned>(bytes[1]) << 8U;
}

TYNDALL_FN Float operator+(Float a, Float b) { return hn::Add(a.raw, b.raw); }
TYNDALL_FN Float operator-(Float a, Float b) { return hn::Sub(a.raw, b.raw); }
TYNDALL_FN Float operator*(Float a, Float b) { return hn::Mul(a.raw, b.raw); }
TYNDALL_FN Float operator/(Float a, Float b) { return hn::Div(a.raw, b.raw); }
TYNDALL_FN Float operator-(Float a) { return hn::Neg(a.raw); }
TYNDALL_FN Float& operator+=(Float& a, Float b) { return a = a + b; }
TYNDALL_FN Float& operator*=(Float& a, Float b) { return a = a * b; }
TYNDALL_FN Mask operator<(Float a, Float b) { return {hn::Lt(a.raw, b.raw)}; }
TYNDALL_FN Mask operator<=(Float a, Float b) { return {hn::Le(a.raw, b.raw)}; }
TYNDALL_FN Mask operator>(Float a, Float b) { return b < a; }
TYNDALL_FN Mask operator>=(Float a, Float b) { return b <= a; }
TYNDALL_FN Mask is_nan(Float a) { return {hn::IsNaN(a.raw)}; }
TYNDALL_FN Float select(Mask mask, Float yes, Float no) { return hn::IfThenElse(mask.raw, yes.raw, no.raw); }
TYNDALL_FN Float where(Mask mask, Float yes) { return hn::IfThenElseZero(mask.raw, yes.raw); }
TYNDALL_FN Float min(Float a, Float b) { return hn::Min(a.raw, b.raw); }
TYNDALL_FN Float max(Float a, Float b) { return hn::Max(a.raw, b.raw); }
TYNDALL_FN Float abs(Float a) { return hn::Abs(a.raw); }
TYNDALL_FN Float floor(Float a) { return hn::Floor(a.raw); }
TYNDALL_FN Float ceil(Float a) { return hn::Ceil(a.raw); }
TYNDALL_FN Float sqrt(Float a) { return hn::Sqrt(a.raw); }
TYNDALL_FN Float exp(Float a) { return hn::Exp(FloatTag(), a.raw); }
TYNDALL_FN Float log(Float a) { return hn::Log(FloatTag(), a.raw); }
TYNDALL_FN Float atan(Float a) { return hn::Atan(FloatTag(), a.raw); }

TYNDALL_FN Int operator+(Int a, Int b) { return hn::Add(a.raw, b.raw); }
TYNDALL_FN Int operator-(Int a, Int b) { return hn::Sub(a.raw, b.raw); }
TYNDALL_FN Int operator*(Int a, Int b) { return hn::Mul(a.raw, b.raw); }
TYNDALL_FN Int operator&(Int a, Int b) { return hn::And(a.raw, b.raw); }
TYNDALL_FN Int operator^(Int a, Int b) { return hn::Xor(a.raw, b.raw); }
TYNDALL_FN Int operator>>(Int a, int shift) { return hn::ShiftRightSame(a.raw, shift); }
TYNDALL_FN Int operator<<(Int a, int shift) { return hn::ShiftLeftSame(a.raw, shift); }
TYNDALL_FN Mask operator<(Int a, Int b) { return {hn::RebindMask(FloatTag(), hn::Lt(a.raw, b.raw))}; }
TYNDALL_FN Int select(Mask mask, Int yes, Int no) {
  return hn::IfThenElse(hn::RebindMask(IntTag(), mask.raw), yes.raw, no.raw);
}
TYNDALL_FN Int min(Int a, Int b) { return hn::Min(a.raw, b.raw); }
TYNDALL_FN Int max(Int a, Int b) { return hn::Max(a.raw, b.raw); }

TYNDALL_FN Int to_int(Float a) { return hn::ConvertTo(IntTag(), a.raw); }
TYNDALL_FN Float to_float(Int a) { return hn::ConvertTo(FloatTag(), a.raw); }
TYNDALL_FN Int to_bits(Float a) { return hn::BitCast(IntTag(), a.raw); }
TYNDALL_FN Float from_bits(Int a) { return hn::BitCast(FloatTag(), a.raw); }
TYNDALL_FN Int wrapping_add(Int a, Int b) { return a + b; }
TYNDALL_FN Int wrapping_multiply(Int a, Int b) { return a * b; }

TYNDALL_FN int first_bit(unsigned word) { return __builtin_ctz(word); }

TYNDALL_FN Int lane_index() { return hn::Iota(IntTag(), 0); }
TYNDALL_FN float first_lane(Float a) { return hn::GetLane(a.raw); }
TYNDALL_FN float lowest(Float a) { return hn::GetLane(hn::MinOfLanes(FloatTag(), a.raw)); }
TYNDALL_FN float highest(Float a) { return hn::GetLane(hn::MaxOfLanes(FloatTag(), a.raw)); }
TYNDALL_FN float total(Float a) { return hn::GetLane(hn::SumOfLanes(FloatTag(), a.raw)); }

TYNDALL_FN Float load(const float* from) { return hn::LoadU(FloatTag(), from); }
TYNDALL_FN Int load(const int* from) { return hn::LoadU(IntTag(), from); }
TYNDALL_FN void store(float* to, Float a) { hn::StoreU(a.raw, FloatTag(), to); }
TYNDALL_FN void store(int* to, Int a) { hn::StoreU(a.raw, IntTag(), to); }
TYNDALL_FN Float gather(const float* table, Int index) { return hn::GatherIndex(FloatTag(), table, index.raw); }

TYNDALL_FN Float load_strided(const float* from, std::ptrdiff_t stride, int count) {
  if (stride == 1 && count >= kLanes) return load(from);
  float values[kLanes];
  for (int i = 0; i < kLanes; ++i) values[i] = from[std::min(i, count - 1) * stride];
  return load(values);
}

TYNDALL_FN void store_strided(float* to, std::ptrdiff_t stride, int count, Float a) {
  if (stride == 1 && count >= kLanes) return store(to, a);
  float values[kLanes];
  store(values, a);
  for (int i = 0; i < std::min(count, kLanes); ++i) to[i * stride] = values[i];
}

TYNDALL_FN void add_to(int* counter, int amount) {
  if (amount != 0) std::atomic_ref(*counter).fetch_add(amount, std::memory_order_relaxed);
}

// Reading first keeps the flag's cache line shared.
TYNDALL_FN void set_flag(int* flag) {
  const std::atomic_ref shared(*flag);
  if (shared.load(std::memory_order_relaxed) == 0) shared.store(1, std::memory_order_relaxed);
}

TYNDALL_FN void raise(float* table, Int index, Float a) {
  int places[kLanes];
  float values[kLanes];
  store(places, index);
  store(values, a);
  for (int i = 0; i < kLanes; ++i) {
    const std::atomic_ref slot(table[places[i]]);
    float held = slot.load(std::memory_order_relaxed);
    while (held < values[i] && !slot.compare_exchange_weak(held, values[i], std::memory_order_relaxed)) {
    }
  }
}

TYNDALL_FN int store_where(Mask mask, int* to, Int a) {
  return static_cast<int>(hn::CompressStore(a.raw, hn::RebindMask(IntTag(), mask.raw), IntTag(), to));
}

struct Float4 {
  Float v[4];
};

TYNDALL_FN Float4 load3(const float* from) {
  Float4 a;
  hn::LoadInterleaved3(FloatTag(), from, a.v[0].raw, a.v[1].raw, a.v[2].raw);
  a.v[3] = 0.F;
  return a;
}

TYNDALL_FN Float4 load4(const float* from) {
  Float4 a;
  hn::LoadInterleaved4(FloatTag(), from, a.v[0].raw, a.v[1].raw, a.v[2].raw, a.v[3].raw);
  return a;
}

TYNDALL_FN void store2(float* to, Float a, Float b) { hn::StoreInterleaved2(a.raw, b.raw, FloatTag(), to); }

TYNDALL_FN void store3(float* to, const Float4& a) {
  hn::StoreInterleaved3(a.v[0].raw, a.v[1].raw, a.v[2].raw, FloatTag(), to);
}

TYNDALL_FN void store4(float* to, const Float4& a) {
  hn::StoreInterleaved4(a.v[0].raw, a.v[1].raw, a.v[2].raw, a.v[3].raw, FloatTag(), to);
}

#if HWY_TARGET == HWY_SCALAR

TYNDALL_FN Float4 gather4(const float* table, Int index) {
  const float* first = table + hn::GetLane(index.raw);
  return {{first[0], first[1], first[2], first[3]}};
}

TYNDALL_FN Float load_rows(const float* from, std::ptrdiff_t /*stride*/) { return *from; }
#else

// The four floats at index[0], those at index[4], and so on to fill a vector.
template <class Tag>
TYNDALL_FN hn::Vec<Tag> load_quads(Tag tag, const float* table, const int* index) {
  if constexpr (hn::MaxLanes(Tag()) == 4) {
    return hn::LoadU(tag, table + *index);
  } else {
    const hn::Half<Tag> half;
    return hn::Combine(tag, load_quads(half, table, index + hn::MaxLanes(half)), load_quads(half, table, index));
  }
}

// Rows of four floats, `stride` apart, to fill a vector. The CPU alone has this.
TYNDALL_FN Float load_rows(const float* from, std::ptrdiff_t stride) {
  int starts[kLanes];
  for (int i = 0; i < kLanes; i += 4) starts[i] = static_cast<int>(i / 4 * stride);
  return load_quads(FloatTag(), from, starts);
}

// One load a lane and a transpose: less time than a single hardware gather, for four times the data.
TYNDALL_FN Float4 gather4(const float* table, Int index) {
  const FloatTag tag;
  const hn::Repartition<std::uint64_t, FloatTag> pairs;
  alignas(64) int at[kLanes];
  hn::Store(index.raw, IntTag(), at);
  asm("" : "+m"(at));  // Read the indices back from memory: extracting them from the register is slower.
  const auto a = load_quads(tag, table, at);
  const auto b = load_quads(tag, table, at + 1);
  const auto c = load_quads(tag, table, at + 2);
  const auto d = load_quads(tag, table, at + 3);
  const auto ab01 = hn::BitCast(pairs, hn::InterleaveLower(tag, a, b));
  const auto ab23 = hn::BitCast(pairs, hn::InterleaveUpper(tag, a, b));
  const auto cd01 = hn::BitCast(pairs, hn::InterleaveLower(tag, c, d));
  const auto cd23 = hn::BitCast(pairs, hn::InterleaveUpper(tag, c, d));
  return {{hn::BitCast(tag, hn::InterleaveLower(pairs, ab01, cd01)),
           hn::BitCast(tag, hn::InterleaveUpper(pairs, ab01, cd01)),
           hn::BitCast(tag, hn::InterleaveLower(pairs, ab23, cd23)),
           hn::BitCast(tag, hn::InterleaveUpper(pairs, ab23, cd23))}};
}

#endif

TYNDALL_FN Float lookup16(const float* table, Int index) {
  if constexpr (kLanes < 8) return gather(table, index);
  const auto within = hn::IndicesFromVec(FloatTag(), (kLanes == 16 ? index : index & (kLanes - 1)).raw);
  const Float low = hn::TableLookupLanes(load(table).raw, within);
  if constexpr (kLanes == 16) return low;
  return select(index < 8, low, hn::TableLookupLanes(load(table + 8).raw, within));
}

TYNDALL_FN Float lookup8(const float* table, Int index) {
  if constexpr (kLanes < 8) return gather(table, index);
  return hn::TableLookupLanes(load(table).raw, hn::IndicesFromVec(FloatTag(), index.raw));
}

TYNDALL_FN void prefetch(const float* table, Int index) {
  int places[kLanes];
  store(places, index);
  asm("" : "+m"(places));  // As in gather4.
  for (const int place : places) __builtin_prefetch(table + place);
}

struct Team {
  static constexpr int kStep = kLanes;
};

TYNDALL_FN int first_of(const Team& /*team*/) { return 0; }
TYNDALL_FN void meet(const Team& /*team*/) {}

TYNDALL_KERNELS_END

#endif
