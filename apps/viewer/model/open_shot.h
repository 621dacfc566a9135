#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "io/edit/shot_text.h"
#include "io/shot/document.h"

namespace tyndall::viewer {

// The shot file that is being edited: its text, its history, and how it stands with the disk.
class OpenShot {
 public:
  using Change = std::function<void(io::ShotText&)>;

  // A .toml file as it is, even if it is broken; for any other, a first shot that is not yet saved. Throws Error.
  explicit OpenShot(const std::filesystem::path& path);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] const std::string& text() const { return text_; }
  // The last text that was TOML, and its flat keys.
  [[nodiscard]] const io::ShotText& keys() const { return keys_; }
  [[nodiscard]] const io::Document& typed() const { return typed_; }
  [[nodiscard]] bool is_toml() const { return keys_.text() == text_; }
  [[nodiscard]] const std::vector<std::string>& doubts() const { return doubts_; }

  // Until end_step(), changes with one label are one step of the history. Throws Error, with nothing changed.
  void edit(const std::string& label, const Change& change, const std::string& moving = {});
  // That of the last change, whether it was made, undone or redone: see Request::moving.
  [[nodiscard]] const std::string& moving() const { return moving_; }
  void end_step();
  [[nodiscard]] bool in_step() const { return in_step_; }
  // Each is empty if there is nothing to do.
  [[nodiscard]] std::string undo_label() const { return past_.empty() ? "" : past_.back().label; }
  [[nodiscard]] std::string redo_label() const { return future_.empty() ? "" : future_.back().label; }
  void undo() { step(past_, future_); }
  void redo() { step(future_, past_); }

  [[nodiscard]] bool has_file() const { return on_disk_.has_value(); }
  // Whether closing it would lose work. A first shot that nobody has touched can be made again.
  [[nodiscard]] bool is_modified() const { return text_ != on_disk_.value_or(first_text_); }
  // Each throws Error. In another folder, the text goes on naming the same files.
  void save();
  void save_as(const std::filesystem::path& path);

  // Takes up what another program has written, unless there is unsaved work: then the two are in conflict until it is
  // reloaded, kept or saved. Returns whether anything changed.
  bool follow_disk();
  [[nodiscard]] bool in_conflict() const { return in_conflict_; }
  // It can be undone.
  void reload();
  void keep_mine() { in_conflict_ = false; }

 private:
  struct Step {
    std::string label;
    std::string text;
    std::string moving{};
  };

  void take(std::string text);
  void step(std::vector<Step>& from, std::vector<Step>& to);
  void write(const std::filesystem::path& path, const std::string& text);

  std::filesystem::path path_;
  std::string text_;
  io::ShotText keys_{{}, {}};
  io::Document typed_;
  std::vector<std::string> doubts_;
  std::vector<Step> past_, future_;
  bool in_step_ = false;
  std::string moving_;
  std::string first_text_;
  std::optional<std::string> on_disk_;
  std::string stamp_;
  bool in_conflict_ = false;
};

}  // namespace tyndall::viewer
