// The menus, the keys, the layout and the loop.
#include "ui/app.h"

#include <GLFW/glfw3.h>
#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "io/edit/values.h"
#include "io/files.h"
#include "ui/panels.h"
#include "ui/window.h"

namespace tyndall::viewer {
namespace {

// Asking is the one way that works on network file systems too.
constexpr double kSecondsBetweenLooks = 0.5;

struct Command {
  std::string menu;  // empty if it has only a key
  std::string label;
  std::string shortcut;
  Keystroke keys;
  std::function<void()> action;
  bool enabled = true;
  bool checked = false;
};

class App {
 public:
  explicit App(const Options& options)
      : options_(options),
        window_(options.size[0], options.size[1], options.scale),
        session_(options.device, [this] { window_.wake(); }),
        desk_(session_) {
    if (!options.file.empty()) session_.open(options.file, options.frame);
  }

  void run() {
    Clock::time_point looked = Clock::now();
    Clock::time_point drawn = looked;
    while (!done_) {
      const auto due_in = [&] {
        return std::min(session_.seconds_to_wait(), frame_notes().seconds_to_wait - seconds_since(drawn));
      };
      bool draws = window_.wait(std::min(due_in(), kSecondsBetweenLooks - seconds_since(looked))) || due_in() <= 0;
      if (seconds_since(looked) >= kSecondsBetweenLooks) {
        looked = Clock::now();
        draws = session_.follow_disk() || draws;
      }
      if (!draws) continue;
      draw_frame();
      drawn = Clock::now();
      if (!options_.state.empty()) write_state();
    }
  }

 private:
  void draw_frame() {
    frame_notes() = {};
    session_.update(is_holding_);
    window_.begin_frame();
    Desk& desk = desk_;
    const std::vector<Command> all = commands();
    const Command* keyed = command_of_keys(all);
    // What saves or leaves the shot waits for the panels, so that they take in a field that is being typed in.
    const bool of_file = keyed != nullptr && keyed->menu == "File";
    if ((of_file || window_.asked_to_close || window_.dropped) && ImGui::GetIO().WantTextInput) ImGui::ClearActiveID();
    if (keyed != nullptr && !of_file && !ImGui::IsAnyItemActive()) keyed->action();
    draw_menus(all);
    draw_panels();
    if (of_file) keyed->action();
    if (window_.asked_to_close) quit();
    if (window_.dropped) desk.dialogs.leave([this, path = *window_.dropped] { session_.open(path); });
    desk.dialogs.draw(window_.keystroke.value_or(Keystroke()).key);
    if (session_.is_opening()) desk.forget_shot();
    is_holding_ = ImGui::IsAnyItemActive() && !desk.dialogs.is_open() &&
                  (ImGui::IsAnyMouseDown() || (session_.shot && session_.shot->in_step()));
    // The render starts now, beside the drawing.
    session_.ask(is_holding_);
    window_.set_title(session_.shot ? name() + " - Tyndall" : "Tyndall");
    window_.end_frame();
    ++frames_drawn_;
  }

  [[nodiscard]] std::string name() const {
    if (!session_.shot) return {};
    // Most are called shot.toml.
    const std::filesystem::path path = std::filesystem::absolute(session_.shot->path()).lexically_normal();
    return (path.parent_path().filename() / path.filename()).string() +
           (session_.shot->is_modified() || !session_.shot->has_file() ? " *" : "");
  }

  void quit() {
    desk_.dialogs.leave([this] { done_ = true; });
  }

