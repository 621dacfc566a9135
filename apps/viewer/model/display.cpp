#include "model/display.h"

#include <algorithm>
#include <bit>

#include "io/image/color.h"
#include "io/threads.h"

namespace tyndall::viewer {
namespace {

// A float's bits are nearly its logarithm. Counted from those of this offset, they index a table over 16 stops.
constexpr float kToe = 0x1p-10F;
constexpr float kBrightest = 63.9F;
constexpr unsigned kStopBits = 23;
constexpr unsigned kCurveShift = 15;
constexpr unsigned kCubeShift = 21;
constexpr int kCurveSize = 16U << (kStopBits - kCurveShift);
constexpr int kCubeSide = (16U << (kStopBits - kCubeShift)) + 1;

// NaN becomes 0.
std::uint32_t place_of(float level) {
  return std::bit_cast<std::uint32_t>(std::min(kBrightest, std::max(kToe, level + kToe))) -
         std::bit_cast<std::uint32_t>(kToe);
}
float level_at(std::uint32_t place) { return std::bit_cast<float>(place + std::bit_cast<std::uint32_t>(kToe)) - kToe; }

std::uint32_t pack(std::uint32_t red, std::uint32_t green, std::uint32_t blue) {
  return red | green << 8U | blue << 16U | 0xFF000000U;
}
// NOLINTNEXTLINE(bugprone-incorrect-roundings): it is never negative, and lround() is a call for each pixel.
std::uint32_t code_of(float signal) { return static_cast<int>(std::min(1.F, std::max(0.F, signal)) * 255 + 0.5F); }

template <class Convert>
void fill(const ImageView& image, Bytes& bytes, Convert convert) {
  bytes.width = image.width;
  bytes.height = image.height;
  bytes.pixels.resize(static_cast<std::size_t>(image.width) * image.height);
  io::for_each_band(image.height, [&](int first, int last) {
    // Copies, which no store of a pixel can be taken to change.
    const ImageView from = image;
    const Convert own = convert;
    for (int y = first; y < last; ++y) {
      std::uint32_t* row = &bytes.pixels[static_cast<std::size_t>(y) * from.width];
      for (int x = 0; x < from.width; ++x) row[x] = own(from.at(x, y));
    }
  });
}

// Between the four corners of the tetrahedron that the colour lies in.
std::uint32_t look_up(const std::array<float, 4>* cube, const float* rgb, float gain) {
  constexpr std::array<std::uint32_t, 3> kStrides = {1, kCubeSide, kCubeSide * kCubeSide};
  constexpr std::uint32_t kCell = 1U << kCubeShift;
  // Each has its share of the cell above its stride, so that they sort by the share.
  std::array<std::uint64_t, 3> axes{};
  for (std::size_t c = 0; c < 3; ++c) {
    const std::uint32_t place = place_of(rgb[c] * gain);
    cube += std::size_t{place / kCell} * kStrides[c];
    axes[c] = std::uint64_t{place % kCell} << 32U | kStrides[c];
  }
  const std::uint64_t most = std::max({axes[0], axes[1], axes[2]});
  const std::uint64_t least = std::min({axes[0], axes[1], axes[2]});
  std::array<float, 4> sum = *cube;
  for (const std::uint64_t axis : {most, axes[0] + axes[1] + axes[2] - most - least, least}) {
    const float share = static_cast<float>(static_cast<int>(axis >> 32U)) / kCell;
    const std::array<float, 4>* next = cube + static_cast<std::uint32_t>(axis);
    for (std::size_t c = 0; c < 4; ++c) sum[c] += share * ((*next)[c] - (*cube)[c]);
    cube = next;
  }
  return pack(code_of(sum[0]), code_of(sum[1]), code_of(sum[2]));
}

}  // namespace

void Display::configure(const io::Transfer& transfer, const std::optional<io::Primaries>& primaries) {
  from_ = primaries ? *primaries : io::default_primaries();
  to_ = transfer.needs_config() ? io::default_primaries() : io::kRec709;
  transfer_ = transfer;
  const std::string identity = std::to_string(static_cast<int>(transfer.curve)) + std::to_string(transfer.gamma) +
                               transfer.display + "/" + transfer.name + "/" + io::gamut_name(from_);
  if (identity == identity_) return;

  const bool mixes = transfer.needs_config() || !io::same(from_, to_);
  std::vector<std::array<float, 4>> table(mixes ? kCubeSide * kCubeSide * kCubeSide : kCurveSize);
  for (std::uint32_t i = 0; i < table.size(); ++i) {
    const auto node = [&](std::uint32_t stride) { return level_at(i / stride % kCubeSide << kCubeShift); };
    const float level = level_at((2 * (i % kCurveSize) + 1) << (kCurveShift - 1));
    table[i] = mixes ? std::array{node(1), node(kCubeSide), node(kCubeSide * kCubeSide), 0.F}
                     : std::array{level, level, level, 0.F};
  }
  const MutableImageView row{table.data()->data(), static_cast<int>(table.size()), 1, 3, 4};
  io::convert_primaries(from_, to_)(row);
  io::encoder_for(transfer)(row);
  curve_.resize(mixes ? 0 : kCurveSize);
  for (std::size_t i = 0; i < curve_.size(); ++i) curve_[i] = code_of(table[i][0]);
  cube_ = mixes ? std::move(table) : decltype(cube_)();
  identity_ = identity;
}

void Display::draft(const ImageView& image, float gain, Bytes& bytes) const {
  if (curve_.empty())
    return fill(image, bytes, [cube = cube_.data(), gain](const float* rgb) { return look_up(cube, rgb, gain); });
  fill(image, bytes, [curve = curve_.data(), gain](const float* rgb) {
    const auto code = [&](int c) { return curve[place_of(rgb[c] * gain) >> kCurveShift]; };
    return pack(code(0), code(1), code(2));
  });
}

void Display::exact(const ImageView& image, float gain, Bytes& bytes) {
  if (scratch_.width() != image.width || scratch_.height() != image.height)
    scratch_ = io::Image(io::plain_frame(image.width, image.height), 3);
  io::for_each_band(image.height, [&, to = scratch_.mutable_view()](int first, int last) {
    for (int y = first; y < last; ++y) {
      for (int x = 0; x < image.width; ++x)
        std::transform(image.at(x, y), image.at(x, y) + 3, to.at(x, y), [&](float level) { return level * gain; });
    }
  });
  scratch_.primaries = from_;
  io::change_primaries(scratch_, to_);
  io::encode_color(scratch_, {io::Format::png, 8, false, transfer_});
  fill(scratch_.view(), bytes,
       [](const float* rgb) { return pack(code_of(rgb[0]), code_of(rgb[1]), code_of(rgb[2])); });
}

}  // namespace tyndall::viewer
