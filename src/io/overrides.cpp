#include "io/overrides.h"

#include <fmt/format.h>

#include <string_view>
#include <vector>

#include "io/schema.h"
#include "io/text.h"
#include "tyndall/parameters.h"

namespace tyndall::io {
namespace {

constexpr std::string_view kAnyLight = "light.";

std::string trim(const std::string& text) {
  const std::size_t first = text.find_first_not_of(' ');
  return first == std::string::npos ? "" : text.substr(first, text.find_last_not_of(' ') - first + 1);
}

std::string light_name(const Document& document, std::size_t index) {
  const Literal* name = document.find(light_prefix(index) + "name");
  return name == nullptr ? "" : name->text;
}

// The document's key where `key` addresses one light, or else nothing. A name comes before an index, and as names may
// hold dots ("Spot" and "Spot.001"), the longest match is taken.
std::string key_of_one_light(const Document& document, const std::string& key) {
  std::string result;
  std::size_t longest = 0;
  const auto consider = [&](std::size_t index, const std::string& address) {
    if (address.size() <= longest || !key.starts_with(address)) return;
    longest = address.size();
    result = light_prefix(index) + key.substr(longest);
  };
  for (std::size_t i = 0; i < document.light_count(); ++i) {
    consider(i, fmt::format("{}{}.", kAnyLight, light_name(document, i)));
  }
  for (std::size_t i = 0; i < document.light_count(); ++i) {
    consider(i, fmt::format("{}{}.", kAnyLight, i));
    consider(i, light_prefix(i));
  }
  return result;
}

[[noreturn]] void fail_no_such_light(const Document& document, const Override& change) {
  if (document.light_count() == 0) throw Error(change.origin + ": the shot has no lights; add a [[light]] to its file");
  std::vector<std::string> lights;
  for (std::size_t i = 0; i < document.light_count(); ++i) {
    const std::string name = light_name(document, i);
    lights.push_back(name.empty() ? std::to_string(i) : fmt::format("{} ({})", name, i));
  }
  throw Error(fmt::format("{}: expected light.KEY or light.NAME.KEY; the lights are {}", change.origin, join(lights)));
}

std::vector<std::string> expand(const Document& document, const std::string& key, const Override& change) {
  if (!is_within(key, "light") && !key.starts_with("light[")) return {key};
  if (!is_key(key) && !is_table(key)) {
    if (std::string one = key_of_one_light(document, key); !one.empty()) return {one};
  }
  // A misspelt key passes here, to be reported as one in the file is.
  if (!is_table(parent_of(key)) || document.light_count() == 0) fail_no_such_light(document, change);
  std::vector<std::string> keys(document.light_count());
  for (std::size_t i = 0; i < keys.size(); ++i) keys[i] = light_prefix(i) + key.substr(kAnyLight.size());
  return keys;
}

}  // namespace

void apply_override(Document& document, const Override& change) {
  const std::size_t equals = change.assignment.find('=');
  const std::string key = trim(change.assignment.substr(0, equals));
  if (equals == std::string::npos || key.empty()) {
    throw Error(change.origin + ": expected key=value, such as medium.extinction=0.1");
  }
  const std::string value = trim(change.assignment.substr(equals + 1));
  for (const std::string& target : expand(document, key, change)) document.set(target, value, change.origin);
}

}  // namespace tyndall::io
