#include "support/picture.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tyndall::test {
namespace {

std::vector<double> values_of(const ImageView& image) {
  std::vector<double> values;
  values.reserve(std::size_t{3} * image.width * image.height);
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x) values.insert(values.end(), image.at(x, y), image.at(x, y) + 3);
  }
  return values;
}

}  // namespace

Picture::Picture(int columns, int rows, int channel_count, float fill)
    : width(columns),
      height(rows),
      channels(channel_count),
      values(std::size_t{1} * columns * rows * channel_count, fill) {}

bool is_sane(const Picture& picture) {
  return std::ranges::all_of(picture.values, [](float value) { return std::isfinite(value) && value >= 0; });
}

Score score(const ImageView& got, const ImageView& want) {
  const std::vector<double> wanted = values_of(want);
  std::vector<double> errors = values_of(got);
  const auto count = static_cast<double>(wanted.size());
  const double mean = std::accumulate(wanted.begin(), wanted.end(), 0.) / count;
  for (std::size_t i = 0; i < errors.size(); ++i) {
    const double error = errors[i] == wanted[i] ? 0 : std::abs(errors[i] - wanted[i]) / (wanted[i] + mean);
    errors[i] = std::isfinite(error) ? error : 1e9;
  }
  const auto tail = errors.begin() + static_cast<std::ptrdiff_t>(0.999 * count);
  std::nth_element(errors.begin(), tail, errors.end());
  return {100 * std::sqrt(std::inner_product(errors.begin(), errors.end(), errors.begin(), 0.) / count), 100 * *tail,
          100 * *std::max_element(tail, errors.end())};
}

Picture weighted_sum(const Picture& a, double a_weight, const Picture& b, double b_weight) {
  Picture sum = a;
  std::ranges::transform(a.values, b.values, sum.values.begin(),
                         [&](double x, double y) { return static_cast<float>(x * a_weight + y * b_weight); });
  return sum;
}

Picture greater_of(const Picture& a, const Picture& b) {
  Picture greater = a;
  std::ranges::transform(a.values, b.values, greater.values.begin(), [](float x, float y) { return std::max(x, y); });
  return greater;
}

ImageView thinned(const ImageView& image, int stride) {
  return {image.at(stride / 2, stride / 2), image.width / stride,     image.height / stride, image.channels,
          image.pixel_stride * stride,      image.row_stride * stride};
}

}  // namespace tyndall::test