  std::vector<Command> commands() {
    Desk& desk = desk_;
    Request& request = session_.request;
    std::optional<OpenShot>& shot = session_.shot;
    const bool open = shot.has_value(), selects = !session_.selected.empty();
    const std::string undo = shot ? shot->undo_label() : "", redo = shot ? shot->redo_label() : "";
    const auto flip = [](bool& flag) { return [&flag] { flag = !flag; }; };
    const auto pass = [&](const char* wanted) {
      return [&request, wanted] { request.render.pass = request.render.pass == wanted ? "composite" : wanted; };
    };
    const auto expose = [&](double by) {
      return [&request, by] { request.show.stops = std::clamp(request.show.stops + by, -12., 12.); };
    };
    const auto lamps = [&](std::set<std::string>& labels) {
      return [&desk, &labels] { toggle_lamps(desk, labels, desk.session.selected, desk.fixture); };
    };
    const auto do_redo = [&shot] {
      if (shot) shot->redo();
    };
    return {
        {"File", "Open…", "Ctrl+O", {'O', true}, [&] { desk.dialogs.open(); }},
        {"File", "Save", "Ctrl+S", {'S', true}, [&] { desk.dialogs.save(); }, open},
        {"File", "Save As…", "Ctrl+Shift+S", {'S', true, true}, [&] { desk.dialogs.save_as(); }, open},
        {"File",
         "Revert",
         "",
         {},
         [&] {
           if (shot) shot->reload();
         },
         shot && shot->is_modified()},
        {"File", "Export…", "Ctrl+E", {'E', true}, [&] { desk.dialogs.export_frames(); }, open && !session_.exporting},
        {"File", "Quit", "Ctrl+Q", {'Q', true}, [this] { quit(); }},
        {"Edit",
         "Undo " + undo,
         "Ctrl+Z",
         {'Z', true},
         [&] {
           if (shot) shot->undo();
         },
         !undo.empty()},
        {"Edit", "Redo " + redo, "Ctrl+Shift+Z", {'Z', true, true}, do_redo, !redo.empty()},
        {"", "", "", {'Y', true}, do_redo},
        {"Edit", "Duplicate", "Ctrl+D", {'D', true}, [&] { duplicate_selected(desk); }, selects},
        {"Edit", "Remove", "Delete", {GLFW_KEY_DELETE}, [&] { remove_selected(desk); }, selects},
        {"Edit", "Solo", "S", {'S'}, lamps(request.render.soloed), selects},
        {"Edit", "Mute", "M", {'M'}, lamps(request.render.muted), selects},
        {"View", "Fit", "F", {'F'}, [&] { desk.zoom.reset(); }},
        {"View", "Actual Pixels", "1", {'1'}, [&] { desk.zoom = 1; }},
        {"View", "Wipe", "W", {'W'}, flip(request.show.with_plate), true, request.show.with_plate},
        {"View", "Handles", "H", {'H'}, flip(desk.shows_handles), true, desk.shows_handles},
        {"View", "Frusta", "C", {'C'}, flip(desk.shows_frusta), true, desk.shows_frusta},
        {"View", "Plate", "P", {'P'}, pass("plate"), true, request.render.pass == "plate"},
        {"View", "Light Alone", "L", {'L'}, pass("light"), true, request.render.pass == "light"},
        {"Help", "Mouse and Keys", "F1", {GLFW_KEY_F1}, [&] { desk.dialogs.show_keys(); }},
        {"", "", "", {'['}, expose(-0.5)},
        {"", "", "", {']'}, expose(0.5)},
        {"", "", "", {'0'}, [&] { request.show.stops = 0; }},
        {"", "", "", {' '}, [this] { session_.play(!session_.is_playing()); }},
        {"", "", "", {GLFW_KEY_LEFT}, [this] { session_.step(-1); }},
        {"", "", "", {GLFW_KEY_RIGHT}, [this] { session_.step(1); }},
        {"", "", "", {GLFW_KEY_DOWN}, [&] { go_to_key(desk, -1); }},
        {"", "", "", {GLFW_KEY_UP}, [&] { go_to_key(desk, 1); }},
        {"", "", "", {GLFW_KEY_HOME}, [this] { session_.go_to(session_.frames().front()); }, open},
        {"", "", "", {GLFW_KEY_END}, [this] { session_.go_to(session_.frames().back()); }, open},
    };
  }

  // Null if this frame's keystroke asks for none.
  [[nodiscard]] const Command* command_of_keys(const std::vector<Command>& all) const {
    if (!window_.keystroke || desk_.dialogs.is_open() || ImGui::IsAnyMouseDown()) return nullptr;
    const auto [key, control, shift] = *window_.keystroke;
    for (const Command& command : all) {
      if (command.keys.key != key || command.keys.control != control || command.keys.shift != shift) continue;
      if (command.enabled) return &command;
    }
    return nullptr;
  }

