#pragma once

#include <numeric>
#include <span>
#include <vector>

namespace tyndall {

// for_each(visit) calls visit(key, value) for each item, with a key in [0, keys). Writes the values to `sorted` in
// stable order of key. Afterwards key k has the places from starts[k] to before starts[k + 1].
template <class ForEach>
void counting_sort(int keys, ForEach for_each, int* sorted, std::vector<int>& starts) {
  starts.assign(keys + 2, 0);
  for_each([counts = starts.data() + 2](int key, int /*value*/) { ++counts[key]; });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  for_each([sorted, next = starts.data() + 1](int key, int value) { sorted[next[key]++] = value; });
}

inline void counting_sort(int keys, std::span<const int> key_of, const int* values, int* sorted,
                          std::vector<int>& starts) {
  const auto each = [=](auto visit) {
    for (std::size_t i = 0; i < key_of.size(); ++i) visit(key_of[i], values[i]);
  };
  counting_sort(keys, each, sorted, starts);
}

}  // namespace tyndall
