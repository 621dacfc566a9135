#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "model/session.h"

namespace tyndall::viewer {

// Questions and the choice of files. One is open at a time, and its answer may open the next.
class Dialogs {
 public:
  using Action = std::function<void()>;
  using TakePath = std::function<void(const std::filesystem::path&)>;

  explicit Dialogs(Session& session) : session_(session) {}

  // `key` is GLFW's for the one that has just been pressed, or 0.
  void draw(int key);
  [[nodiscard]] bool is_open() const { return question_ || picker_; }

  void open();
  // `then` follows if it was saved.
  void save(const Action& then = {});
  void save_as(const Action& then = {});
  // `then` follows once no unsaved work or export would be lost.
  void leave(const Action& then);
  void export_frames();
  // Hands over its name as the shot would write it.
  void choose_input(const std::string& title, const std::function<void(const std::string&)>& take);
  void show_keys();

 private:
  struct Answer {
    std::string label;
    Action action{};
  };
  struct Question {
    std::string title;
    std::string text;
    std::vector<Answer> answers;  // the first is the default, and the last does nothing
    Action extras{};
  };
  struct Picker {
    std::string title;
    std::string verb;
    TakePath take;
    bool writes = false;
    Action extras{};
    std::filesystem::path folder{};
    std::string name{};
    std::vector<std::pair<bool, std::string>> entries{};  // whether each is a file, and its name
    std::string fault{};
  };

  void pick(Picker picker, const std::filesystem::path& start);
  [[nodiscard]] std::filesystem::path folder() const;
  static void enter(Picker& picker, const std::filesystem::path& folder);
  static bool draw_entries(Picker& picker);
  static bool accept(Picker& picker);
  static bool would_replace(const Picker& picker);
  void draw_question(const Question& question);
  void draw_picker(Picker& picker);
  void draw_export_options(std::string& name);

  Session& session_;
  int key_ = 0;
  std::optional<Question> question_;
  std::optional<Picker> picker_;
  std::filesystem::path exported_, exported_shot_;
  bool whole_range_ = false;
  bool with_layers_ = false;
  std::string range_;
};

}  // namespace tyndall::viewer
