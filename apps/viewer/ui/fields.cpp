// One row of the sidebar: a key's name, its value in the widget for its type, its keys in time and its reset.
#include <algorithm>
#include <cmath>

#include "io/edit/paths.h"
#include "io/edit/values.h"
#include "io/text.h"
#include "model/placing.h"
#include "ui/panels.h"

namespace tyndall::viewer {
namespace {

using io::Source;

// A picker and a swatch are on the screen, and the numbers are linear.
ImVec4 converted(ImVec4 color, bool to_screen) {
  static const io::Conversion encode = io::encoder_for({io::Curve::srgb});
  static const io::Conversion decode = io::decoder_for({io::Curve::srgb});
  std::array parts = {color.x, color.y, color.z};
  (to_screen ? encode : decode)({parts.data(), 1, 1, 3});
  return {parts[0], parts[1], parts[2], 1};
}

ImVec4 on_screen(const Color& color, double white) {
  return converted({single(color[0] / white), single(color[1] / white), single(color[2] / white), 1}, true);
}

class Field {
 public:
  Field(Desk& desk, const Control& control, float width)
      : desk_(desk), control_(control), info_(control.schema->info), width_(width) {}

  // Each returns whether it changed the value.
  bool operator()(double& number) const { return number_field("##", number, info_, width_); }

  bool operator()(std::optional<double>& number) const {
    double value = number.value_or(info_.slider.min < 0 ? 0 : (info_.slider.min + info_.slider.max) / 4);
    if (!number_field("##", value, info_, width_, false, number ? nullptr : "not set")) return false;
    number = value;
    return true;
  }

  bool operator()(int& whole) const {
    double value = whole;
    if (!number_field("##", value, info_, width_, true)) return false;
    whole = static_cast<int>(value);
    return true;
  }

  bool operator()(bool& flag) const { return ImGui::Checkbox("##", &flag); }
  bool operator()(Pair& pair) const { return numbers(pair, width_); }

  bool operator()(Color& color) const {
    if (info_.spatial) return numbers(color, width_);
    const double white = std::max(std::ranges::max(color), 1.);
    ImVec4 shown = on_screen(color, white);
    if (ImGui::ColorButton(
            "swatch", shown,
            ImGuiColorEditFlags_NoTooltip | ImGuiColorEditFlags_NoDragDrop | ImGuiColorEditFlags_NoBorder))
      ImGui::OpenPopup("picker");
    ImGui::SameLine(0, px(2));
    bool changed = numbers(color, width_ - ImGui::GetFrameHeight() - px(2));
    if (!ImGui::BeginPopup("picker")) return changed;
    // The picker keeps its own digits, or its hue would wander as the file's are rounded.
    static ImVec4 picked;
    if (!ImGui::IsAnyItemActive()) picked = shown;
    ImGui::SetNextItemWidth(px(220));
    if (ImGui::ColorPicker3(
            "##", &picked.x,
            ImGuiColorEditFlags_NoSidePreview | ImGuiColorEditFlags_NoSmallPreview | ImGuiColorEditFlags_DisplayHex)) {
      shown = converted(picked, false);
      color = {shown.x, shown.y, shown.z};
      for (double& part : color) part = tidy(std::clamp(part, 0., 1.) * white, 3);
      changed = true;
    }
    ImGui::EndPopup();
    return changed;
  }

  bool operator()(Matrix& matrix) const {
    Vector position = to_vector(Pose::column(matrix, 3));
    if (!Field(desk_, {{}, {}, {}, &io::find_key("light.position")}, width_)(position)) return false;
    for (std::size_t i = 0; i < 3; ++i) matrix.at(i)[3] = position.at(i);
    return true;
  }

  bool operator()(Choice& chosen) const {
    if (!begin_choice(control_.key, std::string(info_.choices[chosen.index]), width_)) return false;
    const std::size_t before = chosen.index;
    for (std::size_t i = 0; i < info_.choices.size(); ++i) {
      if (choice(std::string(info_.choices[i]), i == before)) chosen.index = i;
    }
    ImGui::EndCombo();
    return chosen.index != before;
  }

