#include "clips.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "node_shot.h"

namespace tyndall::ofx {
namespace {

// Hosts work out coordinates in single precision.
constexpr double kSlack = 0.01;

template <class Meaning>
Meaning look_up(const std::map<std::string, Meaning>& meanings, const std::string& name, const std::string& clip) {
  if (meanings.contains(name)) return meanings.at(name);
  throw Error("the " + clip + " clip is of the kind \"" + name + "\"; give RGBA, RGB or alpha, in 8, 16 or 32 bits");
}

Pixels pixels_in(const Properties& image, const std::string& clip, bool on_gpu) {
  static const std::map<std::string, int> components = {
      {"OfxImageComponentRGBA", 4}, {"OfxImageComponentRGB", 3}, {"OfxImageComponentAlpha", 1}};
  static const std::map<std::string, Sample> samples = {{"OfxBitDepthByte", Sample::byte},
                                                        {"OfxBitDepthShort", Sample::word},
                                                        {"OfxBitDepthHalf", Sample::half},
                                                        {"OfxBitDepthFloat", Sample::single}};
  auto* const bottom = static_cast<std::byte*>(image.pointer("OfxImagePropData"));
  const Rect bounds = rect_of(image, "OfxImagePropBounds");
  if (bottom == nullptr || bounds.empty()) return {};
  const std::ptrdiff_t upward = image.whole("OfxImagePropRowBytes");
  return {bottom + (bounds.height - 1) * upward,
          bounds,
          look_up(components, image.text("OfxImageEffectPropComponents"), clip),
          look_up(samples, image.text("OfxImageEffectPropPixelDepth"), clip),
          -upward,
          on_gpu};
}

}  // namespace

std::vector<const char*> inputs_of(Effect effect) {
  if (effect == Effect::rays) return {kSource, kDepth, kMatte, kMask};
  return {kSource, kDepth, kShadow, kCookie, kMask};
}

void define_clips(Effect effect, ImageEffect* descriptor) {
  std::vector<const char*> names = inputs_of(effect);
  names.push_back(kOutput);
  for (const std::string name : names) {
    PropertySet* handle = nullptr;
    check(suites().effects->define_clip(descriptor, name.c_str(), &handle), "the clip " + name);
    const Properties clip(handle);
    const bool optional = name != kSource && name != kOutput;
    int count = 0;
    const auto accept = [&](const char* kind) { clip.set("OfxImageEffectPropSupportedComponents", kind, count++); };
    accept("OfxImageComponentRGBA");
    accept("OfxImageComponentRGB");
    if (optional) accept("OfxImageComponentAlpha");
    clip.set("OfxImageClipPropOptional", optional ? 1 : 0);
    clip.set("OfxImageClipPropIsMask", name == kMask ? 1 : 0);
    clip.set("OfxImageEffectPropSupportsTiles", 1);
  }
}

Rect rect_of(const Properties& properties, const char* name) {
  const auto part = [&](int index) { return properties.whole(name, index); };
  return {part(0), -part(3), part(2) - part(0), part(3) - part(1)};
}

Clip::Clip(ImageEffect* effect, const char* name, double time) : effect_(effect), name_(name), time_(time) {
  PropertySet* properties = nullptr;
  check(suites().effects->find_clip(effect, name, &clip_, &properties), "the clip " + name_);
  properties_ = Properties(properties);
}

double Clip::pixel_aspect() const {
  const double aspect = properties_.number("OfxImagePropPixelAspectRatio");
  return aspect > 0 ? aspect : 1;
}

double Clip::frame_rate() const {
  const double rate = properties_.number("OfxImageEffectPropFrameRate");
  return rate > 0 ? rate : 24;
}

Box Clip::project() const {
  const Properties instance(effect_);
  const Point corner = instance.point("OfxImageEffectPropProjectOffset");
  const Point size = instance.point("OfxImageEffectPropProjectSize");
  return {corner.x, corner.y, corner.x + size.x, corner.y + size.y};
}

// Nothing if it is empty, or endless as a constant colour is.
std::optional<Box> Clip::defined() const {
  Box box{};
  if (!connected() || suites().effects->region_of_definition(clip_, time_, &box) != Status::ok) return {};
  const auto fits = [](double side) { return side > 0 && side <= kMaxImageSide; };
  return fits((box.x2 - box.x1) / pixel_aspect()) && fits(box.y2 - box.y1) ? std::optional(box) : std::nullopt;
}

Box Clip::picture(const Pair& format) const {
  if (format[0] > 0 && format[1] > 0) return {0, 0, format[0] * pixel_aspect(), format[1]};
  const std::optional<Box> own = defined();
  const Box whole = project();
  if (!own) return whole;
  if (name_ != kSource || whole.x2 <= whole.x1) return *own;
  // OpenFX has no formats. One of another size starts at the origin, and a cropped one mostly shares a side.
  const auto same = [](double a, double b) { return std::abs(a - b) < kSlack; };
  return own->x1 == 0 && own->y1 == 0 && !same(own->x2, whole.x2) && !same(own->y2, whole.y2) ? *own : whole;
}

Box Clip::extent(const Box& picture) const {
  const Box own = defined().value_or(picture);
  return {std::min(own.x1, picture.x1), std::min(own.y1, picture.y1), std::max(own.x2, picture.x2),
          std::max(own.y2, picture.y2)};
}

Rect Clip::pixels(const Box& box, Point scale) const {
  const auto low = [](double x) { return static_cast<int>(std::floor(x + kSlack)); };
  const auto high = [](double x) { return static_cast<int>(std::ceil(x - kSlack)); };
  const double across = scale.x / pixel_aspect();
  const int left = low(box.x1 * across);
  const int top = high(box.y2 * scale.y);
  return {left, -top, std::max(high(box.x2 * across) - left, 1), std::max(top - low(box.y1 * scale.y), 1)};
}

std::optional<Fetched> Clip::fetch(const Box* region, bool on_gpu) const {
  if (name_ != kOutput && !connected()) return {};
  PropertySet* image = nullptr;
  const Status status = suites().effects->fetch_image(clip_, time_, region, &image);
  // To Resolve every clip is connected, and one with no image is not.
  if (status == Status::failed || (status == Status::ok && image == nullptr))
    return host_is_resolve() ? std::nullopt : std::optional(Fetched{});
  check(status, "the image of " + name_);
  const std::shared_ptr<PropertySet> handle(image, suites().effects->release_image);
  return Fetched{pixels_in(Properties(image), name_, on_gpu), handle};
}

Box region_read(ImageEffect* effect, const std::string& clip, const Values& values, double time) {
  if (clip == kShadow || clip == kCookie) {
    return Clip(effect, clip.c_str(), time)
        .picture(values.get<Pair>(clip == kShadow ? "light.shadow.format" : "light.cookie.format"));
  }
  // Slices, shadows and rays are laid out over the whole frame, which is why tiles match.
  const Clip source(effect, kSource, time);
  return source.extent(source.picture(values.get<Pair>("plate.format")));
}

}  // namespace tyndall::ofx
