// An instance's clips: where their pictures lie, and their images.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "controls.h"
#include "host.h"
#include "pixels.h"

namespace tyndall::ofx {

// Its inputs, in the order of the node's arrows.
std::vector<const char*> inputs_of(Effect effect);
void define_clips(Effect effect, ImageEffect* descriptor);

// In a rectangle of pixels, y is the host's negated.
Rect rect_of(const Properties& properties, const char* name);

// A host's image, held until this is destroyed.
struct Fetched {
  Pixels pixels;
  std::shared_ptr<PropertySet> handle;
};

// At one time.
class Clip {
 public:
  Clip(ImageEffect* effect, const char* name, double time);

  [[nodiscard]] bool connected() const { return properties_.whole("OfxImageClipPropConnected") != 0; }
  [[nodiscard]] double pixel_aspect() const;
  [[nodiscard]] double frame_rate() const;

  // That which a camera or a light spans. `format` is its size in pixels, or 0 to have it judged.
  [[nodiscard]] Box picture(const Pair& format) const;
  // The source's picture and all that lies outside it.
  [[nodiscard]] Box extent(const Box& picture) const;
  // The pixels that touch a box.
  [[nodiscard]] Rect pixels(const Box& box, Point scale) const;

  // Nothing for a clip that is not connected. An image that the host does not have has empty bounds.
  [[nodiscard]] std::optional<Fetched> fetch(const Box* region, bool on_gpu) const;

 private:
  [[nodiscard]] Box project() const;
  [[nodiscard]] std::optional<Box> defined() const;

  ImageEffect* effect_;
  std::string name_;
  double time_;
  ImageClip* clip_ = nullptr;
  Properties properties_;
};

// What a render reads of an input.
Box region_read(ImageEffect* effect, const std::string& clip, const Values& values, double time);

}  // namespace tyndall::ofx