  void draw_menus(const std::vector<Command>& all) {
    ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, ImVec2(px(7), px(6)));
    ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, ImVec2(px(10), px(8)));
    ImGui::PushStyleVar(ImGuiStyleVar_WindowBorderSize, 0);
    ImGui::BeginMainMenuBar();
    draw_icon(Icon::spot, ImGui::GetCursorScreenPos() + ImVec2(px(8), px(14)), kAccent);
    ImGui::Dummy({px(18), 0});
    for (const char* menu : {"File", "Edit", "View", "Help"}) {
      if (!ImGui::BeginMenu(menu)) continue;
      for (const Command& command : all) {
        if (command.menu == menu &&
            ImGui::MenuItem(command.label.c_str(), command.shortcut.c_str(), command.checked, command.enabled))
          command.action();
      }
      ImGui::EndMenu();
    }
    draw_text({std::round((ImGui::GetWindowWidth() - text_width(name())) / 2), px(6)}, kDim, name());
    ImGui::EndMainMenuBar();
    ImGui::PopStyleVar(3);
  }

  void draw_panel(const char* id, const ImRect& box, ImU32 color, void (*contents)(Desk&)) {
    ImGui::SetNextWindowPos(box.Min);
    ImGui::SetNextWindowSize(box.GetSize());
    ImGui::PushStyleColor(ImGuiCol_WindowBg, color);
    for (const ImGuiStyleVar flat : {ImGuiStyleVar_WindowRounding, ImGuiStyleVar_WindowBorderSize})
      ImGui::PushStyleVar(flat, 0);
    ImGui::PushStyleVar(ImGuiStyleVar_WindowMinSize, ImVec2(1, 1));
    ImGui::Begin(id, nullptr,
                 ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoNav |
                     ImGuiWindowFlags_NoBringToFrontOnFocus | ImGuiWindowFlags_NoScrollWithMouse);
    ImGui::PopStyleVar(3);
    ImGui::PopStyleColor();
    ImGui::PushClipRect(box.Min, box.Max, false);
    contents(desk_);
    ImGui::PopClipRect();
    ImGui::End();
  }

  void draw_panels() {
    const ImVec2 size = ImGui::GetIO().DisplaySize;
    const float top = px(28) + px(1), foot = size.y - px(26), side = size.x - px(372);
    const ImRect picture(0, top + px(38), side - px(1), foot - px(50));
    draw_panel("toolbar", {0, top, picture.Max.x, picture.Min.y}, kPanel, draw_toolbar);
    draw_panel("sidebar", {side, top, size.x, foot - px(1)}, kPanel, draw_sidebar);
    draw_panel("timeline", {0, picture.Max.y, picture.Max.x, foot - px(1)}, kPanel, draw_timeline);
    draw_panel("viewport", picture, 0, draw_viewport);
    draw_panel("status", {0, foot, size.x, size.y}, kBar, draw_status);
    draw_banners(desk_, picture);
  }

  // As TOML, in one step.
  void write_state() {
    const auto quoted = [](const std::string& words) { return io::to_toml(words); };
    const bool at_rest = session_.is_settled() && window_.is_idle() && frame_notes().seconds_to_wait > 0;
    std::string state = fmt::format(
        "presses = {}\ndrawn = {}\nsettled = {}\nfinal = {}\nframe = {}\nmodified = {}\nerror = {}\nnotice = {}\ntext "
        "= "
        "{}\n\n[places]\n",
        window_.presses(), frames_drawn_, at_rest, session_.picture() && session_.picture()->is_final, session_.frame(),
        session_.shot && session_.shot->is_modified(), quoted(session_.error()),
        quoted(session_.notice ? session_.notice->text : ""), quoted(session_.shot ? session_.shot->text() : ""));
    for (const auto& [place, box] : frame_notes().landmarks)
      state += fmt::format("{} = [{}, {}, {}, {}]\n", quoted(place), box.Min.x, box.Min.y, box.Max.x, box.Max.y);
    const io::StagedFile file(options_.state);
    std::ofstream(file.path()) << state;
    file.commit();
  }

  const Options& options_;
  Window window_;
  Session session_;
  Desk desk_;
  bool is_holding_ = false;
  bool done_ = false;
  int frames_drawn_ = 0;
};

}  // namespace

void run(const Options& options) { App(options).run(); }

}  // namespace tyndall::viewer
