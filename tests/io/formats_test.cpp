// PNG, JPEG, TIFF, DPX and TGA. Files are written and read back with OpenImageIO itself, as bare codes.
#include <OpenImageIO/imageio.h>

#include <algorithm>

#include "fixture.h"
#include "io/image/output.h"

namespace tyndall::io {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::FloatNear;
using testing::HasSubstr;
using testing::Pointwise;

using Formats = InFolder;
using Attributes = std::vector<OIIO::ParamValue>;

constexpr float kHalfSrgb = 0.21586F;  // the light of code 128

struct Stored {
  OIIO::ImageSpec spec;
  std::vector<float> signal;
};

// The signal repeats to fill the frame.
void store(const std::string& path, int channels, const OIIO::TypeDesc& type, const std::vector<float>& signal,
           const Attributes& attributes = {}) {
  OIIO::ImageSpec spec(kSide, kSide, channels, type);
  for (const OIIO::ParamValue& attribute : attributes) spec.extra_attribs.push_back(attribute);
  std::vector<float> samples(kSide * kSide * channels);
  for (std::size_t i = 0; i < samples.size(); ++i) samples[i] = signal[i % signal.size()];
  const auto file = OIIO::ImageOutput::create(path);
  ASSERT_TRUE(file->open(path, spec) && file->write_image(OIIO::TypeFloat, samples.data()) && file->close());
}

Stored fetch(const std::string& path) {
  OIIO::ImageSpec config;
  config.attribute("oiio:UnassociatedAlpha", 1);
  const auto file = OIIO::ImageInput::open(path, &config);
  if (!file) throw std::runtime_error(OIIO::geterror());
  Stored stored = {file->spec(), std::vector<float>(file->spec().image_pixels() * file->spec().nchannels)};
  EXPECT_TRUE(file->read_image(0, 0, 0, stored.spec.nchannels, OIIO::TypeFloat, stored.signal.data()));
  return stored;
}

// Every code from 1 up, so that no alpha is 0.
std::vector<float> ramp(int max_code) {
  std::vector<float> signal;
  for (int code = 1; code <= max_code; ++code)
    signal.push_back(static_cast<float>(code) / static_cast<float>(max_code));
  return signal;
}

void save(const std::filesystem::path& path, const Image& image) { write_outputs({&path, 1}, image); }

TEST_F(Formats, DecodeIntegersFromSrgbByDefault) {
  for (const char* path : {"a.png", "a.JPG", "a.tif", "a.dpx", "a.tga"}) {
    store(path, 3, OIIO::TypeUInt8, {128.0F / 255}, {{"dpx:Transfer", "Undefined"}});
    EXPECT_THAT(read_color(path).pixels, Each(FloatNear(kHalfSrgb, 1e-5F))) << path;
  }
}

TEST_F(Formats, TurnAPhotographAsItsExifSays) {
  // Exif says which sides the stored first row and first column are. Here are the corners that those make.
  constexpr std::array<std::array<int, 2>, 8> kFirstPixel = {
      {{0, 0}, {1, 0}, {1, 1}, {0, 1}, {0, 0}, {1, 0}, {1, 1}, {0, 1}}};
  for (const std::string path : {"a.jpg", "a.tif"}) {
    for (int orientation = 1; orientation <= 8; ++orientation) {
      OIIO::ImageSpec spec(16, 8, 1, OIIO::TypeUInt8);
      spec.attribute("Orientation", orientation);
      spec.attribute("tiff:write_exif", 0);
      std::vector<float> signal(16 * 8);
      signal[0] = 1;
      const auto file = OIIO::ImageOutput::create(path);
      ASSERT_TRUE(file->open(path, spec) && file->write_image(OIIO::TypeFloat, signal.data()) && file->close());
      const Image image = read_color(path);
      const auto [right, bottom] = kFirstPixel.at(orientation - 1);
      EXPECT_EQ(image.width(), orientation < 5 ? 16 : 8);
      EXPECT_GT(*image.view().at(right * (image.width() - 1), bottom * (image.height() - 1)), 0.8F)
          << path << orientation;
    }
  }
}

TEST_F(Formats, KeepThePlatesColourProfile) {
  // A header with no tags: its length, version, class, spaces, signature and the white of D50.
  std::string profile(400, '\0');
  profile.replace(2, 2, "\1\x90").replace(8, 1, "\4").replace(12, 12, "mntrRGB XYZ ").replace(36, 4, "acsp");
  profile.replace(68, 12, std::string("\0\0\xF6\xD6\0\1\0\0\0\0\xD3\x2D", 12));
  for (std::size_t i = 132; i < profile.size(); ++i) profile[i] = static_cast<char>(i * 7);
  const OIIO::TypeDesc bytes(OIIO::TypeDesc::UINT8, static_cast<int>(profile.size()));
  store("a.jpg", 3, OIIO::TypeUInt8, {0.5F}, {{"ICCProfile", bytes, 1, profile.data()}});
  for (const char* path : {"b.jpg", "b.png", "b.tif"}) {
    save(path, read_color("a.jpg"));
    const Stored stored = fetch(path);
    const OIIO::ParamValue* kept = stored.spec.find_attribute("ICCProfile");
    ASSERT_NE(kept, nullptr) << path;
    EXPECT_EQ(std::string(static_cast<const char*>(kept->data()), kept->datasize()), profile) << path;
    EXPECT_NEAR(stored.signal[0], 0.5F, 0.005F) << path;
  }
}

TEST_F(Formats, DecodeAsTheFileDeclares) {
  const auto light_of = [](const std::string& path, float signal, const Attributes& attributes) {
    store(path, 3, OIIO::TypeUInt16, {signal}, attributes);
    return read_color(path).pixels.at(0);
  };
  EXPECT_NEAR(light_of("a.png", 0.5F, {{"oiio:ColorSpace", "Linear"}}), 0.5, 1e-4);
  EXPECT_NEAR(light_of("a.png", 0.5F, {{"oiio:ColorSpace", "Gamma1.8"}}), 0.28717, 1e-4);
  EXPECT_NEAR(light_of("a.dpx", 0.5F, {{"dpx:Transfer", "Linear"}}), 0.5, 1e-4);
  EXPECT_NEAR(light_of("a.dpx", 0.409F, {{"dpx:Transfer", "ITU-R 709-4"}}), 0.18, 1e-3);
  EXPECT_NEAR(light_of("a.dpx", 685.0F / 1023, {{"dpx:Transfer", "Logarithmic"}}), 1, 1e-3);
  EXPECT_NEAR(light_of("a.dpx", 685.0F / 1023, {{"dpx:Transfer", "Printing density"}}), 1, 1e-3);
}

TEST_F(Formats, DecodeAsTheShotOverrules) {
  store("a.tif", 3, OIIO::TypeUInt8, {0.2F});
  const Shot shot = load({"plate.image=a.tif", "plate.transfer=linear", "light.cookie.file=a.tif"});
  EXPECT_NEAR(*shot.scene().plate.image.at(0, 0), 0.2, 1e-6);
  EXPECT_NEAR(*shot.scene().lights.at(0).cookie.image.at(0, 0), 0.033105, 1e-6);
}

TEST_F(Formats, LineariseBeforePremultiplying) {
  store("a.png", 4, OIIO::TypeUInt8, {128.0F / 255, 1, 0, 0.2F}, {{"oiio:UnassociatedAlpha", 1}});
  store("grey.png", 2, OIIO::TypeUInt8, {128.0F / 255, 0.2F}, {{"oiio:UnassociatedAlpha", 1}});
  store("premultiplied.tif", 4, OIIO::TypeUInt16, {0.2F * 128 / 255, 0.2F, 0, 0.2F});
  const float dim = kHalfSrgb * 0.2F;
  const auto corner = [](const char* path) { return pixel(read_color(path).view(), 0, 0); };
  EXPECT_THAT(corner("a.png"), Pointwise(FloatNear(1e-5F), {dim, 0.2F, 0.0F, 0.2F}));
  EXPECT_THAT(corner("grey.png"), Pointwise(FloatNear(1e-5F), {dim, dim, dim, 0.2F}));
  EXPECT_THAT(corner("premultiplied.tif"), Pointwise(FloatNear(1e-5F), {dim, 0.2F, 0.0F, 0.2F}));
}

TEST_F(Formats, NeverConvertDepth) {
  store("a.png", 1, OIIO::TypeUInt16, {0.2F}, {{"oiio:ColorSpace", "sRGB"}});
  store("a.tif", 1, OIIO::TypeFloat, {123.5F});
  EXPECT_THAT(read_depth("a.png").pixels, Each(FloatNear(0.2F, 1e-7F)));
  EXPECT_THAT(read_depth("a.tif").pixels, Each(123.5F));
}

TEST_F(Formats, EncodeLinearLightToSuitEach) {
  write_exr("grey.exr", {{"Y", 0.18F}, {"A", 1}});
  const auto expect_written = [](const char* path, const OIIO::TypeDesc& type, int channels, double signal) {
    SCOPED_TRACE(path);
    save(path, read_color("grey.exr"));
    const Stored stored = fetch(path);
    EXPECT_EQ(stored.spec.format, type);
    EXPECT_EQ(stored.spec.nchannels, channels);
    EXPECT_NEAR(stored.signal.at(0), signal, 1.0 / 255);
    EXPECT_NEAR(read_color(path).pixels.at(0), 0.18, 0.003);
  };
  expect_written("out.png", OIIO::TypeUInt8, 4, 0.46136);
  expect_written("out.jpg", OIIO::TypeUInt8, 3, 0.46136);
  expect_written("out.tif", OIIO::TypeFloat, 4, 0.18);
  expect_written("out.dpx", OIIO::TypeUInt16, 4, 468.0 / 1023);
}

TEST_F(Formats, KeepOnlyTheDisplayWindow) {
  const auto column = [](int x, int /*y*/) { return static_cast<float>(x + 10); };
  write_exr_parts("wide.exr", {{{{"Y", column}}, {{-8, -8, 12, 20}, {0, 0, 6, 1}, 2}}});
  save("out.tif", read_color("wide.exr"));
  EXPECT_THAT(read_depth("out.tif", "G").pixels, ElementsAre(10, 11, 12, 13, 0, 0));
  EXPECT_EQ(read_color("out.tif").frame.pixel_aspect, 2);
}

TEST_F(Formats, GiveAnUnlitPlateBackAsItWas) {
  const auto expect_same = [](const std::string& extension, int channels, int bits, Attributes attributes) {
    SCOPED_TRACE(extension + " of " + std::to_string(bits));
    attributes.emplace_back("oiio:BitsPerSample", bits);
    store("in" + extension, channels, bits == 8 ? OIIO::TypeUInt8 : OIIO::TypeUInt16, ramp((1 << bits) - 1),
          attributes);
    const Outcome outcome = run_tyndall("render shot.toml --set light.intensity=0 --set plate.image=in" + extension +
                                        " -o out" + extension);
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_TRUE(fetch("out" + extension).signal == fetch("in" + extension).signal);
    EXPECT_TRUE(read_color("out" + extension).pixels == read_color("in" + extension).pixels);
  };
  expect_same(".png", 4, 8, {{"oiio:UnassociatedAlpha", 1}});
  expect_same(".png", 3, 16, {{"oiio:ColorSpace", "Gamma2.2"}});
  expect_same(".png", 3, 8, {{"oiio:ColorSpace", "Linear"}});
  expect_same(".tif", 4, 8, {});
  expect_same(".dpx", 3, 10, {{"dpx:Transfer", "Printing density"}});
  expect_same(".dpx", 3, 12, {{"dpx:Transfer", "ITU-R 709-4"}});
}

const io::Attributes kAcesCg = {{"chromaticities", {{0.713, 0.293, 0.165, 0.83, 0.128, 0.044, 0.32168, 0.33767}, ""}}};
// Rec. 709's red, from the ACES documents' matrix.
constexpr std::array kRedInAcesCg = {0.6131F, 0.0702F, 0.0206F};

void write_red_plate(const io::Attributes& attributes) {
  write_exr("plate.exr", {{"R", kRedInAcesCg[0]}, {"G", kRedInAcesCg[1]}, {"B", kRedInAcesCg[2]}, {"Z", 10}},
            attributes);
}

TEST_F(Formats, KeepAcesCgAndConvertCookiesAndPreviews) {
  store("red.png", 3, OIIO::TypeUInt8, {1, 0, 0});
  write_exr("unlabelled.exr", {{"R", 1}, {"G", 0}, {"B", 0}});
  const auto cookie = [](const std::string& file, const std::string& space = "") {
    return pixel(load({"light.cookie.file=" + file, "plate.colorspace=" + space}).scene().lights[0].cookie.image, 0, 0);
  };
  EXPECT_THAT(cookie("red.png"), ElementsAre(1, 0, 0));
  EXPECT_THAT(cookie("red.png", "ACEScg"), Pointwise(FloatNear(2e-4F), kRedInAcesCg));
  for (const io::Attributes& label : {io::Attributes{{"arnold/color_space", {{}, "ACEScg"}}}, kAcesCg}) {
    write_red_plate(label);
    EXPECT_THAT(cookie("red.png"), Pointwise(FloatNear(2e-4F), kRedInAcesCg));
    EXPECT_THAT(cookie("unlabelled.exr"), ElementsAre(1, 0, 0));
  }
  ASSERT_EQ(run_tyndall("render shot.toml --set light.intensity=0 -o out.exr -o out.png").err, "");
  EXPECT_TRUE(read_color("out.exr").pixels == read_color("plate.exr").pixels);
  EXPECT_EQ(gamut_name(read_color("out.exr").primaries.value()), "ACEScg");
  EXPECT_THAT(pixel(read_color("out.png").view(), 0, 0), Pointwise(FloatNear(0.01F), {1, 0, 0}));
}

TEST_F(Formats, FollowTheOpenColorIoConfig) {
  write_text("studio.ocio", R"(ocio_profile_version: 2
roles: {default: ACEScg, scene_linear: ACEScg}
displays:
  Monitor: [!<View> {name: Root, colorspace: root}, !<View> {name: Plain, colorspace: ACEScg}]
colorspaces:
  - !<ColorSpace> {name: ACEScg}
  - !<ColorSpace> {name: root, to_scene_reference: !<ExponentTransform> {value: 2}}
)");
  const auto render = [](const std::string& options) {
    return run_tyndall("render shot.toml --set light.intensity=0 " + options, "OCIO=studio.ocio").err;
  };
  EXPECT_EQ(render("-o default.png"), "");
  EXPECT_NEAR(fetch("default.png").signal[0], 0.5, 1. / 255);
  EXPECT_EQ(render("-o plain.png --set output.view=Plain"), "");
  EXPECT_NEAR(fetch("plain.png").signal[0], 0.25, 1. / 255);

  store("in.tif", 3, OIIO::TypeUInt16, {0.6F});
  EXPECT_EQ(render("-o out.exr -o out.tif --set plate.image=in.tif --set plate.colorspace=root"), "");
  EXPECT_NEAR(read_color("out.exr").pixels[0], 0.36, 1e-5);
  EXPECT_EQ(gamut_name(read_color("out.exr").primaries.value()), "ACEScg");
  EXPECT_TRUE(fetch("out.tif").signal == fetch("in.tif").signal);

  EXPECT_THAT(render("-o out.png --set output.view=Film"), HasSubstr("no view \"Film\"; choose from Root, Plain"));
  EXPECT_THAT(load_error({"plate.colorspace=root"}), HasSubstr("\"root\" needs an OpenColorIO config; set $OCIO"));
}

TEST_F(Formats, NeedTheRangeOfIntegerDepth) {
  store("z.png", 1, OIIO::TypeUInt16, {0.2F});
  EXPECT_THAT(load_error({"plate.depth={ file = 'z.png' }"}),
              HasSubstr("holds integers, which run from 0 to 1; set `range`"));
  ASSERT_EQ(run_tyndall("render shot.toml -o out.exr --pass light --set \"plate.depth={ file = 'z.png', range = [2, "
                        "42], kind = 'z' }\"")
                .err,
            "");
  EXPECT_NEAR(*read_color("out.exr").view().at(kCentre, kCentre), gathered(10), 2e-4);
}

TEST_F(Formats, AreRefusedWhenTruncated) {
  for (const std::string path : {"a.png", "a.jpg", "a.tif", "a.dpx"}) {
    store(path, 3, OIIO::TypeUInt16, ramp(9973));
    truncate_to_half(path);
    const Outcome outcome = run_tyndall("render shot.toml -o out.exr --set plate.image=" + path);
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr(path + " is truncated"));
    EXPECT_EQ(std::count(outcome.err.begin(), outcome.err.end(), '\n'), 1) << outcome.err;
  }
}

}  // namespace
}  // namespace tyndall::io
