#include "io/edit/paths.h"

#include <algorithm>

#include "io/shot/document.h"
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

}  // namespace

bool names_file(const std::string& key) {
  return key == "plate.image" || key.ends_with(".file") || key.ends_with(".from") || key.ends_with(".table");
}

std::vector<std::string> named_files(const ShotText& text) {
  std::vector<std::string> names;
  for (const auto& [key, name] : file_keys(text)) names.push_back(name);
  return names;
}

void move_shot(ShotText& text, const fs::path& from, const fs::path& to) {
  const auto folder = [](const fs::path& path) { return fs::weakly_canonical(fs::absolute(path).parent_path()); };
  if (folder(from) == folder(to)) return;
  NewShot moved;
  moved.path = to;
  for (const auto& [key, name] : file_keys(text)) {
    if (fs::path(name).is_relative()) text.set(key, toml_path(folder(from) / name, moved));
  }
}

}  // namespace tyndall::io
