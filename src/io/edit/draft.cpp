#include "io/edit/draft.h"

#include <fmt/format.h>

#include "io/edit/shot_text.h"
#include "io/frames.h"
#include "io/text.h"
#include "io/tools/drafting.h"
#include "io/tools/meter.h"

namespace tyndall::io {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kRays =
    "# The picture has no depth, so its rays are in screen space. `tyndall parameters` lists every key.\n"
    "# Paths are relative to this file.\n\n[render]\nmethod = \"radial\"\n\n[plate]\nimage = {}\n";

fs::path free_name(const fs::path& source) {
  std::string stem = source.stem().string();
  if (is_pattern(source)) stem = stem.substr(0, stem.find_first_of("#%$"));
  stem.erase(stem.find_last_not_of("._- ") + 1);
  if (stem.empty()) stem = "shot";
  fs::path path = source.parent_path() / (stem + ".toml");
  for (int i = 2; fs::exists(path); ++i) path.replace_filename(fmt::format("{}-{}.toml", stem, i));
  return path;
}

bool is_flat(const fs::path& source) {
  if (Model::is_model(source)) return false;
  const std::vector<int> frames = frames_on_disk(source);
  return !has_depth(ImageFile(frames.empty() ? source : at_frame(source, frames.front())).parts());
}

Draft draft_rays(const NewShot& request) {
  ShotText text(request.path.string(), fmt::format(kRays, toml_path(request.plate, request)));
  for (const Override& metered : meter_rays(ShotSource(request.path, text.text(), {}), {})) {
    const std::vector<std::string> sides = split(metered.assignment, '=');
    text.set(sides[0], fmt::format("{:.3g}", to_number(sides[1]).value_or(0)));
  }
  return {text.text()};
}

}  // namespace

UnsavedShot draft_beside(const fs::path& source) {
  NewShot request;
  request.path = free_name(source);
  request.plate = source;
  const Draft draft = is_flat(source) ? draft_rays(request) : draft_shot(request);
  return {request.path, draft.text, draft.doubts};
}

}  // namespace tyndall::io
