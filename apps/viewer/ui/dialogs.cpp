#include "ui/dialogs.h"

#include <GLFW/glfw3.h>

#include <algorithm>
#include <utility>

#include "io/frames.h"
#include "io/image/codec.h"
#include "io/text.h"
#include "ui/widgets.h"

namespace tyndall::viewer {
namespace {

namespace fs = std::filesystem;

void align_buttons(const std::vector<std::string>& labels) {
  float width = -ImGui::GetStyle().ItemSpacing.x;
  for (const std::string& label : labels) width += button_width(label) + ImGui::GetStyle().ItemSpacing.x;
  ImGui::Dummy({0, px(4)});
  ImGui::SetCursorPosX(ImGui::GetCursorPosX() + ImGui::GetContentRegionAvail().x - width);
}

void draw_keys() {
  for (const auto& [keys, meaning] : std::initializer_list<std::pair<const char*, const char*>>{
           {"Click a surface", "Aim the selected light there"},
           {"Drag a handle", "Move it; with Ctrl, nearer or farther"},
           {"Drag, wheel", "Pan and zoom"},
           {"F, 1", "Fit the picture, or show its pixels one to one"},
           {"W, H, C", "The wipe, the handles, the lights' cones"},
           {"[, ], 0", "Exposure down, up, and back to 0"},
           {"P, L", "The plate, or the light alone"},
           {"S, M", "Solo or mute the selected light"},
           {"Space", "Play or pause"},
           {"Left, Right", "Step a frame"},
           {"Down, Up", "Go to the key before or after"},
           {"Drag a number", "With Alt finely, with Shift coarsely; click it to type"}}) {
    text(keys, kDim);
    ImGui::SameLine(px(150));
    text(meaning);
  }
}

}  // namespace

fs::path Dialogs::folder() const { return fs::absolute(session_.shot ? session_.shot->path() : "shot").parent_path(); }

void Dialogs::open() {
  leave([this] {
    pick({"Open a shot, a picture or a model", "Open", [this](const fs::path& path) { session_.open(path); }},
         folder() / "");
  });
}

void Dialogs::save(const Action& then) {
  if (!session_.shot) return;
  if (!session_.shot->has_file()) return save_as(then);
  const Action write = [this, then] {
    if (!session_.attempt([&] { session_.shot->save(); })) return;
    session_.notice = {"Saved " + session_.shot->path().filename().string()};
    if (then) then();
  };
  session_.follow_disk();
  if (!session_.shot->in_conflict()) return write();
  question_ = {"Replace the file?",
               "Another program has changed " + session_.shot->path().filename().string() + " since you began.",
               {{"Save As", [this, then] { save_as(then); }}, {"Replace", write}, {"Cancel"}}};
}

void Dialogs::save_as(const Action& then) {
  if (!session_.shot) return;
  const TakePath write = [this, then](const fs::path& path) {
    session_.shot->save_as(path);
    session_.notice = {"Saved " + path.filename().string()};
    if (then) then();
  };
  pick({"Save the shot", "Save", write, true}, session_.shot->path());
}

void Dialogs::leave(const Action& then) {
  const Action after_export = [this, then] {
    if (!session_.shot || !session_.shot->is_modified()) return then();
    question_ = {"Save the changes?",
                 session_.shot->path().filename().string() + " has changes that are not saved.",
                 {{"Save", [this, then] { save(then); }}, {"Discard", then}, {"Cancel"}}};
  };
  picker_.reset();
  if (!session_.exporting) return after_export();
  const Action stop = [this, after_export] {
    if (session_.exporting) session_.exporting->cancel();
    after_export();
  };
  question_ = {"Stop the export?", "The frames that are written will stay.", {{"Stop", stop}, {"Cancel"}}};
}

void Dialogs::export_frames() {
  if (!session_.shot || session_.exporting) return;
  range_ = io::describe_frames(session_.frames());
  if (std::exchange(exported_shot_, session_.shot->path()) != session_.shot->path())
    exported_ = folder() / (session_.shot->path().stem().string() + "_lit.exr");
  const TakePath start = [this](const fs::path& path) {
    const std::vector<int> frames = whole_range_ ? io::parse_frames(range_) : std::vector{session_.frame()};
    const bool is_exr = io::format_of(path) == io::Format::exr;
    session_.start_export(frames, exported_ = path, with_layers_ && is_exr);
  };
  pick({"Export", "Export", start, true,
        [this] {
          if (picker_) draw_export_options(picker_->name);
        }},
       exported_);
}

void Dialogs::draw_export_options(std::string& name) {
  const fs::path path = name;
  if (ImGui::RadioButton(("Frame " + std::to_string(session_.frame())).c_str(), !whole_range_)) whole_range_ = false;
  ImGui::SameLine(0, px(16));
  if (ImGui::RadioButton("Frames", whole_range_)) {
    whole_range_ = true;
    if (!io::is_pattern(path)) name = path.stem().string() + ".####" + path.extension().string();
  }
  landmark("Frames");
  ImGui::SameLine();
  ImGui::BeginDisabled(!whole_range_);
  ImGui::SetNextItemWidth(px(110));
  ImGui::InputText("##range", &range_);
  ImGui::EndDisabled();
  ImGui::SameLine(0, px(16));
  ImGui::BeginDisabled(io::lower_case(path.extension().string()) != ".exr");
  ImGui::Checkbox("With all layers", &with_layers_);
  ImGui::EndDisabled();
  text("EXR, PNG, JPEG, TIFF, DPX or TGA, by the name. Solo, mute and exposure are not exported.", kDim, Type::small);
}

void Dialogs::choose_input(const std::string& title, const std::function<void(const std::string&)>& take) {
  const TakePath relative = [this, take](const fs::path& path) {
    take((fs::proximate(path.parent_path(), folder()) / path.filename()).lexically_normal().string());
  };
  pick({title, "Choose", relative}, folder() / "");
}

void Dialogs::show_keys() { question_ = {"Mouse and keys", "", {{"Close"}}, draw_keys}; }

void Dialogs::pick(Picker picker, const fs::path& start) {
  enter(picker, fs::absolute(start).parent_path());
  picker.name = start.filename().string();
  picker_ = picker;
}

void Dialogs::enter(Picker& picker, const fs::path& folder) {
  std::error_code fault;
  picker.folder = fs::weakly_canonical(folder, fault);
  picker.entries.clear();
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, fault)) {
    const std::string name = entry.path().filename().string();
    if (std::error_code broken; !name.starts_with('.')) picker.entries.emplace_back(!entry.is_directory(broken), name);
  }
  std::ranges::sort(picker.entries);
  picker.entries.emplace(picker.entries.begin(), false, "..");
  picker.fault = fault ? fault.message() : "";
}

