#include "tyndall/parameters.h"

#include <array>
#include <charconv>
#include <cmath>

namespace tyndall {
namespace {

std::string shortest_text(double value) {
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), value).ptr};
}

}  // namespace

std::string light_prefix(std::size_t index) { return "light[" + std::to_string(index) + "]."; }
std::string volume_prefix(std::size_t index) { return "volume[" + std::to_string(index) + "]."; }

std::string describe(const Range& range) {
  const std::string min = shortest_text(range.min);
  if (range.max < Range{}.max) {
    return (range.excludes_min ? "above " + min + ", up to " : min + " to ") + shortest_text(range.max);
  }
  return (range.excludes_min ? "above " + min : min + " or more") + (std::isinf(range.max) ? ", or inf" : "");
}

void check_range(const std::string& key, double value, const Range& range, std::string_view unit) {
  if (range.contains(value)) return;
  const char* fault = std::isfinite(value) ? " is out of range" : " is not a finite number";
  throw InvalidParameter(key, shortest_text(value) + fault + "; it must be " + describe(range) +
                                  (unit.empty() ? "" : ", in " + std::string(unit)));
}

}  // namespace tyndall
