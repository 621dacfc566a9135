// Where each part of a TOML text is, so that one can change and all the rest stay as it was typed.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace tyndall::io {

struct Outline {
  static constexpr std::size_t kRoot = std::string::npos;

  // A header, a key with its value, or an item of an array.
  struct Node {
    enum class Kind { header, scalar, array, table };

    std::string key;  // in full, such as "light[1].color[0]"
    Kind kind = Kind::scalar;
    std::size_t parent = kRoot;  // the header, array or inline table that it is written in
    std::size_t begin = 0;
    std::size_t value = 0;  // where its value begins
    std::size_t end = 0;
  };
  struct Comment {
    std::size_t begin = 0;
    std::size_t end = 0;
  };

  // The text is valid TOML.
  explicit Outline(std::string_view text);

  [[nodiscard]] const Node* find(std::string_view key) const;
  // Null stands for the root.
  [[nodiscard]] std::vector<const Node*> children(const Node* node) const;
  [[nodiscard]] const Node* parent(const Node& node) const {
    return node.parent == kRoot ? nullptr : &nodes[node.parent];
  }
  // Whether it has its lines to itself: it is in no array or inline table.
  [[nodiscard]] bool is_statement(const Node& node) const;

  std::vector<Node> nodes;  // in the text's order
  std::vector<Comment> comments;
};

}  // namespace tyndall::io
