#include "io/shot/overrides.h"

#include <fmt/format.h>

#include <algorithm>
#include <string_view>
#include <vector>

#include "io/shot/schema.h"
#include "io/text.h"

namespace tyndall::io {
namespace {

std::string item_name(const Document& document, std::string_view list, std::size_t index) {
  const Literal* name = document.find(item_key(list, index) + ".name");
  return name == nullptr ? "" : name->text;
}

// The document's key where `key` addresses one item, or else nothing. A name comes before an index, and as names may
// hold dots ("Spot" and "Spot.001"), the longest match is taken.
std::string key_of_one_item(const Document& document, std::string_view list, const std::string& key) {
  std::string result;
  std::size_t longest = 0;
  const auto consider = [&](std::size_t index, const std::string& address) {
    if (address.size() <= longest || !key.starts_with(address)) return;
    longest = address.size();
    result = item_key(list, index) + "." + key.substr(longest);
  };
  const std::size_t count = document.count(list);
  for (std::size_t i = 0; i < count; ++i) consider(i, fmt::format("{}.{}.", list, item_name(document, list, i)));
  for (std::size_t i = 0; i < count; ++i) {
    consider(i, fmt::format("{}.{}.", list, i));
    consider(i, item_key(list, i) + ".");
  }
  return result;
}

[[noreturn]] void fail_no_such_item(const Document& document, std::string_view list, const std::string& origin) {
  std::vector<std::string> items(document.count(list));
  if (items.empty()) throw Error(fmt::format("{0}: the shot has no {1}s; add a [[{1}]] to its file", origin, list));
  for (std::size_t i = 0; i < items.size(); ++i) {
    const std::string name = item_name(document, list, i);
    items[i] = name.empty() ? std::to_string(i) : fmt::format("{} ({})", name, i);
  }
  throw Error(fmt::format("{0}: expected {1}.KEY or {1}.NAME.KEY; the {1}s are {2}", origin, list, join(items)));
}

}  // namespace

std::vector<std::string> keys_addressed(const Document& document, const std::string& key, const std::string& origin) {
  const std::string list = key.substr(0, key.find_first_of(".["));
  if (std::ranges::count(kLists, list) == 0) return {key};
  if (!is_key(key) && !is_table(key)) {
    if (std::string one = key_of_one_item(document, list, key); !one.empty()) return {one};
  }
  // A misspelt key passes here, to be reported as one in the file is.
  std::vector<std::string> keys(document.count(list));
  if (!(is_table(parent_of(key)) || is_key(parent_of(key))) || keys.empty()) fail_no_such_item(document, list, origin);
  for (std::size_t i = 0; i < keys.size(); ++i) keys[i] = item_key(list, i) + key.substr(list.size());
  return keys;
}

bool lacks_item(const Document& document, const Override& change) {
  const std::string key(trim(change.assignment.substr(0, change.assignment.find('='))));
  const std::string list = key.substr(0, key.find_first_of(".["));
  return std::ranges::count(kLists, list) > 0 && !is_key(key) && !is_table(key) && !is_key(parent_of(key)) &&
         key_of_one_item(document, list, key).empty();
}

void apply_override(Document& document, const Override& change) {
  const std::size_t equals = change.assignment.find('=');
  const std::string key(trim(change.assignment.substr(0, equals)));
  if (equals == std::string::npos || key.empty()) {
    throw Error(change.origin + ": expected key=value, such as medium.extinction=0.1");
  }
  const std::string value(trim(change.assignment.substr(equals + 1)));
  for (const std::string& target : keys_addressed(document, key, change.origin))
    document.set(target, value, change.origin);
}

}  // namespace tyndall::io
