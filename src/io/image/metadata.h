// What a header says of where its file came from, and of its colour and depth.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "io/image/codec.h"

namespace tyndall::io {

// Empty where the attribute is absent or of another type.
std::string text_of(const Attributes& attributes, const std::string& name);
std::optional<double> number_of(const Attributes& attributes, const std::string& name);

enum class Writer { unknown, arnold, blender, karma, mantra, renderman, vray, redshift, unreal, nuke };

// A renderer comes before a compositor, which passes its attributes on.
Writer writer_of(const Attributes& attributes);
std::string_view name_of(Writer writer);

std::optional<Primaries> labelled_primaries(const Attributes& attributes);
bool labels_color_space(std::string_view attribute);

// What a depth channel holds.
struct DepthReading {
  enum class Certainty {
    known,    // the renderer writes nothing else
    assumed,  // the file does not say, and planar depth is the custom
    doubtful  // the writer is known to store it in several ways
  };

  DepthKind kind = DepthKind::z;
  Certainty certainty = Certainty::known;
  std::string doubt{};  // why it is not known, and what to set
};

DepthReading read_depth_kind(const Attributes& attributes, const Channel& channel, bool position);

}  // namespace tyndall::io
