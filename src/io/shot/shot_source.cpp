#include "io/shot/shot_source.h"

#include <algorithm>
#include <utility>

#include "io/files.h"
#include "io/frames.h"
#include "io/shot/literal.h"
#include "io/shot/rig.h"

namespace tyndall::io {

ShotSource::ShotSource(const std::filesystem::path& path, std::span<const Override> overrides)
    : ShotSource(path, read_text_file(path), overrides) {}

ShotSource::ShotSource(const std::filesystem::path& path, const std::string& text, std::span<const Override> overrides,
                       Locator locate)
    : ShotSource(path, Document(path.string(), text), overrides, std::move(locate)) {}

ShotSource::ShotSource(const std::filesystem::path& path, Document document, std::span<const Override> overrides,
                       Locator locate)
    : document_(std::move(document)), locate_(std::move(locate)) {
  if (!locate_) locate_ = [folder = path.parent_path()](const std::string& name) { return folder / name; };
  // A rig's fixtures can be addressed only once they are there.
  std::vector<Override> later;
  for (const Override& change : overrides) {
    if (lacks_item(document_, change)) {
      later.push_back(change);
    } else {
      apply_override(document_, change);
    }
  }
  try {
    expand_rigs(document_, locate_, files_, notes_);
    for (const Override& change : later) apply_override(document_, change);
    choose_among_rivals(document_);
    std::ranges::copy(animation_.emplace(document_, locate_).files(), std::back_inserter(files_));
    files_.push_back(path);
    check_keys(document_);
    fps_ = std::get<double>(value_of(document_, "sequence.fps"));
    check_range("sequence.fps", fps_, find_key("sequence.fps").info.range);
    find_frames();
  } catch (const InvalidParameter& fault) {
    document_.fail(fault);
  }
}

void ShotSource::find_frames() {
  if (const Literal* list = document_.find("sequence.frames")) {
    frames_ = on_behalf_of("sequence.frames", [&] { return parse_frames(list->text); });
    document_.put("sequence.frames", {Literal::Type::string, 0, list->text, {}});  // A single frame needs no quotes.
    return;
  }
  for (const char* key : {"plate.image", "plate.depth.file"}) {
    const Literal* name = document_.find(key);
    if (name == nullptr || !is_pattern(locate(name->text))) continue;
    frames_ = frames_on_disk(locate(name->text));
    if (!frames_.empty()) return;
    throw InvalidParameter(key,
                           "no frame of " + locate(name->text).string() + " exists; check the path and the digits");
  }
}

std::vector<std::filesystem::path> ShotSource::named_files() const {
  std::set<std::string> names = animation_->file_names();
  for (const auto& [key, entry] : document_.entries()) {
    if (names_file(key)) names.insert(entry.value.text);
  }
  names.erase("");
  std::vector<std::filesystem::path> files = files_;
  std::ranges::transform(names, std::back_inserter(files), locate_);
  return files;
}

std::optional<int> ShotSource::first_frame() const {
  return frames_.empty() ? std::nullopt : std::optional(frames_.front());
}

Document ShotSource::document_at(std::optional<int> frame, double offset) const {
  Document document = document_;
  try {
    animation_->apply(document, frame, offset, fps_);
  } catch (const InvalidParameter& fault) {
    document.fail(fault);
  }
  return document;
}

ShotFile ShotSource::interpret_at(const Document& document, std::optional<int> frame) const {
  ShotFile file = interpret(document);
  if (!animation_->drives("time")) file.scene.time += frame.value_or(0) / fps_;
  return file;
}

}  // namespace tyndall::io
