#pragma once

#include <cmath>
#include <initializer_list>
#include <random>

#include "support/set.h"

namespace tyndall::test {

// The standard's distributions differ between libraries; its engine does not.
class Random {
 public:
  explicit Random(unsigned seed) : engine_(seed) {}
  double between(double low, double high) {
    return low + (high - low) * (static_cast<double>(engine_()) / 4294967296.);
  }
  double around(double reach) { return between(-reach, reach); }
  double scale_between(double low, double high) { return low * std::pow(high / low, between(0, 1)); }
  bool chance(double probability) { return between(0, 1) < probability; }
  Point offset(double reach) { return {around(reach), around(reach), around(reach)}; }
  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[engine_() % choices.size()];
  }

 private:
  std::mt19937 engine_;
};

}  // namespace tyndall::test
