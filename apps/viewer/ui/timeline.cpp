// The timeline, and the status bar under it.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "io/edit/values.h"
#include "ui/panels.h"

namespace tyndall::viewer {
namespace {

// The keys of the shot that have a key at each frame.
std::map<double, std::vector<std::string>> keys_by_frame(const Session& session) {
  std::map<double, std::vector<std::string>> found;
  if (!session.shot) return found;
  for (const std::string& key : io::keyed(session.shot->keys())) {
    for (const double frame : io::key_frames(session.shot->keys(), key)) found[frame].push_back(key);
  }
  return found;
}

struct Ruler {
  ImRect box;
  double first, last;

  [[nodiscard]] float x_of(double frame) const {
    return std::round(box.Min.x + px(18) +
                      single((frame - first) / std::max(last - first, 1.)) * (box.GetWidth() - px(36)));
  }
  [[nodiscard]] int frame_at(float x) const {
    return static_cast<int>(std::lround(
        std::lerp(first, last, std::clamp((x - box.Min.x - px(18)) / (box.GetWidth() - px(36)), 0.F, 1.F))));
  }
  [[nodiscard]] ImVec2 key_at(double frame) const { return {x_of(frame), box.Max.y - px(9)}; }

  void draw() const {
    ImDrawList& list = *ImGui::GetWindowDrawList();
    list.AddRectFilled(box.Min, box.Max, kField, px(4));
    const double least = std::max((last - first) * px(48) / box.GetWidth(), 1.);
    const double decade = std::pow(10., std::floor(std::log10(least)));
    const auto labelled =
        static_cast<int>(decade * (least <= decade ? 1 : (least <= 2 * decade ? 2 : (least <= 5 * decade ? 5 : 10))));
    const int ticked = labelled % 5 == 0 ? labelled / 5 : 1;
    for (auto frame = static_cast<int>(std::ceil(first / ticked)) * ticked; frame <= last; frame += ticked) {
      const bool major = frame % labelled == 0;
      const float x = x_of(frame);
      list.AddRectFilled({x, box.Max.y - px(major ? 15 : 6)}, {x + px(1), box.Max.y},
                         major ? rgb(0x4A4A4F) : rgb(0x333336));
      const std::string label = std::to_string(frame);
      if (major)
        draw_text({std::round(x - text_width(label, Type::small) / 2), box.Min.y + px(3)}, kFaint, label, Type::small);
    }
  }

