#include "tyndall/shot.h"

#include <algorithm>
#include <map>
#include <utility>

#include "api/file_stamps.h"
#include "api/shot_frame.h"
#include "io/files.h"
#include "io/shot/literal.h"
#include "io/shot/rig.h"
#include "io/text.h"

namespace tyndall {
namespace {

namespace fs = std::filesystem;
using io::Document;
using Type = io::Literal::Type;

// Where messages say that a key was written, if not in the file.
const char* const kOrigin = "shot";

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) > 0;
}

// All that can be known of a value alone. An animation is left until the shot is loaded.
void check_alone(const std::string& key, const std::string& value) {
  Document alone;
  alone.set(key, value, kOrigin);
  const auto entries = alone.entries();
  for (const auto& [name, entry] : entries) {
    if (entry.value.type == Type::table && io::is_key(io::schema_name(name))) alone.erase(name);
  }
  io::check_keys(alone);
  for (const auto& [name, entry] : alone.entries()) {
    if (entry.value.type != Type::table)
      check_value(name, io::value_of(alone, name), io::find_key(io::schema_name(name)).info);
  }
}

void check_list(const std::string& list) {
  if (std::ranges::count(io::kLists, list) > 0) return;
  const std::vector<std::string> lists(io::kLists.begin(), io::kLists.end());
  throw Error("a shot has no list \"" + list + "\"; its lists are " + io::join(lists));
}

// Whether a header, a model or another key may be what gives this one its value.
bool may_be_derived(std::string_view name) {
  return name == "plate.depth.kind" ||
         ((name.starts_with("camera.") || name.starts_with("light.")) && name != "camera.fov" &&
          is_one_of(name.substr(name.find('.') + 1),
                    {"matrix", "position", "type", "focal", "fov", "width", "film.shift", "film.scale", "film.roll",
                     "color", "intensity", "edge_fade", "shadow.kind"}));
}

// Of a key that may be derived, those that name the files which have a say in it.
std::vector<std::string> keys_of_suppliers(const std::string& key) {
  if (key == "plate.depth.kind") return {"plate.depth.file", "plate.image"};
  if (key.starts_with("camera.")) return {"camera.from", "plate.depth.file", "plate.image"};
  const std::string light = key.substr(0, key.find('.') + 1);
  if (key.ends_with(".shadow.kind")) return {light + "shadow.file"};
  if (is_one_of(io::leaf_of(key), {"color", "intensity", "edge_fade"})) return {light + "from"};
  return {light + "from", light + "shadow.file"};
}

bool has_rig(const Document& document, std::size_t light) {
  return !document.below(io::item_key("light", light) + ".rig").empty();
}

template <class Owner>
Value read(std::span<const Parameter<Owner>> table, const Owner& owner, std::string_view key) {
  return std::ranges::find(table, key, [](const Parameter<Owner>& row) { return row.info.key; })->member.get(owner);
}

Value derived_value(const io::Shot& shot, const std::string& key) {
  if (key.ends_with(".position")) {
    const auto matrix = std::get<Matrix>(derived_value(shot, std::string(io::parent_of(key)) + ".matrix"));
    return Vector{matrix[0][3], matrix[1][3], matrix[2][3]};
  }
  if (!key.starts_with("light[")) return read(scene_parameters(), shot.scene(), key);
  const std::vector<Light>& lights = shot.placed().lights.empty() ? shot.scene().lights : shot.placed().lights;
  return read(light_parameters(), lights.at(io::index_of(key)), key.substr(key.find('.') + 1));
}

}  // namespace

struct Shot::State {
  fs::path path;
  Document document;
  std::vector<std::string> notes{};
  std::map<std::string, LentPixels> lent{};  // by the names that the document has for them
  std::size_t ever_lent = 0;
  std::vector<bool> is_fixture{};  // for each light, whether it came of a rig in the file

  io::ShotCache cache{};
  Pass cached_pass = Pass::light;  // loading the other would read the plate again, or drop it
  std::optional<io::ShotSource> interpreted{};
  std::shared_ptr<const ShotFrame::Contents> last{};
  FileStamps tables{};  // of `interpreted`
  FileStamps inputs{};  // of the last frame that was loaded

