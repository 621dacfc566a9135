// The list of lights and other items, above the sections of parameters.
#include <fmt/format.h>

#include <algorithm>

#include "io/text.h"
#include "model/placing.h"
#include "ui/panels.h"

namespace tyndall::viewer {
namespace {

constexpr int kMostRows = 7;

struct Entry {
  std::string item;
  std::string label;
  std::string note;
  Icon icon = Icon::box;
  ImU32 tint = kDim;
  std::string fixture{};
};

std::vector<std::string> lamps_of(const Session& session, const std::string& item, const std::string& fixture) {
  std::vector<std::string> labels;
  for (const Stage::Lamp& lamp : session.stage() ? session.stage()->lamps : std::vector<Stage::Lamp>()) {
    if (lamp.item == item && (fixture.empty() || lamp.label == fixture)) labels.push_back(lamp.label);
  }
  return labels;
}

bool has_all(const std::set<std::string>& labels, const std::vector<std::string>& lamps) {
  return !lamps.empty() && std::ranges::all_of(lamps, [&](const std::string& lamp) { return labels.contains(lamp); });
}

Entry light_entry(const Session& session, const OpenShot& shot, const std::string& item) {
  const auto value = [&](const char* key) {
    return shown_value(item + key, shot, session.stage().get(), session.frame());
  };
  const std::size_t type = std::get<Choice>(value(".type")).index;
  Entry entry{item, label_of(shot.typed(), item), std::string(io::find_key("light.type").info.choices[type]),
              icon_of(static_cast<LightType>(type)), tint_of(std::get<Color>(value(".color")))};
  if (const io::Literal* table = shot.typed().find(item + ".rig.file")) {
    entry.label = table->text;
    entry.note = fmt::format("rig of {}", lamps_of(session, item, {}).size());
  }
  return entry;
}

std::vector<Entry> entries_of(const Session& session, const OpenShot& shot) {
  std::vector<Entry> entries;
  for (const std::string_view list : io::kLists) {
    for (std::size_t i = 0; i < shot.typed().count(list); ++i) {
      const std::string item = io::item_key(list, i);
      const io::Literal* file =
          shot.typed().find(item + ".name") == nullptr ? shot.typed().find(item + ".file") : nullptr;
      const bool is_sheet = list == "opening" || list == "card" || list == "matte";
      entries.push_back(list == "light"
                            ? light_entry(session, shot, item)
                            : Entry{item,
                                    file != nullptr ? std::filesystem::path(file->text).filename().string()
                                                    : label_of(shot.typed(), item),
                                    std::string(list),
                                    is_sheet ? Icon::window : (list == "anchor" ? Icon::handles : Icon::box)});
    }
  }
  // A rig's fixtures come last, where they push nothing out of sight.
  const Stage* stage = session.stage().get();
  for (std::size_t i = 0; stage != nullptr && i < stage->shot.placed().lights.size(); ++i) {
    const auto& [label, item, is_fixture] = stage->lamps[i];
    const Light& light = stage->shot.placed().lights[i];
    if (is_fixture) entries.push_back({item, label, "fixture", icon_of(light.type), tint_of(light.color), label});
  }
  return entries;
}

void draw_switch(Desk& desk, const Entry& entry, bool solo) {
  std::set<std::string>& labels = solo ? desk.session.request.render.soloed : desk.session.request.render.muted;
  const bool on = has_all(labels, lamps_of(desk.session, entry.item, entry.fixture));
  const std::string letter = solo ? "S" : "M";
  ImGui::SameLine(0, 0);
  if (ImGui::InvisibleButton(letter.c_str(), {px(22), px(24)})) toggle_lamps(desk, labels, entry.item, entry.fixture);
  const ImVec2 centre = (ImGui::GetItemRectMin() + ImGui::GetItemRectMax()) / 2;
  const ImU32 idle = rgb(0xFFFFFF, ImGui::IsItemHovered() ? 40 : 14);
  ImGui::GetWindowDrawList()->AddRectFilled(centre - ImVec2(px(9), px(9)), centre + ImVec2(px(9), px(9)),
                                            on ? (solo ? kAccent : kCool) : idle, px(3));
  draw_text(ImFloor(centre - ImVec2(text_width(letter, Type::small) / 2, px(7))), on ? kField : kDim, letter,
            Type::small);
  landmark(entry.label + (solo ? ".solo" : ".mute"));
  tooltip(solo ? "Solo (S). It changes the view, and not the shot."
               : "Mute (M). It changes the view, and not the shot.");
}

void draw_entry(Desk& desk, const Entry& entry) {
  const bool is_light = list_of(entry.item) == "light";
  const bool selected = desk.session.selected == entry.item && desk.fixture == entry.fixture;
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  const ImVec2 size(ImGui::GetContentRegionAvail().x, px(24));
  if (ImGui::InvisibleButton("row", {size.x - (is_light ? px(47) : 0), size.y})) {
    desk.session.selected = entry.item;
    desk.fixture = entry.fixture;
    desk.page = Page::item;
  }
  landmark("list." + entry.label);
  if (selected || ImGui::IsItemHovered())
    ImGui::GetWindowDrawList()->AddRectFilled(corner, corner + size, selected ? faded(kAccent, 40) : rgb(0xFFFFFF, 12),
                                              px(3));
  draw_icon(entry.icon, corner + ImVec2(px(15), px(12)), entry.tint);
  const float note = size.x - px(55) - text_width(entry.note, Type::small);
  ImGui::PushClipRect(corner, corner + ImVec2(note - px(6), size.y), true);
  draw_text(corner + ImVec2(px(31), px(4)), kText, entry.label);
  ImGui::PopClipRect();
  draw_text(corner + ImVec2(note, px(5)), selected ? kDim : kFaint, entry.note, Type::small);
  if (!is_light) return;
  draw_switch(desk, entry, true);
  draw_switch(desk, entry, false);
}

void draw_add_menu(Desk& desk, const Stage& stage) {
  const auto add = [&](const std::string& name, const std::function<std::string(io::ShotText&)>& make) {
    if (!choice(name, false)) return;
    desk.session.edit("Add " + name, [&](io::ShotText& shot) { desk.session.selected = make(shot); });
    desk.fixture.clear();
    desk.page = Page::item;
  };
  add("Spot Light", [&](io::ShotText& shot) { return add_light(shot, stage, LightType::spot); });
  add("Sun", [&](io::ShotText& shot) { return add_light(shot, stage, LightType::sun); });
  add("Point Light", [&](io::ShotText& shot) { return add_light(shot, stage, LightType::point); });
  ImGui::Separator();
  add("Window", [&](io::ShotText& shot) { return add_opening(shot, stage); });
  add("Volume", [&](io::ShotText& shot) { return add_volume(shot, stage); });
}

void draw_list(Desk& desk, const OpenShot& shot) {
  Session& session = desk.session;
  const std::vector<Entry> entries = entries_of(session, shot);
  ImGui::AlignTextToFramePadding();
  text("Lights and set", kText, Type::strong);
  ImGui::SameLine(ImGui::GetWindowWidth() - px(88));
  const bool is_flat = session.stage() && session.stage()->shot.settings().method == Method::radial;
  ImGui::BeginDisabled(!session.is_stage_current() || is_flat);
  if (icon_button("add", Icon::plus,
                  is_flat ? "Screen-space rays have no lights" : "Add a light, a window or a volume"))
    ImGui::OpenPopup("adding");
  ImGui::EndDisabled();
  if (session.stage() && ImGui::BeginPopup("adding")) {
    draw_add_menu(desk, *session.stage());
    ImGui::EndPopup();
  }
  ImGui::BeginDisabled(session.selected.empty() || !desk.fixture.empty());
  ImGui::SameLine(0, 0);
  if (icon_button("duplicate", Icon::copy, "Duplicate (Ctrl+D)")) duplicate_selected(desk);
  ImGui::SameLine(0, 0);
  if (icon_button("remove", Icon::trash, "Remove (Delete)")) remove_selected(desk);
  ImGui::EndDisabled();

  for (const ImGuiCol place : {ImGuiCol_ChildBg, ImGuiCol_Border}) ImGui::PushStyleColor(place, kField);
  ImGui::PushStyleVar(ImGuiStyleVar_ChildRounding, px(4));
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, ImVec2(px(3), px(3)));
  const auto rows = static_cast<float>(std::clamp(static_cast<int>(entries.size()), 3, kMostRows));
  ImGui::BeginChild("items", {0, rows * px(24) + 2 * px(3)}, true);
  ImGui::PopStyleColor(2);
  ImGui::PopStyleVar(2);
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, ImVec2());
  for (const Entry& entry : entries) {
    ImGui::PushID((entry.item + entry.fixture).c_str());
    draw_entry(desk, entry);
    ImGui::PopID();
  }
  if (entries.empty())
    draw_text(ImGui::GetCursorScreenPos() + ImVec2(px(8), px(4)), kFaint,
              is_flat ? "Screen-space rays need no lights" : "None yet");
  ImGui::PopStyleVar();
  ImGui::EndChild();
}