// Returns whether a file was double-clicked.
bool Dialogs::draw_entries(Picker& picker) {
  ImGui::PushStyleColor(ImGuiCol_ChildBg, kField);
  ImGui::BeginChild("entries", {0, std::min(px(250), ImGui::GetIO().DisplaySize.y / 3)}, true);
  std::optional<std::pair<bool, std::string>> clicked;
  ImGuiListClipper clipper;
  clipper.Begin(static_cast<int>(picker.entries.size()));
  while (clipper.Step()) {
    for (int i = clipper.DisplayStart; i < clipper.DisplayEnd; ++i) {
      const auto& [is_file, name] = picker.entries[i];
      const ImVec2 corner = ImGui::GetCursorScreenPos();
      ImGui::PushID(i);
      if (ImGui::Selectable("", name == picker.name,
                            ImGuiSelectableFlags_AllowDoubleClick | ImGuiSelectableFlags_DontClosePopups))
        clicked = picker.entries[i];
      ImGui::PopID();
      if (!is_file) draw_icon(Icon::folder, corner + ImVec2(px(8), px(8)), kCool);
      draw_text(corner + ImVec2(px(22), 0), kText, name);
    }
  }
  const bool twice = clicked && ImGui::IsMouseDoubleClicked(0);
  if (clicked && clicked->first) picker.name = clicked->second;
  if (twice && !clicked->first) {
    enter(picker, picker.folder / clicked->second);
    ImGui::SetScrollY(0);
  }
  ImGui::EndChild();
  ImGui::PopStyleColor();
  return twice && clicked->first && !picker.writes;
}

bool Dialogs::would_replace(const Picker& picker) {
  const fs::path path = picker.folder / picker.name;
  std::error_code absent;
  const auto is_frame = [&](const auto& entry) { return io::is_frame_of(path, picker.folder / entry.second); };
  return picker.writes && (fs::is_regular_file(path, absent) || (picker.name.contains('.') && io::is_pattern(path) &&
                                                                 std::ranges::any_of(picker.entries, is_frame)));
}

