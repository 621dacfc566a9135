#include "io/edit/paths.h"

#include <fmt/format.h>

#include <algorithm>

#include "io/shot/rig.h"
#include "io/tools/drafting.h"

namespace tyndall::io {
namespace {

namespace fs = std::filesystem;

// Each key that holds a name, keys in time included, with that name.
std::vector<std::pair<std::string, std::string>> file_keys(const ShotText& text) {
  std::vector<std::pair<std::string, std::string>> found;
  for (const Outline::Node& node : text.outline().nodes) {
    const std::string owner = node.key.substr(0, std::min(node.key.find(".keys["), node.key.find(".value")));
    if (node.kind != Outline::Node::Kind::scalar || !names_file(owner)) continue;
    const Document parsed({}, "name = " + text.value(node.key).value_or("0"));
    const Literal& name = *parsed.find("name");
    if (name.type == Literal::Type::string && !name.text.empty()) found.emplace_back(node.key, name.text);
  }
  return found;
}

fs::path folder_holding(const fs::path& shot) { return fs::weakly_canonical(fs::absolute(shot).parent_path()); }

}  // namespace

std::vector<std::string> named_files(const ShotText& text) {
  std::vector<std::string> names;
  for (const auto& [key, name] : file_keys(text)) names.push_back(name);
  return names;
}

void move_shot(ShotText& text, const fs::path& from, const fs::path& to) {
  if (folder_holding(from) == folder_holding(to)) return;
  NewShot moved;
  moved.path = to;
  for (const auto& [key, name] : file_keys(text)) {
    if (fs::path(name).is_relative()) text.set(key, toml_path(folder_holding(from) / name, moved));
  }
}

void check_movable(Document shot, const fs::path& from, const fs::path& to) {
  const auto named = [](const fs::path& by, const std::string& name) {
    return fs::weakly_canonical(folder_holding(by) / name);
  };
  std::vector<fs::path> tables;
  std::vector<std::string> notes;
  try {
    expand_rigs(shot, [&](const std::string& name) { return named(from, name); }, tables, notes);
  } catch (const Error&) {
    return;  // A shot that is broken already can still be saved.
  }
  for (const auto& [key, entry] : shot.entries()) {
    const auto table = std::ranges::find_if(
        tables, [&](const fs::path& path) { return entry.origin.starts_with(path.string() + ":"); });
    if (table == tables.end() || !key.ends_with(".cookie.file.keys")) continue;
    for (const Literal& cue : entry.value.items) {
      const std::string& name = cue.items.at(1).text;
      if (name.empty() || named(from, name) == named(to, name)) continue;
      throw Error(
          fmt::format("{} names the gobo {} from the shot's folder; save the shot in {}, or give the gobo's whole "
                      "path in the table",
                      table->filename().string(), name, folder_holding(from).string()));
    }
  }
}

}  // namespace tyndall::io
