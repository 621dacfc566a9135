#include "render/crew.h"

#include <algorithm>
#include <vector>

namespace tyndall {
namespace {

std::size_t floats_of(const MutableImageView& image) { return std::size_t{3} * image.width * image.height; }

// The first of the sums that is the same image as this one.
std::size_t original_of(std::span<const Sum> sums, std::size_t index) {
  return std::ranges::find(sums, sums[index].image.data, [](const Sum& sum) { return sum.image.data; }) - sums.begin();
}

bool is_distinct(std::span<const Sum> sums, std::size_t index) {
  return !sums[index].image.empty() && original_of(sums, index) == index;
}

std::vector<MutableImageView> blank_copies(Backend& member, std::span<const Sum> sums) {
  std::size_t floats = 0;
  for (std::size_t i = 0; i < sums.size(); ++i) floats += is_distinct(sums, i) ? floats_of(sums[i].image) : 0;
  float* next = member.reserve(Store::crew_light, floats);
  std::vector<MutableImageView> images(sums.size());
  for (std::size_t i = 0; i < sums.size(); ++i) {
    images[i] = images[original_of(sums, i)];
    if (!is_distinct(sums, i)) continue;
    images[i] = {next, sums[i].image.width, sums[i].image.height, 3};
    next += floats_of(images[i]);
    member.run(Transfer{.to = images[i]}, sums[i].region);
  }
  return images;
}

}  // namespace

// Each member has a fixed share and images of its own, so the order in which they finish changes no bit.
void sum_by_crew(Backend& backend, std::size_t crew, const ParallelFor& threads, std::span<const Sum> sums,
                 std::size_t count, const CrewItem& work) {
  std::vector<std::vector<MutableImageView>> shares(std::max<std::size_t>(std::min(crew, count), 1));
  for (const Sum& sum : sums) shares[0].push_back(sum.image);
  const auto take_share = [&](Backend& member, std::size_t place) {
    if (place > 0) shares[place] = blank_copies(member, sums);
    for (std::size_t item = place; item < count; item += shares.size()) work(member, item, shares[place]);
  };
  if (shares.size() == 1) return take_share(backend, 0);
  backend.share(shares.size(), threads, take_share);
  for (const auto& share : std::span(shares).subspan(1)) {
    for (std::size_t i = 0; i < sums.size(); ++i) {
      if (is_distinct(sums, i))
        backend.run(Transfer{.from = share[i].read_only(), .to = sums[i].image, .adds = true}, sums[i].region);
    }
  }
}

}  // namespace tyndall
