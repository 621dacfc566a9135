#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "tyndall/error.h"

namespace tyndall::io {

// A value as it was written.
struct Literal {
  enum class Type { number, string, array, table, other };

  Type type = Type::other;
  double number = 0;
  std::string text;  // a string's content, or what a message calls any other value
  std::vector<Literal> items;
};

// A shot file's TOML as flat keys, such as "light[1].cookie.file", each of which knows where it was written.
// A table has an entry of its own.
class Document {
 public:
  struct Entry {
    Literal value;
    std::string origin;  // "shot.toml:12", or the command-line option that set it
  };

  explicit Document(const std::filesystem::path& path);

  // Replaces a key and all below it. Text that is no TOML value is a string.
  void set(const std::string& key, const std::string& text, const std::string& origin);

  [[nodiscard]] const std::map<std::string, Entry>& entries() const { return entries_; }
  [[nodiscard]] const Literal* find(const std::string& key) const;
  [[nodiscard]] std::size_t light_count() const { return light_count_; }

  // Throws an Error that starts with where the key, or else its nearest table, was written.
  [[noreturn]] void fail(const InvalidParameter& fault) const;

 private:
  std::string file_;
  std::map<std::string, Entry> entries_;
  std::size_t light_count_ = 0;
};

// The key of the light at `index`, such as "light[1]".
std::string light_key(std::size_t index);

}  // namespace tyndall::io