  const io::ShotSource& source() {
    if (interpreted && tables.are_current()) return *interpreted;
    last.reset();
    const auto start = FileStamps::Clock::now();
    tables = {interpreted.emplace(path, document).files(), start};
    return *interpreted;
  }

  [[nodiscard]] bool names_file(const std::string& key) const {
    const io::Literal* name = document.find(key);
    return name != nullptr && !name->text.empty() && !lent.contains(name->text);
  }

  void check_changeable(const std::string& key) const {
    if (io::is_within(io::schema_name(key), "light.rig") && is_fixture.at(io::index_of(key))) {
      throw InvalidParameter(key,
                             "this light is a fixture of a rig that was read with the shot file; change the rig in "
                             "that file, or set the fixture's own keys");
    }
  }

  // Of rival keys, those that were just set stay.
  void replace(Document changed) {
    io::choose_among_rivals(changed);
    for (const auto& [key, entry] : changed.entries()) {
      if (entry.was_set) changed.insert(key, {entry.value, entry.origin});
    }
    document = std::move(changed);
    interpreted.reset();
    last.reset();
    std::erase_if(lent, [&](const auto& named) {
      return std::ranges::none_of(document.entries(),
                                  [&](const auto& key) { return key.second.value.text == named.first; });
    });
  }
};

Shot::Shot() : state_(std::make_unique<State>(State{fs::absolute(kOrigin), Document(kOrigin, "")})) {}

Shot::Shot(const fs::path& file)
    : state_(std::make_unique<State>(State{{}, Document(file.string(), io::read_text_file(file))})) {
  state_->path = fs::absolute(file);
  for (std::size_t i = 0; i < count("light"); ++i) state_->is_fixture.push_back(has_rig(state_->document, i));
  // So that a rig's fixtures are lights like any other.
  try {
    std::vector<fs::path> tables;
    const auto locate = [&](const std::string& name) { return state_->path.parent_path() / name; };
    io::expand_rigs(state_->document, locate, tables, state_->notes);
  } catch (const InvalidParameter& fault) {
    state_->document.fail(fault);
  }
  state_->is_fixture.resize(count("light"), true);
  state_->source();
}

Shot::Shot(Shot&& other) noexcept = default;
Shot& Shot::operator=(Shot&& other) noexcept = default;
Shot::~Shot() = default;

std::vector<std::string> Shot::resolve(const std::string& key) const {
  try {
    return io::keys_addressed(state_->document, key, key);
  } catch (const Error& fault) {
    for (std::size_t i = 0; key.starts_with("light") && i < count("light"); ++i) {
      if (!has_rig(state_->document, i)) continue;
      throw Error(std::string(fault.what()) + "; to reach one fixture of a rig, write the rig in a shot file");
    }
    throw;
  }
}

void Shot::set(const std::string& key, const std::string& value) {
  Document changed = state_->document;
  for (const std::string& one : resolve(key)) {
    state_->check_changeable(one);
    check_alone(one, value);
    changed.set(one, value, kOrigin);
  }
  state_->replace(std::move(changed));
}

void Shot::set(const std::string& key, const LentPixels& pixels) {
  const std::string name = io::schema_name(resolve(key).front());
  if (name != "plate.image" && (!name.ends_with(".file") || is_one_of(name, {"mesh.file", "light.rig.file"})))
    throw InvalidParameter(key, "does not name an image, so it cannot take pixels");
  const ImageView& view = pixels.view;
  if (view.empty() || view.channels < 1 || view.channels > 4)
    throw InvalidParameter(key, "needs pixels, with one to four channels");
  check_range(key + ": the width", view.width, {1, kMaxImageSide});
  check_range(key + ": the height", view.height, {1, kMaxImageSide});
  const std::string label = "<pixels " + std::to_string(++state_->ever_lent) + ">";
  set(key, "'" + label + "'");
  state_->lent[label] = pixels;
}

void Shot::unset(const std::string& key) {
  Document changed = state_->document;
  for (const std::string& one : resolve(key)) {
    state_->check_changeable(one);
    if (changed.find(one) == nullptr) check_alone(one, "{}");
    changed.erase(one);
  }
  state_->replace(std::move(changed));
}

