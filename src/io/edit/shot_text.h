#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "io/edit/outline.h"

namespace tyndall::io {

// A shot file's text, to be changed in place: its order, layout, comments and line ends are kept. A key is written in
// full, such as "light[1].cookie.file" or "look.brightness.keys[2]", and a value as TOML.
class ShotText {
 public:
  // Throws an Error that cites `file` unless the text is TOML.
  ShotText(const std::string& file, std::string text);

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] const Outline& outline() const { return outline_; }
  // Whether it, or anything below it, is written.
  [[nodiscard]] bool has(std::string_view key) const;
  // As it is written; none for a table that has a header or dotted keys.
  [[nodiscard]] std::optional<std::string> value(std::string_view key) const;
  // Of the items of an array, or of a list of tables.
  [[nodiscard]] std::size_t count(std::string_view list) const;

  // A new key goes where its table is, in the way that the table is written.
  void set(const std::string& key, const std::string& value);
  // With all below it, and any inline table that it leaves empty. Its comments stay.
  void erase(const std::string& key);
  // Before an array's item, or after its last.
  void insert(const std::string& array, std::size_t index, const std::string& value);

  // Each returns the key of the new item, which is its list's last.
  std::string add_item(const std::string& list);
  std::string duplicate_item(const std::string& item);
  // With its comments.
  void remove_item(const std::string& item);

 private:
  using Node = Outline::Node;

  void splice(std::size_t begin, std::size_t end, const std::string& text);
  void replace_value(const Node& node, const std::string& value);
  void replace(const Node& node, std::size_t begin, std::size_t end, const std::string& text);
  void remove(const Node& node);
  void add(const std::string& key, const std::string& value);
  void add_to(const Node* holder, const Node* after, const std::string& key, const std::string& value);
  void add_block(std::size_t at, const std::string& lines);
  [[nodiscard]] std::size_t line_start(std::size_t at) const;
  [[nodiscard]] std::size_t next_line(std::size_t at) const;
  [[nodiscard]] std::optional<std::string> indent_of(const Node& node) const;
  [[nodiscard]] std::size_t block_end(const Node& header) const;
  [[nodiscard]] std::size_t list_end(const std::string& list) const;
  [[nodiscard]] const Node* last_within(std::string_view key) const;

  std::string text_;
  Outline outline_;
  std::string newline_;
};

}  // namespace tyndall::io
