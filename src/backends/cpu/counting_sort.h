#pragma once

#include <numeric>
#include <vector>

namespace tyndall {

struct ArrayValue {
  const int* values;
  int operator()(int i) const { return values[i]; }
};

// Writes value(i), for i in [0, count), to `sorted` in stable order of key(i), which is in [0, keys).
// Afterwards key k has the places from starts[k] to before starts[k + 1].
template <class Key, class Value>
void counting_sort(int count, int keys, Key key, Value value, int* sorted, std::vector<int>& starts) {
  starts.assign(keys + 2, 0);
  int* const counts = starts.data() + 2;
  for (int i = 0; i < count; ++i) ++counts[key(i)];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  int* const next = starts.data() + 1;
  for (int i = 0; i < count; ++i) sorted[next[key(i)]++] = value(i);
}

}  // namespace tyndall