void draw_tabs(Desk& desk) {
  std::string kind = desk.session.selected.empty() ? "" : list_of(desk.session.selected);
  if (!kind.empty()) kind[0] = static_cast<char>(std::toupper(kind[0]));
  for (const auto& [page, label] : {std::pair(Page::item, kind), {Page::scene, "Scene"}, {Page::setup, "Setup"}}) {
    if (label.empty()) continue;
    if (ImGui::InvisibleButton(label.c_str(), {text_width(label, Type::strong) + px(12), ImGui::GetFrameHeight()})) {
      desk.page = page;
      desk.search.clear();
    }
    landmark("tab." + label);
    const bool on = desk.search.empty() && page == (kind.empty() && desk.page == Page::item ? Page::scene : desk.page);
    const ImRect box(ImGui::GetItemRectMin(), ImGui::GetItemRectMax());
    draw_text(box.Min + ImVec2(px(6), px(2)), on || ImGui::IsItemHovered() ? kText : kDim, label, Type::strong);
    if (on)
      ImGui::GetWindowDrawList()->AddRectFilled({box.Min.x + px(6), box.Max.y - px(1)},
                                                {box.Max.x - px(6), box.Max.y + px(1)}, kAccent);
    ImGui::SameLine(0, px(4));
  }
  ImGui::SameLine(ImGui::GetWindowWidth() - px(140));
  ImGui::SetNextItemWidth(px(130));
  ImGui::InputTextWithHint("##search", "Search", &desk.search, ImGuiInputTextFlags_AutoSelectAll);
  landmark("search");
}

