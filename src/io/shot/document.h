#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "tyndall/error.h"

namespace tyndall::io {

// The tables of which a shot has a list.
inline constexpr auto kLists =
    std::to_array<std::string_view>({"light", "volume", "beam", "mesh", "card", "opening", "matte", "anchor"});

// A value as it was written.
struct Literal {
  enum class Type { number, boolean, string, array, table, other };

  Type type = Type::other;
  double number = 0;
  std::string text;  // a string's content, or what a message calls any other value
  std::vector<Literal> items;
};

Literal number_literal(double number);

// A shot file's TOML as flat keys, such as "light[1].cookie.file", each of which knows where it was written.
// A table has an entry of its own.
class Document {
 public:
  struct Entry {
    Literal value;
    std::string origin;  // "shot.toml:12", or the command-line option that set it
    bool was_set = false;
  };

  Document() = default;
  Document(std::string file, const std::string& text);

  // Replaces a key and all below it. Text that is no TOML value is a string.
  void set(const std::string& key, const std::string& text, const std::string& origin);
  // The same for a value that was worked out, which keeps the key's origin.
  void put(const std::string& key, const Literal& value);
  void insert(const std::string& key, Entry entry) { entries_[key] = std::move(entry); }
  void erase(const std::string& key);
  // A key and all below it, by the rest of their names.
  [[nodiscard]] std::map<std::string, Entry> below(const std::string& key) const;

  [[nodiscard]] const std::map<std::string, Entry>& entries() const { return entries_; }
  [[nodiscard]] const Literal* find(const std::string& key) const;
  // Whether set() gave a key its value.
  [[nodiscard]] bool was_set(const std::string& key) const {
    return entries_.contains(key) && entries_.at(key).was_set;
  }
  [[nodiscard]] std::size_t count(std::string_view list) const;

  // Throws an Error that starts with where the key, or else its nearest table, was written, and with any
  // option that changed a key which the fault is also about.
  [[noreturn]] void fail(const InvalidParameter& fault) const;

 private:
  [[nodiscard]] std::string origin_of(std::string key) const;

  std::string file_;
  std::map<std::string, Entry> entries_;
};

// The key of an item in a list, such as "light[1]".
std::string item_key(std::string_view list, std::size_t index);
// And back, from that or any key within it.
inline std::size_t index_of(const std::string& key) { return std::stoul(key.substr(key.find('[') + 1)); }

// Whether a key, such as "light[0].cookie.file", holds a file's name.
bool names_file(const std::string& key);

// Blames a key for what goes wrong with the file that it names.
template <class Action>
decltype(auto) on_behalf_of(const std::string& key, Action action) {
  try {
    return action();
  } catch (const InvalidParameter&) {
    throw;
  } catch (const Error& error) {
    throw InvalidParameter(key, error.what());
  }
}

}  // namespace tyndall::io
