// Transfer functions, colour spaces and views through OpenColorIO, built as a module that is loaded when one is met.
#include <OpenColorIO/OpenColorIO.h>

#include <stdexcept>

#include "io/image/color_space.h"
#include "io/image/views.h"

namespace tyndall::io {
namespace {

namespace ocio = OCIO_NAMESPACE;

const ocio::ConstConfigRcPtr& config() {
  static const ocio::ConstConfigRcPtr loaded = ocio::Config::CreateFromEnv();
  return loaded;
}

// Throws, with the choices, unless `name` is among them.
template <class NameAt>
void check_choice(const std::string& kind, const std::string& name, int count, NameAt name_at) {
  std::string names;
  for (int i = 0; i < count; ++i) {
    if (name == name_at(i)) return;
    names += (i == 0 ? "" : ", ") + std::string(name_at(i));
  }
  throw std::runtime_error("the config has no " + kind + " \"" + name + "\"; choose from " + names);
}

ocio::TransformRcPtr toed_power(double gamma, double offset) {
  const auto curve = ocio::ExponentWithLinearTransform::Create();
  curve->setGamma({gamma, gamma, gamma, 1});
  curve->setOffset({offset, offset, offset, 0});
  return curve;
}

ocio::TransformRcPtr power(double gamma) {
  const auto curve = ocio::ExponentTransform::Create();
  curve->setValue({gamma, gamma, gamma, 1});
  return curve;
}

// Printing density in 10-bit codes: 0.002 a code on a negative of gamma 0.6, black at 95 and white at 685.
ocio::TransformRcPtr cineon() {
  constexpr double kBlack = 0.010797751623277;  // 10^((95 - 685) / 300)
  constexpr double kDecade = 300. / 1023;
  constexpr double kWhite = 685. / 1023;
  const auto curve = ocio::LogAffineTransform::Create();
  curve->setBase(10);
  curve->setLogSideSlopeValue({kDecade, kDecade, kDecade});
  curve->setLogSideOffsetValue({kWhite, kWhite, kWhite});
  curve->setLinSideSlopeValue({1 - kBlack, 1 - kBlack, 1 - kBlack});
  curve->setLinSideOffsetValue({kBlack, kBlack, kBlack});
  curve->setDirection(ocio::TRANSFORM_DIR_INVERSE);
  return curve;
}

ocio::TransformRcPtr from_space(const std::string& name) {
  if (!config()->getColorSpace(name.c_str())) {
    check_choice("colour space", name, config()->getNumColorSpaces(),
                 [](int i) { return config()->getColorSpaceNameByIndex(i); });
  }
  const auto transform = ocio::ColorSpaceTransform::Create();
  transform->setSrc(name.c_str());
  transform->setDst(ocio::ROLE_SCENE_LINEAR);
  return transform;
}

ocio::TransformRcPtr from_view(const Transfer& transfer) {
  const char* display = transfer.display.empty() ? config()->getDefaultDisplay() : transfer.display.c_str();
  check_choice("display", display, config()->getNumDisplays(), [](int i) { return config()->getDisplay(i); });
  const char* view = transfer.name.empty() ? config()->getDefaultView(display) : transfer.name.c_str();
  check_choice("view", view, config()->getNumViews(display), [&](int i) { return config()->getView(display, i); });
  const auto transform = ocio::DisplayViewTransform::Create();
  transform->setSrc(ocio::ROLE_SCENE_LINEAR);
  transform->setDisplay(display);
  transform->setView(view);
  transform->setDirection(ocio::TRANSFORM_DIR_INVERSE);
  return transform;
}

ocio::TransformRcPtr decoding(const Transfer& transfer) {
  switch (transfer.curve) {
    case Curve::srgb: return toed_power(2.4, 0.055);
    // BT.709 rounds the offset to 0.099, which leaves a gap between the curve's two pieces.
    case Curve::rec709: return toed_power(1 / 0.45, 0.09929683);
    case Curve::log: return cineon();
    case Curve::named: return from_space(transfer.name);
    case Curve::view: return from_view(transfer);
    case Curve::linear:
    case Curve::gamma: break;
  }
  return power(transfer.gamma);
}

Conversion convert(const Transfer& transfer, bool to_linear) {
  const auto direction = to_linear ? ocio::TRANSFORM_DIR_FORWARD : ocio::TRANSFORM_DIR_INVERSE;
  const auto owner = transfer.needs_config() ? config() : ocio::Config::CreateRaw();
  // The default approximates powers, too coarsely to bring a 16-bit code back.
  const auto processor =
      owner->getProcessor(decoding(transfer), direction)->getOptimizedCPUProcessor(ocio::OPTIMIZATION_LOSSLESS);
  return [processor](const MutableImageView& image) {
    constexpr std::ptrdiff_t kBytes = sizeof(float);
    ocio::PackedImageDesc pixels(image.data, image.width, image.height, 3, ocio::BIT_DEPTH_F32, kBytes,
                                 kBytes * image.pixel_stride, kBytes * image.row_stride);
    processor->apply(pixels);
  };
}

std::string scene_linear() {
  const auto space = config()->getColorSpace(ocio::ROLE_SCENE_LINEAR);
  if (!space) throw std::runtime_error("the config has no scene_linear role; add one, or unset $OCIO");
  return space->getName();
}

std::vector<Transfer> list_views() {
  std::vector<Transfer> views;
  for (int d = 0; d < config()->getNumDisplays(); ++d) {
    const char* display = config()->getDisplay(d);
    for (int v = 0; v < config()->getNumViews(display); ++v)
      views.push_back({.curve = Curve::view, .name = config()->getView(display, v), .display = display});
  }
  return views;
}

}  // namespace

const ColorEngine kTyndallColorEngine = {convert, scene_linear};
const ViewLister kTyndallViewLister = {list_views};

}  // namespace tyndall::io
