#include "io/image/metadata.h"

#include <algorithm>
#include <array>

#include "io/text.h"

namespace tyndall::io {
namespace {

struct Signature {
  Writer writer;
  std::string_view name;
  std::array<std::string_view, 2> prefixes;  // of its attributes
};

constexpr auto kSignatures = std::to_array<Signature>({
    {Writer::arnold, "Arnold", {"arnold/"}},
    {Writer::karma, "Karma", {"husk:"}},
    {Writer::mantra, "Mantra", {"space:world"}},
    {Writer::vray, "V-Ray", {"vrayinfo/", "cameraprojection"}},
    {Writer::vray, "V-Ray", {"cameratransform"}},
    {Writer::redshift, "Redshift", {"rs/"}},
    {Writer::unreal, "Unreal", {"unreal/"}},
    {Writer::renderman, "RenderMan", {"renderman"}},
    {Writer::blender, "Blender", {"blendermultichannel", "cycles."}},
    {Writer::nuke, "Nuke", {"nuke/"}},
});

constexpr auto kColorSpaceNames =
    std::to_array<const char*>({"colorinteropid", "arnold/color_space", "rs/colorspace", "oiio:colorspace"});

}  // namespace

std::string text_of(const Attributes& attributes, const std::string& name) {
  const auto found = attributes.find(name);
  return found == attributes.end() ? "" : found->second.text;
}

std::optional<double> number_of(const Attributes& attributes, const std::string& name) {
  const auto found = attributes.find(name);
  if (found == attributes.end() || found->second.numbers.size() != 1) return std::nullopt;
  return found->second.numbers.front();
}

Writer writer_of(const Attributes& attributes) {
  const std::string software = lower_case(text_of(attributes, "software"));
  const auto has_prefix = [&](std::string_view prefix) {
    const auto next = attributes.lower_bound(std::string(prefix));
    return !prefix.empty() && next != attributes.end() && next->first.starts_with(prefix);
  };
  for (const auto& [writer, name, prefixes] : kSignatures) {
    if (software.starts_with(lower_case(name)) || std::ranges::any_of(prefixes, has_prefix)) return writer;
  }
  return Writer::unknown;
}

std::string_view name_of(Writer writer) {
  return writer == Writer::unknown ? "" : std::ranges::find(kSignatures, writer, &Signature::writer)->name;
}

std::optional<Primaries> labelled_primaries(const Attributes& attributes) {
  Primaries primaries{};
  const auto found = attributes.find("chromaticities");
  if (found != attributes.end() && found->second.numbers.size() == primaries.size()) {
    std::ranges::transform(found->second.numbers, primaries.begin(), [](double x) { return static_cast<float>(x); });
    return primaries;
  }
  for (const char* name : kColorSpaceNames) {
    if (const auto named = primaries_named(text_of(attributes, name))) return named;
  }
  return std::nullopt;
}

bool labels_color_space(std::string_view attribute) {
  return attribute == "chromaticities" || std::ranges::count(kColorSpaceNames, attribute) > 0;
}

DepthReading read_depth_kind(const Attributes& attributes, const Channel& channel, bool position) {
  using enum DepthReading::Certainty;
  if (position) return {DepthKind::position};
  if (!channel.encoding.floating) {
    return {DepthKind::z, doubtful,
            R"(holds integers, which run from 0 to 1; set `range` to the depths of 0 and 1, and `kind` to "z", )"
            R"("distance" or "inverse")"};
  }
  const Writer writer = writer_of(attributes);
  if (writer == Writer::vray) {
    return {DepthKind::distance, doubtful,
            R"(is from V-Ray, whose depth may be radial and remapped; set `kind` to "distance" or "z", and `range` )"
            "if it runs from 0 to 1"};
  }
  if (writer == Writer::nuke) {
    return {DepthKind::inverse, doubtful,
            R"(is from Nuke, whose own depth is 1/z while a renderer's passes through; set `kind` to "inverse", "z" )"
            R"(or "distance")"};
  }
  if (writer != Writer::unknown || lower_case(channel.name).starts_with("pz")) return {};
  return {DepthKind::z, assumed,
          R"(does not say what its depth is, so it is read as planar; set `kind` to "z", "distance" or "inverse")"};
}

}  // namespace tyndall::io