std::optional<Value> Shot::get(const std::string& key, std::optional<int> frame) {
  const std::vector<std::string> keys = resolve(key);
  if (keys.size() > 1) throw InvalidParameter(key, "stands for several keys; give a name or an index");
  const std::string& one = keys.front();
  const std::string name = io::schema_name(one);
  if (!io::is_key(name)) {
    check_alone(one, "{}");
    throw InvalidParameter(key, "is a table; read one of its keys");
  }
  if (const io::Literal* written = state_->document.find(one)) {
    if (name == "sequence.frames") return written->text;  // which may be a bare number
    if (written->type != Type::table) return io::value_of(state_->document, one);
    const io::ShotSource& source = state_->source();
    return io::value_of(source.document_at(frame ? frame : source.first_frame()), one);
  }
  if (is_one_of(name, {"camera.target", "camera.rotation", "light.target", "light.rotation"})) return {};
  try {
    if (may_be_derived(name)) return derived_value(load(state_->cached_pass, frame).contents_->shot, one);
  } catch (const Error&) {
    // A shot that is still being built has placed nothing, but a default must not pass for what a file says.
    if (std::ranges::any_of(keys_of_suppliers(one), [&](const auto& file) { return state_->names_file(file); })) throw;
  }
  return io::find_key(name).default_value;
}

const LentPixels* Shot::pixels(const std::string& key) const {
  const io::Literal* written = state_->document.find(resolve(key).front());
  const auto found = written == nullptr ? state_->lent.end() : state_->lent.find(written->text);
  return found == state_->lent.end() ? nullptr : &found->second;
}

std::size_t Shot::count(const std::string& list) const {
  check_list(list);
  return state_->document.count(list);
}

std::size_t Shot::add(const std::string& list) {
  const std::size_t index = count(list);
  Document changed = state_->document;
  changed.set(io::item_key(list, index), "{}", kOrigin);
  state_->replace(std::move(changed));
  if (list == "light") state_->is_fixture.push_back(false);
  return index;
}

void Shot::remove(const std::string& list, std::size_t index) {
  const std::size_t items = count(list);
  if (index >= items) throw Error("the shot has no " + io::item_key(list, index));
  Document changed = state_->document;
  for (std::size_t i = index; i < items; ++i) {
    const std::string item = io::item_key(list, i);
    changed.erase(item);
    for (const auto& [rest, entry] : changed.below(io::item_key(list, i + 1))) changed.insert(item + rest, entry);
  }
  state_->replace(std::move(changed));
  if (list == "light") state_->is_fixture.erase(state_->is_fixture.begin() + static_cast<std::ptrdiff_t>(index));
}

std::vector<int> Shot::frames() { return state_->source().frames(); }

ShotFrame Shot::load(Pass pass, std::optional<int> frame) {
  State& state = *state_;
  const io::ShotSource& source = state.source();
  if (!frame) frame = source.first_frame();
  if (state.last && state.last->pass == pass && state.last->frame == frame && state.lent.empty() &&
      state.inputs.are_current())
    return ShotFrame(state.last);

  state.last.reset();
  const auto start = FileStamps::Clock::now();
  // The cache knows a model by its own file, and not by its buffers and textures.
  std::erase_if(state.cache.models, [&](const auto& model) {
    return !std::ranges::all_of(model.second.files(), [&](const auto& file) { return state.inputs.is_current(file); });
  });
  state.cache.lent.clear();
  std::vector<LentPixels> lent;
  for (const auto& [name, pixels] : state.lent) {
    state.cache.lent[name] = {pixels.view};
    lent.push_back(pixels);
  }
  state.last = std::make_shared<ShotFrame::Contents>(ShotFrame::Contents{
      io::Shot(source, pass, frame, state.cache), pass, frame, state.notes, std::move(lent), source.named_files()});
  state.inputs = {state.last->shot.inputs(), start};
  state.cached_pass = pass;
  return ShotFrame(state.last);
}

}  // namespace tyndall
