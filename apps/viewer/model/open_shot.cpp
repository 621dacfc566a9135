#include "model/open_shot.h"

#include <array>
#include <utility>

#include "io/edit/draft.h"
#include "io/edit/paths.h"
#include "io/edit/text_file.h"
#include "io/files.h"
#include "io/originals.h"
#include "io/text.h"

namespace tyndall::viewer {

namespace fs = std::filesystem;

OpenShot::OpenShot(const fs::path& path) : path_(path), stamp_(io::stamp_of(path)) {
  if (io::lower_case(path.extension().string()) == ".toml") {
    take(on_disk_.emplace(io::read_text_file(path)));
    return;
  }
  const io::UnsavedShot draft = io::draft_beside(path);
  path_ = draft.path;
  doubts_ = draft.doubts;
  take(first_text_ = draft.text);
}

void OpenShot::take(std::string text) {
  text_ = std::move(text);
  try {
    keys_ = io::ShotText(path_.string(), text_);
    typed_ = io::Document(path_.string(), text_);
  } catch (const Error&) {
    return;  // Rendering it reports the fault.
  }
}

void OpenShot::edit(const std::string& label, const Change& change, const std::string& moving) {
  if (!is_toml()) throw Error(path_.string() + " is not TOML; mend it in a text editor, or undo");
  io::ShotText changed = keys_;
  change(changed);
  if (changed.text() == text_) return;
  typed_ = io::Document(path_.string(), changed.text());
  if (!std::exchange(in_step_, true) || label != undo_label()) past_.push_back({label, text_, moving});
  moving_ = moving;
  future_.clear();
  text_ = changed.text();
  keys_ = std::move(changed);
}

void OpenShot::end_step() {
  if (std::exchange(in_step_, false) && past_.back().text == text_) past_.pop_back();
}

void OpenShot::step(std::vector<Step>& from, std::vector<Step>& to) {
  end_step();
  if (from.empty()) return;
  moving_ = from.back().moving;
  to.push_back({from.back().label, text_, moving_});
  take(from.back().text);
  from.pop_back();
}

void OpenShot::write(const fs::path& path, const std::string& text) {
  io::Originals originals;
  for (const std::string& name : io::named_files(keys_)) originals.add(std::array{path_.parent_path() / name});
  originals.protect_from(path);
  io::save_text_file(path, text);
  on_disk_ = text;
  stamp_ = io::stamp_of(path);
  in_conflict_ = false;
}

void OpenShot::save() { write(path_, text_); }

void OpenShot::save_as(const fs::path& path) {
  if (path.extension() != ".toml") throw Error(path.string() + " is to be a shot file; end its name in .toml");
  if (is_toml()) io::check_movable(typed_, path_, path);
  const auto moved = [&](const std::string& text) {
    try {
      io::ShotText keys({}, text);
      io::move_shot(keys, path_, path);
      return keys.text();
    } catch (const Error&) {
      return text;  // What is not TOML names no files.
    }
  };
  const std::string text = moved(text_);
  write(path, text);
  for (std::vector<Step>* steps : {&past_, &future_}) {
    for (Step& step : *steps) step.text = moved(step.text);
  }
  path_ = path;
  take(text);
}

bool OpenShot::follow_disk() {
  const std::string stamp = io::stamp_of(path_);
  // Some editors remove a file before they write it.
  if (!on_disk_ || stamp.empty() || stamp == std::exchange(stamp_, stamp)) return false;
  const std::string text = io::read_text_file(path_);
  if (text == *on_disk_) return false;
  const bool modified = is_modified();
  on_disk_ = text;
  in_conflict_ = modified && text != text_;
  if (!modified) reload();
  return true;
}

void OpenShot::reload() {
  end_step();
  past_.push_back({"Reload", text_});
  moving_.clear();
  future_.clear();
  in_conflict_ = false;
  take(on_disk_.value_or(first_text_));
}

}  // namespace tyndall::viewer
