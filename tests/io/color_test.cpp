#include "io/image/color.h"

#include <cmath>
#include <numeric>

#include "fixture.h"

namespace tyndall::io {
namespace {

using testing::AnyOf;
using testing::Each;
using testing::ElementsAre;
using testing::FloatEq;

const Encoding kPng = {Format::png, 8, false, {Curve::srgb}, true};

Image flat(const std::vector<float>& color) {
  Image image(ExrPart{}.frame, static_cast<int>(color.size()));
  for (std::size_t i = 0; i < image.pixels.size(); ++i) image.pixels[i] = color[i % color.size()];
  return image;
}

float converted(const Conversion& convert, float value) {
  std::array<float, 3> color = {value, value, value};
  convert({color.data(), 1, 1, 3});
  return color[1];
}

TEST(Transfer, MatchesPublishedValues) {
  EXPECT_NEAR(converted(decoder_for({Curve::srgb}), 0.5F), 0.21404, 1e-5);
  EXPECT_NEAR(converted(encoder_for({Curve::srgb}), 0.18F), 0.46136, 1e-5);
  // The toe that meets the curve at a tangent, whose slope the standard rounds to 12.92.
  EXPECT_NEAR(converted(encoder_for({Curve::srgb}), 0.001F), 0.0129232, 1e-7);
  EXPECT_NEAR(converted(encoder_for({Curve::rec709}), 0.18F), 0.409, 5e-4);
  EXPECT_NEAR(converted(decoder_for({Curve::gamma, 2.2F}), 0.5F), 0.21764, 1e-5);
  EXPECT_NEAR(converted(decoder_for({Curve::log}), 95.0F / 1023), 0, 1e-7);
  EXPECT_NEAR(converted(decoder_for({Curve::log}), 685.0F / 1023), 1, 1e-6);
  EXPECT_NEAR(converted(decoder_for({Curve::log}), 1), 13.52, 0.01);
}

TEST(Transfer, BringsEverySixteenBitCodeBack) {
  for (const Curve curve : {Curve::linear, Curve::srgb, Curve::rec709, Curve::log, Curve::gamma}) {
    const Conversion decode = decoder_for({curve, 2.2F});
    const Conversion encode = encoder_for({curve, 2.2F});
    for (int code = 0; code <= 65535; ++code) {
      ASSERT_EQ(std::lround(converted(encode, converted(decode, static_cast<float>(code) / 65535)) * 65535), code);
    }
  }
}

TEST(Primaries, AreKnownByTheNamesThatConfigsUse) {
  for (const char* name : {"ACEScg", "ACES - ACEScg", "lin_ap1_scene", "Linear ACEScg"}) {
    EXPECT_EQ(gamut_name(primaries_named(name).value()), "ACEScg") << name;
  }
  for (const char* name :
       {"Linear Rec.709 (sRGB)", "lin_rec709_scene", "Utility - Linear - sRGB", "scene-linear Rec.709-sRGB"}) {
    EXPECT_EQ(primaries_named(name), kRec709) << name;
  }
  for (const char* name : {"", "Linear", "sRGB", "ACEScct", "Rec.709"}) EXPECT_FALSE(primaries_named(name)) << name;
}

TEST(Dither, KeepsTheMeanBetweenTwoCodes) {
  const float light = converted(decoder_for(kPng.transfer), 100.3F / 255);
  Image image = flat({light, light, light});
  encode_color(image, kPng);
  EXPECT_THAT(image.pixels, Each(AnyOf(FloatEq(100.0F / 255), FloatEq(101.0F / 255))));
  const double sum = std::accumulate(image.pixels.begin(), image.pixels.end(), 0.0);
  EXPECT_NEAR(255 * sum / static_cast<double>(image.pixels.size()), 100.3, 0.01);
}

TEST(Dither, LeavesEveryWholeCodeAlone) {
  for (int code = 0; code <= 255; ++code) {
    const float signal = static_cast<float>(code) / 255;
    const Image stored = flat({signal, signal, signal, static_cast<float>(1 + code * 7 % 255) / 255});
    Image image = stored;
    image.encoding = kPng;
    decode_color(image);
    encode_color(image, kPng);
    ASSERT_TRUE(image.pixels == stored.pixels) << code;
  }
}

TEST(Dither, RoundsEveryLevelToACodeBesideIt) {
  for (const Curve curve : {Curve::srgb, Curve::rec709}) {
    Image image(plain_frame(4096, 4), 3);
    for (float level = 1e-5F; float& sample : image.pixels) sample = level *= 1.000234F;
    Image exact = image;
    encoder_for({curve})(exact.mutable_view());
    encode_color(image, {Format::png, 8, false, {curve}});
    EXPECT_THAT(image.pixels, testing::Pointwise(testing::FloatNear(0.99F / 255), exact.pixels));
  }
}

TEST(Encoding, ClampsWhatAnIntegerCannotHold) {
  Image image = flat({NAN, -1, INFINITY});
  encode_color(image, kPng);
  EXPECT_THAT(pixel(image.view(), 5, 5), ElementsAre(0, 0, 1));
}

TEST(Encoding, KeepsLightOverAClearSky) {
  Image image = flat({0.2F, 0.1F, 0, 0});
  encode_color(image, kPng);
  image.encoding = kPng;
  decode_color(image);
  EXPECT_THAT(pixel(image.view(), 5, 5), testing::Pointwise(testing::FloatNear(0.002F), {0.2F, 0.1F, 0.0F, 0.2F}));
}

}  // namespace
}  // namespace tyndall::io