void draw_section(Desk& desk, const Section& section, bool is_first) {
  const bool starts_open = is_first || section.title == "Placement" || section.title == "Cone and Shaft" ||
                           (desk.page != Page::item && section.controls.size() < 12);
  bool& is_open = desk.open_sections.try_emplace(section.title, starts_open).first->second;
  if (ImGui::InvisibleButton(section.title.c_str(), {ImGui::GetContentRegionAvail().x, px(26)})) is_open = !is_open;
  landmark("section." + section.title);
  const ImVec2 corner = ImGui::GetItemRectMin();
  const bool shown = is_open || !desk.search.empty();
  ImGui::GetWindowDrawList()->AddRectFilled(corner, ImGui::GetItemRectMax(),
                                            ImGui::IsItemHovered() ? rgb(0x343437) : kHeader, px(4));
  draw_icon(shown ? Icon::opened : Icon::closed, corner + ImVec2(px(13), px(13)), kDim);
  draw_text(corner + ImVec2(px(26), px(5)), kText, section.title, Type::strong);
  if (!shown) return;
  ImGui::Indent(px(8));
  for (const Control& control : section.controls) draw_control(desk, control);
  ImGui::Unindent(px(8));
  ImGui::Dummy({0, px(2)});
}

std::vector<Section> shown_sections(const Desk& desk, const OpenShot& shot) {
  const Session& session = desk.session;
  const auto of = [&](Page page) { return sections_of(page, session.selected, shot, session.stage().get()); };
  if (desk.search.empty()) return of(session.selected.empty() && desk.page == Page::item ? Page::scene : desk.page);
  std::vector<Section> found;
  for (const Page page : {Page::item, Page::scene, Page::setup}) {
    for (Section& section : of(page)) {
      std::erase_if(section.controls, [&](const Control& control) {
        const std::string words = section.title + " " + control.label + " " + control.schema->name;
        return !io::lower_case(words).contains(io::lower_case(desk.search));
      });
      if (!section.controls.empty()) found.push_back(section);
    }
  }
  return found;
}

}  // namespace

Icon icon_of(LightType type) {
  return std::array{Icon::spot, Icon::sun, Icon::point}.at(static_cast<std::size_t>(type));
}

void toggle_lamps(Desk& desk, std::set<std::string>& labels, const std::string& item, const std::string& fixture) {
  const std::vector<std::string> lamps = lamps_of(desk.session, item, fixture);
  if (!has_all(labels, lamps)) return labels.insert(lamps.begin(), lamps.end());
  for (const std::string& lamp : lamps) labels.erase(lamp);
}

void duplicate_selected(Desk& desk) {
  std::string& item = desk.session.selected;
  if (!item.empty()) desk.session.edit("Duplicate", [&](io::ShotText& shot) { item = duplicate(shot, item); });
}

void remove_selected(Desk& desk) {
  std::string& item = desk.session.selected;
  if (item.empty() || !desk.fixture.empty()) return;
  if (desk.session.edit("Remove", [&](io::ShotText& shot) { shot.remove_item(item); }) && index_of(item) > 0)
    item = io::item_key(list_of(item), index_of(item) - 1);
  desk.moved_light.clear();
}

void draw_sidebar(Desk& desk) {
  const std::optional<OpenShot>& shot = desk.session.shot;
  if (!shot) return;
  ImGui::BeginDisabled(!shot->is_toml());
  draw_list(desk, *shot);
  ImGui::Dummy({0, px(2)});
  draw_tabs(desk);
  ImGui::Dummy({0, px(1)});
  // Its scroll bar lies in the margin.
  ImGui::PushID(desk.search.empty() ? static_cast<int>(desk.page) : -1);
  ImGui::BeginChild("sections", {ImGui::GetContentRegionAvail().x + px(10), 0}, false,
                    ImGuiWindowFlags_AlwaysVerticalScrollbar);
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, ImVec2(px(6), px(3)));
  const std::vector<Section> sections = shown_sections(desk, *shot);
  for (const Section& section : sections) draw_section(desk, section, &section == sections.data());
  if (sections.empty()) text("No control has that name", kFaint);
  ImGui::PopStyleVar();
  ImGui::EndChild();
  ImGui::PopID();
  ImGui::EndDisabled();
}

}  // namespace tyndall::viewer