  // Half a name means nothing, so it is taken when the field is left.
  bool operator()(std::string& words) const {
    std::map<std::string, std::string>& typing = desk_.typing;
    const bool is_file = io::names_file(control_.key);
    ImGui::SetNextItemWidth(width_ - (is_file ? px(26) : 0));
    std::string shown = words;
    if (ImGui::InputText("##", &shown)) typing[control_.key] = shown;
    const bool left = typing.contains(control_.key) && !ImGui::IsItemActive();
    if (left) words = typing.extract(control_.key).mapped();
    if (is_file) ImGui::SameLine(0, 0);
    if (is_file && icon_button(control_.key + ".browse", Icon::folder, "Choose a file")) {
      desk_.dialogs.choose_input(
          "Choose " + control_.key, [&session = desk_.session, key = control_.key](const std::string& name) {
            session.edit(key, [&](io::ShotText& shot) { io::assign(shot, key, name, session.frame()); });
          });
    }
    return left;
  }

 private:
  [[nodiscard]] bool numbers(std::span<double> parts, float width) const {
    const auto count = static_cast<float>(parts.size());
    const float each = std::floor((width - (count - 1) * px(2)) / count);
    bool changed = false;
    for (double& part : parts) {
      if (&part != parts.data()) ImGui::SameLine(0, px(2));
      ImGui::PushID(static_cast<int>(&part - parts.data()));
      changed = number_field("##", part, info_, &part == &parts.back() ? width - (count - 1) * (each + px(2)) : each) ||
                changed;
      ImGui::PopID();
    }
    return changed;
  }

  Desk& desk_;
  const Control& control_;
  const ParameterInfo& info_;
  float width_;
};

class Row {
 public:
  Row(Desk& desk, const Control& control)
      : desk_(desk),
        session_(desk.session),
        control_(control),
        key_(control.key),
        item_(key_.substr(0, key_.find('.'))),
        stage_(session_.stage().get()),
        source_(io::source_of(session_.shot->keys(), key_)),
        value_(shown_value(key_, *session_.shot, stage_, session_.frame())) {
    // A rig's table gives keys that its text does not.
    const bool is_rig = session_.shot->typed().find(item_ + ".rig.file") != nullptr;
    if (is_rig && stage_ != nullptr && stage_->has(key_) &&
        (key_.ends_with(".name") ||
         !stage_->document.entries().at(key_).origin.starts_with(session_.shot->path().string())))
      take_from_fixture();
  }

  void draw() {
    const float left = ImGui::GetCursorPosX();
    const float room = ImGui::GetContentRegionAvail().x;
    const float field = left + std::round(room * 0.36F);
    const float buttons = left + room - px(40);
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    ImGui::Dummy({field - left, ImGui::GetFrameHeight()});
    tooltip([&] { describe(); });
    ImGui::PushClipRect(corner, ImGui::GetItemRectMax() - ImVec2(px(4), 0), true);
    const bool is_pose = std::holds_alternative<Matrix>(value_);
    draw_text(corner + ImVec2(0, ImGui::GetStyle().FramePadding.y), source_ == Source::absent ? kDim : kText,
              is_pose ? "Position" : control_.label);
    ImGui::PopClipRect();

    ImGui::SameLine(field);
    ImGui::BeginDisabled(source_ == Source::table || (is_pose && !session_.is_stage_current()));
    ImGui::BeginGroup();
    const bool changed = std::visit(Field(desk_, control_, buttons - field - px(3)), value_);
    ImGui::EndGroup();
    landmark(key_);
    tooltip([&] { describe(); });
    if (changed) session_.edit(control_.label, [&](io::ShotText& shot) { set(shot); }, moved_by(control_));
    if (changed && control_.section == "Placement") desk_.moved_light = item_;
    ImGui::SameLine(buttons);
    draw_key_button();
    ImGui::SameLine(buttons + px(20));
    // Without its place, a thing could not be rendered.
    const std::string_view last = std::string_view(key_).substr(key_.rfind('.') + 1);
    const bool places = control_.section == "Placement" || last == "at" || std::ranges::contains(io::kCorners, last);
    const bool resets = source_ != Source::absent && source_ != Source::table && !places;
    if (!resets) ImGui::Dummy({});
    if (resets && icon_button(key_ + ".reset", Icon::reset, "Reset", kFaint, px(20)))
      session_.edit("Reset " + control_.label, [&](io::ShotText& shot) { reset(shot); });
    ImGui::EndDisabled();
  }