// Returns whether the choice is made. A name with a folder in it goes there first, to show what it would replace.
bool Dialogs::accept(Picker& picker) {
  const fs::path path = picker.folder / picker.name;
  if (std::error_code absent; fs::is_directory(path, absent)) {
    enter(picker, path);
    picker.name.clear();
    return false;
  }
  if (!fs::path(picker.name).has_parent_path()) return true;
  enter(picker, path.parent_path());
  picker.name = path.filename().string();
  return picker.fault.empty() && !would_replace(picker);
}

void Dialogs::draw_picker(Picker& picker) {
  text(picker.title, kText, Type::strong);
  text(picker.folder.string(), kDim, Type::small);
  bool accepted = draw_entries(picker);
  ImGui::SetNextItemWidth(-1);
  if (ImGui::IsWindowAppearing()) ImGui::SetKeyboardFocusHere();
  const bool entered =
      ImGui::InputTextWithHint("##name", "A name, or a whole path", &picker.name,
                               ImGuiInputTextFlags_EnterReturnsTrue | ImGuiInputTextFlags_AutoSelectAll);
  if (entered) ImGui::SetKeyboardFocusHere(-1);
  if (picker.extras) picker.extras();
  const bool replaces = would_replace(picker);
  text(!picker.fault.empty() ? picker.fault : (replaces ? "That exists, and will be replaced." : ""),
       picker.fault.empty() ? kAccent : kFault);
  const std::string verb = replaces ? "Replace" : picker.verb;
  align_buttons({verb, "Cancel"});
  // Enter alone replaces nothing.
  accepted = button(verb, true) || (entered && !replaces) || accepted;
  ImGui::SameLine();
  if (button("Cancel") || key_ == GLFW_KEY_ESCAPE) return picker_.reset();
  if (!accepted || !accept(picker)) return;
  Picker chosen = picker;
  picker_.reset();
  try {
    chosen.take(chosen.folder / chosen.name);
  } catch (const std::exception& fault) {
    chosen.fault = fault.what();
    picker_ = chosen;
  }
}

void Dialogs::draw_question(const Question& question) {
  text(question.title, kText, Type::strong);
  if (!question.text.empty()) text(question.text, kDim);
  if (question.extras) question.extras();
  std::vector<std::string> labels;
  labels.reserve(question.answers.size());
  for (const Answer& answer : question.answers) labels.push_back(answer.label);
  align_buttons(labels);
  std::optional<Answer> given;
  for (const Answer& answer : question.answers) {
    const bool is_default = &answer == question.answers.data();
    if (button(answer.label, is_default) || (is_default && (key_ == GLFW_KEY_ENTER || key_ == GLFW_KEY_KP_ENTER)))
      given = answer;
    ImGui::SameLine();
  }
  if (given || key_ == GLFW_KEY_ESCAPE) question_.reset();
  if (given && given->action) given->action();
}

void Dialogs::draw(int key) {
  if (!is_open()) return;
  const auto title = [&] { return question_ ? question_->title : (picker_ ? picker_->title : ""); };
  const std::string shown = title();
  if (!ImGui::IsPopupOpen(shown.c_str())) ImGui::OpenPopup(shown.c_str());
  ImGui::SetNextWindowPos(ImGui::GetIO().DisplaySize * 0.5, ImGuiCond_Always, {0.5, 0.5});
  ImGui::SetNextWindowSize({px(question_ && !question_->extras ? 440 : 600), 0});
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, ImVec2(px(18), px(14)));
  const bool visible =
      ImGui::BeginPopupModal(shown.c_str(), nullptr, ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove);
  ImGui::PopStyleVar();
  if (!visible) return;
  key_ = ImGui::IsWindowAppearing() ? 0 : key;
  if (GImGui->DimBgRatio < 1) frame_notes().seconds_to_wait = 0;
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, ImVec2(px(8), px(7)));
  ImGui::PushTextWrapPos();
  if (question_) {
    draw_question(*question_);
  } else if (picker_) {
    draw_picker(*picker_);
  }
  ImGui::PopTextWrapPos();
  ImGui::PopStyleVar();
  if (title() != shown) ImGui::CloseCurrentPopup();
  ImGui::EndPopup();
}

}  // namespace tyndall::viewer