  void draw_playhead(int frame) const {
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const std::string label = std::to_string(frame);
    const float x = x_of(frame), half = std::round(text_width(label, Type::small) / 2);
    list.AddRectFilled({x - px(1), box.Min.y + px(4)}, {x + px(1), box.Max.y}, kCool);
    list.AddRectFilled({x - half - px(6), box.Min.y + px(2)}, {x + half + px(6), box.Min.y + px(18)}, kCool, px(3));
    draw_text({x - half, box.Min.y + px(3)}, kField, label, Type::small);
  }
};

// A key is dragged to another frame, and removed from its menu. Returns whether one is held.
bool draw_keys(Desk& desk, const Ruler& ruler, bool is_hovered) {
  Session& session = desk.session;
  const ImVec2 pointer = ImGui::GetIO().MousePos;
  const auto keys = keys_by_frame(session);
  const auto change_all = [&](const char* label, double frame,
                              const std::function<void(io::ShotText&, const std::string&)>& change) {
    session.edit(label, [&](io::ShotText& shot) {
      for (const std::string& key : keys.at(frame)) change(shot, key);
    });
  };
  const bool was_held = desk.held_key.has_value();
  for (const auto& [frame, names] : keys) {
    const bool is_held = desk.held_key == frame;
    const ImVec2 at = ruler.key_at(is_held && ImGui::IsMouseDragging(0) ? ruler.frame_at(pointer.x) : frame);
    const bool hot = is_hovered && !was_held && ImLengthSqr(pointer - at) < px(7) * px(7);
    draw_icon(Icon::key, at, hot || is_held ? kText : kAccent);
    frame_notes().landmarks[fmt::format("key.{}", frame)] = {at, at};
    if (hot) tooltip(fmt::format("{}\nDrag to move; right-click to remove", fmt::join(names, "\n")));
    if (hot && ImGui::IsMouseClicked(0)) desk.held_key = frame;
    if (hot && ImGui::IsMouseClicked(1))
      change_all("Remove Keys", frame, [&, at_frame = frame](io::ShotText& shot, const std::string& key) {
        io::remove_key(shot, key, at_frame);
      });
  }
  if (!desk.held_key || ImGui::IsMouseDown(0)) return desk.held_key.has_value();
  const double from = *std::exchange(desk.held_key, {});
  const bool dragged = std::abs(pointer.x - ImGui::GetIO().MouseClickedPos[0].x) > px(4) && keys.contains(from);
  const int to = ruler.frame_at(dragged ? pointer.x : ruler.x_of(from));
  if (dragged)
    change_all("Move Keys", from,
               [&](io::ShotText& shot, const std::string& key) { io::move_key(shot, key, from, to); });
  session.go_to(to);
  return true;
}

void draw_transport(Desk& desk, const std::vector<int>& frames) {
  Session& session = desk.session;
  if (icon_button("first", Icon::first, "The first frame (Home)")) session.go_to(frames.front());
  ImGui::SameLine(0, 0);
  if (icon_button("previous key", Icon::previous_key, "The key before (Down)")) go_to_key(desk, -1);
  ImGui::SameLine(0, 0);
  const bool playing = session.is_playing();
  if (icon_button("play", playing ? Icon::pause : Icon::play, "Play or pause (Space)", playing ? kAccent : kText))
    session.play(!playing);
  ImGui::SameLine(0, 0);
  if (icon_button("next key", Icon::next_key, "The key after (Up)")) go_to_key(desk, 1);
  ImGui::SameLine(0, 0);
  if (icon_button("last", Icon::last, "The last frame (End)")) session.go_to(frames.back());
  ImGui::SameLine();
  double frame = session.frame();
  if (number_field("##frame", frame, {.range = {-1e6, 1e6}}, px(58), true)) session.go_to(static_cast<int>(frame));
  landmark("frame");
  tooltip("The frame. The range is under Setup, in Sequence.");
}

void draw_readout(const Desk& desk, const Picture& picture, const Stage& stage, Pair at) {
  const io::Frame& frame = stage.shot.frame();
  const auto column = static_cast<int>(std::floor(at[0] * frame.display_window.width));
  const auto row = static_cast<int>(std::floor(at[1] * frame.display_window.height));
  const int x = column + frame.picture().x, y = row + frame.picture().y;
  if (!Rect{0, 0, frame.data_window.width, frame.data_window.height}.contains(x, y)) return;
  const ImageView image =
      desk.session.request.show.with_plate && at[0] < desk.wipe ? stage.shot.plate().view() : picture.linear->view();
  const float* color = image.at(x * image.width / frame.data_window.width, y * image.height / frame.data_window.height);
  const std::optional<double> depth = stage.surface_depth(at);
  const auto field = [](float left, const char* name, ImU32 tint, const std::string& value) {
    const ImVec2 corner = ImGui::GetWindowPos() + ImVec2(px(left), px(6));
    draw_text(corner, tint, name, Type::small);
    draw_text(corner + ImVec2(px(13), 0), kText, value, Type::small);
  };
  const auto digits = [](double level) {
    return level >= 1e9 ? "inf" : fmt::format("{:.{}f}", level, std::abs(level) < 100 ? 4 : 1);
  };
  field(10, "x", kFaint, std::to_string(column));
  field(62, "y", kFaint, std::to_string(row));
  field(124, "R", kFault, digits(color[0]));
  field(196, "G", kGood, digits(color[1]));
  field(268, "B", kCool, digits(color[2]));
  if (!stage.shot.scene().plate.depth.image.empty())
    field(350, "Z", kFaint, depth ? fmt::format("{:.4g}", *depth) : "sky");
}

std::string duration_of(double seconds) {
  return seconds < 1 ? fmt::format("{:.0f} ms", 1000 * seconds) : fmt::format("{:.1f} s", seconds);
}

std::pair<std::string, ImU32> state_of(const Session& session) {
  const std::optional<Picture>& picture = session.picture();
  if (!session.error().empty()) return {picture ? "The last good picture" : "No picture", kFault};
  if (!picture) return {"", 0};
  if (session.is_playing()) return {fmt::format("Playing at {:.1f} frames a second", session.frames_a_second()), kCool};
  if (session.is_settled()) return {"Final in " + duration_of(picture->seconds), kGood};
  const bool waits = picture->is_final || session.request.pace == Request::Pace::settled;
  return {waits ? "Rendering the final…" : "Preview in " + duration_of(picture->seconds), kAccent};
}

void draw_export(ExportJob& job) {
  const std::size_t count = job.order().frames.size();
  text(job.is_cancelled() ? "Stopping…" : fmt::format("Exporting {} of {}", std::min(job.written() + 1, count), count),
       kText, Type::small);
  ImGui::SameLine(0, px(10));
  const ImVec2 corner = ImGui::GetCursorScreenPos() + ImVec2(0, px(5));
  ImGui::Dummy({px(140), 1});
  ImGui::GetWindowDrawList()->AddRectFilled(corner, corner + ImVec2(px(140), px(5)), kRaised, px(2));
  ImGui::GetWindowDrawList()->AddRectFilled(
      corner, corner + ImVec2(px(140) * single(1. * job.written() / count), px(5)), kAccent, px(2));
  ImGui::SameLine(0, px(10));
  ImGui::PushFont(font(Type::small));
  if (ImGui::SmallButton("Cancel")) job.cancel();
  ImGui::PopFont();
  landmark("cancel export");
}

void draw_warnings(const Session& session, float right) {
  std::vector<std::string> lines = session.picture() ? session.picture()->warnings : std::vector<std::string>();
  if (session.shot) lines.insert(lines.end(), session.shot->doubts().begin(), session.shot->doubts().end());
  if (lines.empty()) return;
  const std::string label = fmt::format("{} {}", lines.size(), lines.size() == 1 ? "warning" : "warnings");
  ImGui::SetCursorPos({right - text_width(label, Type::small), px(6)});
  draw_icon(Icon::warning, ImGui::GetCursorScreenPos() + ImVec2(-px(12), px(7)), kAccent);
  text(label, kAccent, Type::small);
  tooltip([&] {
    for (const std::string& line : lines) text(line);
  });
}

}  // namespace

void go_to_key(Desk& desk, int way) {
  Session& session = desk.session;
  std::vector<double> frames = session.stage() ? session.stage()->cues : std::vector<double>();
  for (const auto& [frame, keys] : keys_by_frame(session)) frames.push_back(frame);
  std::erase_if(
      frames, [&](double frame) { return (std::round(frame) - session.frame()) * way <= 0 || std::abs(frame) > 1e9; });
  if (!frames.empty())
    session.go_to(static_cast<int>(std::round(way > 0 ? std::ranges::min(frames) : std::ranges::max(frames))));
}

void draw_timeline(Desk& desk) {
  Session& session = desk.session;
  const std::vector<int> frames = session.frames();
  if (frames.empty()) return;
  ImGui::SetCursorPosY(std::round((ImGui::GetWindowHeight() - ImGui::GetFrameHeight()) / 2));
  draw_transport(desk, frames);
  ImGui::SameLine(0, px(10));
  ImGui::SetCursorPosY(px(7));
  ImGui::InvisibleButton("ruler",
                         {std::max(ImGui::GetContentRegionAvail().x, px(60)), ImGui::GetWindowHeight() - px(14)});
  landmark("timeline");
  const Ruler ruler{{ImGui::GetItemRectMin(), ImGui::GetItemRectMax()}, 1. * frames.front(), 1. * frames.back()};
  ImGui::PushClipRect(ruler.box.Min, ruler.box.Max, true);
  ruler.draw();
  ruler.draw_playhead(session.frame());
  for (const double cue : session.stage() ? session.stage()->cues : std::vector<double>())
    draw_icon(Icon::no_key, ruler.key_at(cue), kDim);
  const bool holds_key = draw_keys(desk, ruler, ImGui::IsItemHovered());
  ImGui::PopClipRect();
  if (holds_key || !(ImGui::IsItemActive() || ImGui::IsItemDeactivated())) return;
  session.play(false);
  session.go_to(*std::ranges::lower_bound(frames, ruler.frame_at(ImGui::GetIO().MousePos.x)));
}

void draw_status(Desk& desk) {
  const Session& session = desk.session;
  const std::optional<Picture>& picture = session.picture();
  if (desk.pointed && picture && picture->linear) {
    draw_readout(desk, *picture, *picture->stage, *desk.pointed);
  } else if (session.stage()) {
    const Rect& size = session.stage()->shot.frame().display_window;
    draw_text(ImGui::GetWindowPos() + ImVec2(px(10), px(6)), kDim, fmt::format("{} × {}", size.width, size.height),
              Type::small);
  }
  ImGui::SetCursorPos({px(440), px(6)});
  if (session.exporting) draw_export(*session.exporting);
  if (!session.exporting)
    text(session.notice && !session.notice->is_fault ? session.notice->text : "", kDim, Type::small);
  const auto [state, color] = state_of(session);
  const ImVec2 right = ImGui::GetWindowPos() + ImVec2(ImGui::GetWindowWidth(), 0);
  ImGui::GetWindowDrawList()->AddCircleFilled(right + ImVec2(-px(15), px(13)), px(4), color, 16);
  draw_text(right + ImVec2(-px(26) - std::round(text_width(state, Type::small)), px(6)), kDim, state, Type::small);
  draw_warnings(session, ImGui::GetWindowWidth() - px(240));
}

}  // namespace tyndall::viewer
