#include "halves.h"

#include <algorithm>
#include <cmath>

#include "io/image/image.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "halves.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tyndall::ofx::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Elsewhere Highway emulates halves, and loses infinity.
constexpr bool kHasHalves = HWY_TARGET <= HWY_AVX2;
constexpr hn::CappedTag<float, 8> kFloats;
constexpr hn::Rebind<hwy::float16_t, decltype(kFloats)> kHalves;
constexpr int kCount = hn::MaxLanes(kFloats);

void widen_run(const Imath::half* from, int count, float* to) {
  int i = 0;
  for (; kHasHalves && i + kCount <= count; i += kCount) {
    const auto halves = hn::LoadU(kHalves, reinterpret_cast<const hwy::float16_t*>(from + i));
    hn::StoreU(hn::PromoteTo(kFloats, halves), kFloats, to + i);
  }
  std::copy(from + i, from + count, to + i);
}

void narrow_run(const float* from, int count, Imath::half* to) {
  int i = 0;
  for (; kHasHalves && i + kCount <= count; i += kCount) {
    const auto values = hn::LoadU(kFloats, from + i);
    const auto most = hn::Set(kFloats, io::kHalfMax);
    const auto held =
        hn::IfThenElse(hn::And(hn::IsFinite(values), hn::Abs(values) > most), hn::CopySign(most, values), values);
    hn::StoreU(hn::DemoteTo(kHalves, held), kHalves, reinterpret_cast<hwy::float16_t*>(to + i));
  }
  for (; i < count; ++i) to[i] = std::isinf(from[i]) ? from[i] : std::clamp(from[i], -io::kHalfMax, io::kHalfMax);
}

}  // namespace
}  // namespace tyndall::ofx::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tyndall::ofx {

HWY_EXPORT(widen_run);
HWY_EXPORT(narrow_run);

void widen(const Imath::half* from, int count, float* to) { HWY_DYNAMIC_DISPATCH(widen_run)(from, count, to); }
void narrow(const float* from, int count, Imath::half* to) { HWY_DYNAMIC_DISPATCH(narrow_run)(from, count, to); }

}  // namespace tyndall::ofx
#endif
