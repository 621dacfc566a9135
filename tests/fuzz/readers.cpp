#include "readers.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <set>
#include <stdexcept>

#include "io/edit/shot_text.h"
#include "io/frames.h"
#include "io/shot/number_table.h"
#include "io/shot/placement.h"
#include "io/shot/shot_source.h"
#include "io/text.h"

// Assimp 5.2 leaks some of what it parses of an FBX.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): LeakSanitizer's name for it.
extern "C" const char* __lsan_default_suppressions() { return "leak:libassimp"; }

namespace tyndall::fuzz {
namespace {

namespace fs = std::filesystem;

void require(bool kept, std::string_view promise) {
  if (!kept) throw std::logic_error(std::string(promise));
}

// The only folder that a reader is shown.
class Scratch {
 public:
  Scratch() { fs::create_directory(path); }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() { fs::remove_all(path); }

  const fs::path path = fs::temp_directory_path() / fmt::format("tyndall-fuzz-{}", getpid());
};

fs::path in_scratch(const std::string& name) {
  static const Scratch scratch;
  return scratch.path / name;
}

fs::path saved(const std::string& name, std::string_view bytes) {
  fs::path path = in_scratch(name);
  fs::remove(path);  // Some file systems flush a file that is written over.
  std::ofstream(path, std::ios::binary) << bytes;
  return path;
}

void read_frames(std::string_view text) {
  const std::vector<int> frames = io::parse_frames(text);
  std::vector<int> sorted = frames;
  std::ranges::sort(sorted);
  require(!frames.empty() && std::ranges::adjacent_find(sorted) == sorted.end(), "each frame comes once");
  require(io::parse_frames(io::describe_frames(frames)) == frames, "a description names the same frames");
}

void read_pattern(std::string_view name) {
  if (name.contains('/') || name.contains('\0')) throw Error("no file has such a name");
  const fs::path pattern = in_scratch(std::string(name));
  if (!io::is_pattern(pattern)) throw Error("it is a plain name");
  std::set<fs::path> paths;
  for (const int frame : {-12, 0, 7, 1001, 1'000'000}) {
    const fs::path path = io::at_frame(pattern, frame);
    require(paths.insert(path).second, "each frame has a name of its own");
    require(io::is_frame_of(pattern, path), "a frame's name is known again");
  }
}

// Each row's frame and numbers, end to end.
std::vector<double> numbers_in(const std::string& name, std::string_view text) {
  const io::NumberTable table(saved(name, text));
  require(std::ranges::is_sorted(table.rows(), std::less_equal(), &io::NumberTable::Row::frame), "frames rise");
  std::vector<double> numbers;
  for (const io::NumberTable::Row& row : table.rows()) {
    numbers.push_back(row.frame);
    for (std::size_t column = 0; column < table.columns(); ++column) numbers.push_back(table.number(row, column));
  }
  require(std::ranges::all_of(numbers, [](double x) { return std::isfinite(x); }), "numbers are finite");
  return numbers;
}

void read_numbers(const std::string& name, std::string_view text) {
  const std::vector<double> numbers = numbers_in(name, text);
  if (text.contains('\r') || text.starts_with('\xEF')) return;
  std::string windows = "\xEF\xBB\xBF";
  for (const char letter : text) windows.append(letter == '\n' ? "\r" : "").push_back(letter);
  try {
    require(numbers_in(name, windows) == numbers, "CRLF and a byte order mark change no number");
  } catch (const Error& error) {
    require(false, error.what());
  }
}

// As far as a shot goes without pixels. Every image has this header.
void place(const io::ShotSource& source, const io::Evidence& evidence) {
  for (const double offset : {0., 0.4}) {
    const io::Document document = source.document_at(source.first_frame(), offset);
    try {
      io::ShotFile shot = source.interpret_at(document, source.first_frame());
      io::place_camera(document, evidence, 0, shot);
      for (std::size_t i = 0; i < shot.lights.size(); ++i) io::place_light(document, evidence, 0, shot, i);
      static constexpr std::array<float, 3> kBlack{};
      shot.scene.plate.image = shot.scene.plate.depth.image = {kBlack.data(), 1, 1, 3};
      validate(shot.scene, shot.settings);
    } catch (const InvalidParameter& fault) {
      document.fail(fault);
    }
  }
}

// What follows the line "#table" is in each table that the shot names.
void read_shot(std::string_view bytes) {
  constexpr std::string_view kTableMark = "\n#table\n";
  const std::string text(bytes.substr(0, bytes.find(kTableMark)));
  std::vector<io::Override> overrides;
  for (const std::string& line : io::split(text, '\n')) {
    if (line.starts_with(kSetMark)) overrides.push_back({line.substr(kSetMark.size()), "--set"});
  }
  const std::string_view table = bytes.substr(std::min(text.size() + kTableMark.size(), bytes.size()));
  const auto locate = [&](const std::string& name) {
    return saved(name.ends_with(".chan") ? "a.chan" : "a.csv", table);
  };
  place(io::ShotSource(in_scratch("shot.toml"), text, overrides, locate), {});
}

// A line is an attribute's name, and then its numbers or its text.
void read_header(std::string_view text) {
  io::Attributes attributes;
  for (const std::string& line : io::split(text, '\n')) {
    const std::vector<std::string> words = io::split(line, ' ');
    io::Attribute& attribute = attributes[io::lower_case(words.front())];
    attribute.text = io::trim(line.substr(words.front().size()));
    for (const std::string& word : std::span(words).subspan(1)) {
      if (const auto number = io::to_number(word)) attribute.numbers.push_back(*number);
    }
  }
  const io::Frame frame = io::plain_frame(160, 90);
  static const io::ShotSource source(in_scratch("shot.toml"), "[[light]]", {});
  place(source, {"a.exr", io::read_camera(attributes, frame), frame, true});
}

// The values as a shot sees them, less those at or below a key.
std::string values_beside(const std::string& text, const std::string& key) {
  std::string all;
  const auto add = [&](this const auto& self, const io::Literal& literal) -> void {
    all += literal.text + "\n";
    for (const io::Literal& item : literal.items) self(item);
  };
  const io::Document document("shot.toml", text);
  for (const auto& [name, entry] : document.entries()) {
    if (io::is_within(name, key) || entry.value.type == io::Literal::Type::table) continue;
    all += name + "=";
    add(entry.value);
  }
  return all;
}

// The viewer's changes to a shot's text, where that can be read.
void read_and_edit(std::string_view bytes) {
  const io::ShotText original("shot.toml", std::string(bytes));
  const io::Document document("shot.toml", original.text());
  const io::ShotSource known(in_scratch("shot.toml"), document, {},
                             [](const std::string&) { return in_scratch("none"); });
  std::vector<std::string> keys = {"time", "medium.noise.low.scale"};
  if (document.count("light") > 0) keys.emplace_back("light[0].cookie.strength");
  for (const auto& [key, entry] : document.entries()) {
    if (io::is_key(io::schema_name(key))) keys.push_back(key);
  }
  try {
    for (const std::string& key : keys) {
      const std::string others = values_beside(original.text(), key);
      io::ShotText text = original;
      text.set(key, "0.625");
      const io::Document changed("shot.toml", text.text());
      require(changed.find(key) != nullptr && changed.find(key)->number == 0.625, "a key is set");
      require(values_beside(text.text(), key) == others, "setting a key changes no other");
      text.erase(key);
      require(io::Document("shot.toml", text.text()).find(key) == nullptr, "a key is erased");
      require(values_beside(text.text(), key) == others, "erasing a key changes no other");
    }
    io::ShotText text = original;
    text.duplicate_item(text.add_item("light"));
    text.remove_item("light[0]");
    require(io::Document("shot.toml", text.text()).count("light") == document.count("light") + 1, "lights come and go");
  } catch (const Error& error) {
    require(false, error.what());
  }
}

void read_model(const std::string& name, std::string_view bytes) {
  const io::Model model(saved(name, bytes));
  for (const double seconds : {0., model.duration() / 3}) {
    std::ignore = model.cameras_at(seconds);
    std::ignore = model.lights_at(seconds);
    for (const Instance& instance : model.instances_at(seconds)) {
      for (const auto& triangle : instance.mesh->triangles)
        require(std::ranges::max(triangle) < instance.mesh->points.size(), "a triangle's points exist");
    }
  }
}

// Neither may lead to a file outside the scratch folder.
void read_gltf(std::string_view bytes) {
  for (std::size_t at = bytes.find("uri\""); at != std::string_view::npos; at = bytes.find("uri\"", at + 1)) {
    if (!bytes.substr(at).starts_with(R"(uri":"data:)")) throw Error("it names another file");
  }
  read_model("a.gltf", bytes);
}

void read_fbx(std::string_view bytes) {
  if (io::lower_case(bytes).contains("filename")) throw Error("it names another file");
  read_model("a.fbx", bytes);
}

constexpr auto kReaders = std::to_array<Reader>({
    {"frames", read_frames},
    {"pattern", read_pattern},
    {"csv", [](std::string_view text) { read_numbers("a.csv", text); }},
    {"chan", [](std::string_view text) { read_numbers("a.chan", text); }},
    {"shot", read_shot},
    {"header", read_header},
    {"edit", read_and_edit},
    {"gltf", read_gltf},
    {"fbx", read_fbx},
});

}  // namespace

std::span<const Reader> readers() { return kReaders; }

}  // namespace tyndall::fuzz
