#include "node_shot.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "io/files.h"
#include "io/frames.h"
#include "io/shot/placement.h"
#include "io/text.h"
#include "io/tools/drafting.h"

namespace tyndall::ofx {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kLightName = "OpenFX";  // among a shot file's

std::string toml_of(const Value& value, const ParameterInfo& info = {}) {
  if (const auto* choice = std::get_if<Choice>(&value)) return fmt::format("'{}'", info.choices[choice->index]);
  if (const auto* text = std::get_if<std::string>(&value)) return io::toml_string(*text);
  if (const auto* flag = std::get_if<bool>(&value)) return *flag ? "true" : "false";
  if (const auto* whole = std::get_if<int>(&value)) return std::to_string(*whole);
  if (const auto* pair = std::get_if<Pair>(&value)) return fmt::format("[{}]", fmt::join(*pair, ", "));
  if (const auto* triple = std::get_if<Color>(&value)) return fmt::format("[{}]", fmt::join(*triple, ", "));
  return fmt::format("{}", std::get<double>(value));
}

// Of these, being written at all means something. The rest are written where they differ from a shot's default.
bool is_always_written(const Control& control) {
  static const std::set<std::string, std::less<>> keys = {
      "plate.depth.kind",  "plate.depth.range", "light.shadow.kind", "light.shadow.range", "camera.position",
      "camera.rotation",   "camera.target",     "camera.focal",      "camera.width",       "light.position",
      "light.rotation",    "light.target",      "light.patch",       "light.in_picture",   "light.fov",
      "light.cookie.gobo", "light.type",        "rays.origin",       "rays.center"};
  return control.switched || keys.contains(control.key);
}

class Writer {
 public:
  Writer(Effect effect, const Values& values, const Wiring& wiring)
      : effect_(effect), values_(values), wiring_(wiring) {}

  void set(const std::string& key, const std::string& toml, const std::string& origin = "the node") {
    const bool of_light = key.starts_with("light.") && values_.has_shot_file();
    overrides.push_back(
        {fmt::format("{}={}", of_light ? fmt::format("light.{}{}", kLightName, key.substr(5)) : key, toml), origin});
  }

  // What the node gives, it gives whole.
  void clear_tables() {
    std::set<std::string> tables;
    if (has_own_camera(effect_, values_)) tables.insert("camera");
    for (const Control& control : controls_of(effect_)) {
      if (has_own_look(values_) && is_of_look(control)) tables.insert(control.key.substr(0, control.key.find('.')));
    }
    for (const std::string& table : tables) set(table, "{}");
  }

  void write_controls() {
    for (const Control& control : controls_of(effect_)) {
      if (!control.in_shot || !values_.all.contains(control.key) || !applies(effect_, control, values_) ||
          !suits_wiring(control.key)) {
        continue;
      }
      const Value& value = values_.all.at(control.key);
      const std::string toml = toml_of(value, control.info);
      if (control.key.ends_with(".from") && std::get<std::string>(value).empty())
        throw Error(control.name() + " is empty; name a .chan file, or choose another placement");
      if (!is_always_written(control) && toml == toml_of(control.left_out, control.info)) continue;
      // The shot's own paths start from its folder.
      set(control.key, control.is_file() ? io::toml_string(fs::absolute(std::get<std::string>(value))) : toml,
          control.name());
    }
    if (has_own_camera(effect_, values_)) write_matrix("camera");
    if (has_own_light(effect_, values_)) write_matrix("light");
    if (effect_ != Effect::light) set("render.method", effect_ == Effect::rays ? "'radial'" : "'billboard'");
  }

  // The host's pixels are linear by now, and in its working space.
  void write_clips(bool depth) {
    set("plate.image", io::toml_string(kSource));
    for (const char* key : {"plate.layer", "plate.colorspace"}) set(key, "''");
    set("plate.transfer", "'auto'");
    if (depth) name_depth("plate.depth", kDepth);
    if (wiring_.shadow) name_depth("light.shadow", kShadow);
    if (wiring_.cookie) set("light.cookie.file", io::toml_string(kCookie), kCookie);
    // A shot would copy the matte, so it is given to the scene afterwards.
    if (wiring_.matte) set("rays.source", "'luminance'");
  }

  std::vector<io::Override> overrides;

 private:
  [[nodiscard]] bool suits_wiring(const std::string& key) const {
    if (key.ends_with(".position")) return placing_of(io::parent_of(key)) != Placing::matrix;
    if (key == "plate.depth.kind" || key == "plate.depth.range") return wiring_.depth;
    if (key == "light.shadow.kind" || key == "light.shadow.range") return wiring_.shadow;
    if (key == "light.shadow.estimate") return !wiring_.shadow && (wiring_.depth || values_.has_shot_file());
    return key != "light.cookie.gobo" || !wiring_.cookie;
  }

