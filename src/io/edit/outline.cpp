#include "io/edit/outline.h"

#include <algorithm>
#include <map>

#include "io/shot/document.h"
#include "io/text.h"

namespace tyndall::io {
namespace {

using Kind = Outline::Node::Kind;

std::string joined(const std::string& table, std::string_view name) {
  return table + (table.empty() ? "" : ".") + std::string(name);
}

class Scanner {
 public:
  Scanner(std::string_view text, Outline& outline) : text_(text), outline_(outline) {}

  void scan() {
    std::size_t section = Outline::kRoot;
    for (skip_blanks(); at_ < text_.size(); skip_blanks()) {
      if (next() == '[') {
        section = outline_.nodes.size();
        scan_header();
      } else {
        scan_pair(section);
      }
    }
  }

 private:
  [[nodiscard]] char next() const { return at_ < text_.size() ? text_[at_] : '\0'; }
  void skip_to(std::string_view stops) { at_ = std::min(text_.find_first_of(stops, at_), text_.size()); }
  void skip_over(std::string_view some) { at_ = std::min(text_.find_first_not_of(some, at_), text_.size()); }

  void skip_blanks() {
    for (skip_over(" \t\r\n,"); next() == '#'; skip_over(" \t\r\n,")) {
      const std::size_t begin = at_;
      skip_to("\r\n");
      outline_.comments.push_back({begin, at_});
    }
  }

  void skip_string() {
    const char quote = next();
    const std::string fence(text_.substr(at_, 3) == std::string(3, quote) ? 3 : 1, quote);
    at_ += fence.size();
    while (at_ < text_.size() && !text_.substr(at_).starts_with(fence)) at_ += quote == '"' && next() == '\\' ? 2 : 1;
    // Quotes just before a closing three belong to the string.
    if (fence.size() == 3) return skip_over(fence);
    ++at_;
  }

  std::vector<std::string_view> scan_key() {
    std::vector<std::string_view> names;
    for (;; ++at_) {
      skip_over(" \t");
      const std::size_t begin = at_;
      const std::size_t quotes = next() == '"' || next() == '\'' ? 1 : 0;
      quotes == 1 ? skip_string() : skip_to(" \t.=]");
      names.push_back(text_.substr(begin + quotes, at_ - begin - 2 * quotes));
      skip_over(" \t");
      if (next() != '.') return names;
    }
  }

  // A name that is a list stands for its latest item.
  void scan_header() {
    const std::size_t begin = at_;
    skip_over("[");
    const bool adds_item = at_ - begin == 2;
    const std::vector<std::string_view> names = scan_key();
    skip_over("]");
    std::string key;
    for (const std::string_view& name : names) {
      key = joined(key, name);
      if (adds_item && &name == &names.back()) ++lists_[key];
      if (lists_.contains(key)) key = item_key(key, lists_[key] - 1);
    }
    outline_.nodes.push_back({key, Kind::header, Outline::kRoot, begin, at_, at_});
  }

  void scan_pair(std::size_t parent) {
    const std::size_t begin = at_;
    std::string key = parent == Outline::kRoot ? "" : outline_.nodes[parent].key;
    for (const std::string_view name : scan_key()) key = joined(key, name);
    skip_over("= \t");
    scan_value(key, parent, begin);
  }

  void scan_value(const std::string& key, std::size_t parent, std::size_t begin) {
    const std::size_t index = outline_.nodes.size();
    const char first = next();
    outline_.nodes.push_back({key, Kind::scalar, parent, begin, at_});
    if (first == '[' || first == '{') {
      outline_.nodes[index].kind = first == '[' ? Kind::array : Kind::table;
      ++at_;
      std::size_t count = 0;
      for (skip_blanks(); at_ < text_.size() && next() != ']' && next() != '}'; skip_blanks())
        first == '[' ? scan_value(item_key(key, count++), index, at_) : scan_pair(index);
      ++at_;
    } else if (first == '"' || first == '\'') {
      skip_string();
    } else {
      const std::size_t start = at_;
      skip_to(",]}#\r\n");
      at_ = start + trim(text_.substr(start, at_ - start)).size();
    }
    outline_.nodes[index].end = at_;
  }

  std::string_view text_;
  Outline& outline_;
  std::size_t at_ = 0;
  std::map<std::string, std::size_t> lists_;
};

}  // namespace

Outline::Outline(std::string_view text) { Scanner(text, *this).scan(); }

const Outline::Node* Outline::find(std::string_view key) const {
  const auto found = std::ranges::find(nodes, key, &Node::key);
  return found == nodes.end() ? nullptr : &*found;
}

std::vector<const Outline::Node*> Outline::children(const Node* node) const {
  std::vector<const Node*> found;
  for (const Node& other : nodes) {
    if (parent(other) == node && other.kind != Kind::header) found.push_back(&other);
  }
  return found;
}

bool Outline::is_statement(const Node& node) const {
  return parent(node) == nullptr || parent(node)->kind == Kind::header;
}

}  // namespace tyndall::io