 private:
  // The one that is picked, or else the rig's first.
  void take_from_fixture() {
    source_ = Source::table;
    const auto lamp = std::ranges::find(stage_->lamps, desk_.fixture, &Stage::Lamp::label);
    if (lamp != stage_->lamps.end())
      value_ = stage_->value(io::item_key("light", lamp - stage_->lamps.begin()) + key_.substr(item_.size()));
  }

  void describe() const {
    const ParameterInfo& info = control_.schema->info;
    const Value& usual = control_.schema->default_value;
    text(io::schema_name(key_), kAccent, Type::strong);
    std::string help(info.help);
    std::erase(help, '`');
    text(help);
    std::vector<std::string> facts;
    if (!info.unit.empty()) facts.push_back("In " + std::string(info.unit));
    if (info.range.min > -1e9) facts.push_back(tyndall::describe(info.range));
    const bool has_default =
        !std::holds_alternative<std::optional<double>>(usual) && !std::holds_alternative<Matrix>(usual);
    if (has_default && io::to_toml(usual, info) != "\"\"") facts.push_back("default " + io::to_toml(usual, info));
    if (source_ == Source::table) facts.emplace_back("it comes from a table, and is changed there");
    if (!facts.empty()) text(io::join(facts), kDim, Type::small);
  }

  void set(io::ShotText& shot) const {
    if (const auto* matrix = std::get_if<Matrix>(&value_)) {
      const Pose pose(*matrix);
      return place_light(shot, *stage_, item_, pose.position, pose.position + pose.forward * stage_->typical_depth);
    }
    if (const auto* words = std::get_if<std::string>(&value_); words != nullptr && words->empty()) return reset(shot);
    if (key_ == item_ + ".name") return rename(shot, item_, std::get<std::string>(value_));
    io::assign(shot, key_, value_, session_.frame());
  }

  void reset(io::ShotText& shot) const {
    if (key_.ends_with(".shadow.file") && session_.is_stage_current())
      return drop_fixed_map(shot, *stage_, item_, false);
    // The rest of a cookie means nothing without its picture.
    shot.erase(key_.ends_with(".cookie.file") || key_.ends_with(".cookie.gobo") ? item_ + ".cookie" : key_);
  }

  void draw_key_button() {
    if (std::holds_alternative<std::string>(value_) || key_.starts_with("sequence.") || key_.contains(".rig."))
      return ImGui::Dummy({});
    const int frame = session_.frame();
    const bool is_here = std::ranges::count(io::key_frames(session_.shot->keys(), key_), frame) > 0;
    const std::string tip = is_here ? "Remove the key at this frame" : "Set a key at this frame";
    if (icon_button(key_ + ".key", is_here ? Icon::key : Icon::no_key, tip,
                    source_ == Source::keys ? kAccent : rgb(0x505055), px(20))) {
      session_.edit(is_here ? "Remove Key" : "Set Key", [&](io::ShotText& shot) {
        if (is_here) return io::remove_key(shot, key_, frame);
        if (std::holds_alternative<Matrix>(value_) && source_ == Source::absent) set(shot);
        io::add_key(shot, key_, value_, frame);
      });
    }
    if (source_ != Source::keys || !ImGui::BeginPopupContextItem("interpolation")) return;
    const io::Literal* typed = session_.shot->typed().find(key_ + ".interpolation");
    for (const std::string_view name : io::kInterpolations) {
      if (!choice(std::string(name), name == (typed == nullptr ? "linear" : typed->text))) continue;
      session_.edit("Interpolation",
                    [&](io::ShotText& shot) { shot.set(key_ + ".interpolation", io::to_toml(std::string(name))); });
    }
    ImGui::EndPopup();
  }

  Desk& desk_;
  Session& session_;
  const Control& control_;
  const std::string& key_;
  std::string item_;
  const Stage* stage_;
  Source source_;
  Value value_;
};

}  // namespace

ImU32 tint_of(const Color& color) {
  return ImGui::ColorConvertFloat4ToU32(on_screen(color, std::max(std::ranges::max(color), 1e-6)));
}

void draw_control(Desk& desk, const Control& control) {
  ImGui::PushID(control.key.c_str());
  if (ImGui::IsRectVisible({1, ImGui::GetFrameHeight()}) || ImGui::IsAnyItemActive() ||
      desk.typing.contains(control.key)) {
    Row(desk, control).draw();
  } else {
    ImGui::Dummy({1, ImGui::GetFrameHeight()});
  }
  ImGui::PopID();
}

}  // namespace tyndall::viewer