  [[nodiscard]] Placing placing_of(std::string_view owner) const {
    return values_.choice<Placing>(std::string(owner) + ".placement");
  }

  void write_matrix(const std::string& owner) {
    if (placing_of(owner) != Placing::matrix) return;
    std::string rows;
    for (std::size_t i = 0; i < 3; ++i) {
      const auto part = [&](const char* column) { return values_.get<Vector>(owner + column).at(i); };
      rows += fmt::format("[{}, {}, {}, {}], ", part(".x_axis"), part(".y_axis"), part(".z_axis"), part(".position"));
    }
    set(owner + ".matrix", "[" + rows + "[0, 0, 0, 1]]", owner + "_x_axis, _y_axis and _z_axis");
  }

  void name_depth(const std::string& table, const char* clip) {
    set(table + ".file", io::toml_string(clip), clip);
    const bool position = values_.choice<DepthKind>(table + ".kind") == DepthKind::position;
    set(table + ".channel", position ? "'rgba'" : "'Y'", clip);
  }

  Effect effect_;
  const Values& values_;
  Wiring wiring_;
};

// The clips replace a shot's plate, but its file may still be wanted for the camera or the depth.
// Returns whether the shot has a depth of its own.
bool keep_plate_files(const io::ShotSource& source, int frame, bool own_camera, bool own_depth, Writer& writer) {
  const io::Document document = source.document_at(frame);
  const auto typed = [&](const char* key) { return document.find(key) != nullptr; };
  bool wants_camera = !own_camera && io::needs_header(document, "camera.") && !typed("camera.from");
  bool has_depth = typed("plate.depth.file");
  for (const char* key : {"plate.image", "plate.depth.file"}) {
    if (!typed(key) || (!wants_camera && (own_depth || has_depth))) continue;
    const std::string& name = document.find(key)->text;
    const fs::path path = io::at_frame(source.locate(name), frame);
    if (!io::lower_case(name).ends_with(".exr") || !fs::exists(path)) continue;
    const io::ImageFile file(path);
    if (wants_camera && io::read_camera(file.attributes(), file.parts().front().frame, UpAxis::none)) {
      writer.set("camera.from", io::toml_string(name));
      wants_camera = false;
    }
    if (!own_depth && !has_depth && (typed("plate.depth.channel") || io::has_depth(file.parts()))) {
      writer.set("plate.depth.file", io::toml_string(name));
      has_depth = true;
    }
  }
  return has_depth || typed("plate.depth.channel") || typed("ground.height") || document.count("mesh") > 0;
}

}  // namespace

NodeShot::NodeShot(Effect effect, const Values& values, const Wiring& wiring, double time, double fps)
    : frame_(static_cast<int>(std::lround(time)) + values.get<int>("shot.frame_offset")) {
  Writer writer(effect, values, wiring);
  // Or the plate's folder would be searched for them.
  writer.set("sequence.frames", fmt::format("'{}'", frame_));
  fs::path path = "Tyndall";
  if (values.has_shot_file()) path = values.get<std::string>("shot.file");
  io::Document document(path.string(), values.has_shot_file() ? io::read_text_file(path) : "");
  bool has_depth = false;
  if (values.has_shot_file()) {
    writer.clear_tables();
    const io::ShotSource as_saved(path, document, writer.overrides);
    has_depth = keep_plate_files(as_saved, frame_, has_own_camera(effect, values), wiring.depth, writer);
  } else {
    writer.set("sequence.fps", toml_of(fps));
  }
  if (has_own_light(effect, values)) {
    document.set(io::item_key("light", document.count("light")),
                 fmt::format("{{ name = '{}' }}", values.has_shot_file() ? kLightName : ""), "the node");
  }
  takes_depth_ = wiring.depth || (!has_depth && effect != Effect::rays);
  writer.write_controls();
  writer.write_clips(takes_depth_);
  for (const std::string& line : io::split(values.get<std::string>("shot.settings"), '\n')) {
    const std::string setting(io::trim(line));
    if (!setting.empty() && !setting.starts_with('#'))
      writer.overrides.push_back({setting, "shot_settings " + setting});
  }
  source_.emplace(path, std::move(document), writer.overrides);
}

bool NodeShot::reads_depths() const {
  return std::ranges::any_of(source_->document_at(frame_).entries(), [](const auto& entry) {
    const std::string_view list = std::string_view(entry.first).substr(0, entry.first.find('['));
    const std::string_view leaf = io::leaf_of(entry.first);
    return list == "mesh" || list == "card" || list == "opening" || list == "matte" || list == "anchor" ||
           leaf == "estimate" || leaf == "patch" || leaf == "maps";
  });
}

}  // namespace tyndall::ofx
