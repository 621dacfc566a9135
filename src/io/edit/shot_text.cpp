#include "io/edit/shot_text.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "io/shot/document.h"
#include "io/text.h"

namespace tyndall::io {
namespace {

using Kind = Outline::Node::Kind;

std::string checked(const std::string& file, std::string text) {
  const Document parsed(file, text);
  return text;
}

// As a header has it: "light[1].shadow" is "light.shadow".
std::string header_name(std::string key) {
  for (std::size_t at = key.find('['); at != std::string::npos; at = key.find('['))
    key.erase(at, key.find(']') + 1 - at);
  return key;
}

bool is_under(std::string_view key, std::string_view ancestor) {
  return is_within(key, ancestor) || (key.starts_with(ancestor) && key[ancestor.size()] == '[');
}

}  // namespace

ShotText::ShotText(const std::string& file, std::string text)
    : text_(checked(file, std::move(text))), outline_(text_), newline_(text_.contains("\r\n") ? "\r\n" : "\n") {}

const ShotText::Node* ShotText::last_within(std::string_view key) const {
  const Node* last = nullptr;
  for (const Node& node : outline_.nodes) {
    const Node* parent = outline_.parent(node);
    const bool is_part = !outline_.is_statement(node) && is_under(parent->key, key);
    if (is_under(node.key, key) && !is_part) last = &node;
  }
  return last;
}

bool ShotText::has(std::string_view key) const { return last_within(key) != nullptr; }

std::optional<std::string> ShotText::value(std::string_view key) const {
  const Node* node = outline_.find(key);
  if (node == nullptr || node->kind == Kind::header) return {};
  return text_.substr(node->value, node->end - node->value);
}

std::size_t ShotText::count(std::string_view list) const {
  std::size_t items = 0;
  while (outline_.find(item_key(list, items)) != nullptr) ++items;
  return items;
}

std::size_t ShotText::line_start(std::size_t at) const { return at == 0 ? 0 : text_.rfind('\n', at - 1) + 1; }
std::size_t ShotText::next_line(std::size_t at) const { return std::min(text_.find('\n', at), text_.size() - 1) + 1; }

// None unless it starts its line.
std::optional<std::string> ShotText::indent_of(const Node& node) const {
  const std::size_t start = line_start(node.begin);
  const std::string before = text_.substr(start, node.begin - start);
  return trim(before).empty() ? std::optional(before) : std::nullopt;
}

void ShotText::splice(std::size_t begin, std::size_t end, const std::string& text) {
  const bool starts_line = begin == text_.size() && !text_.empty() && !text_.ends_with('\n') && text.ends_with('\n');
  text_.replace(begin, end - begin, starts_line ? newline_ + text : text);
  outline_ = Outline(text_);
}

// The comments in what is replaced move to lines of their own, above the node's statement.
void ShotText::replace(const Node& node, std::size_t begin, std::size_t end, const std::string& text) {
  const Node* statement = &node;
  while (!outline_.is_statement(*statement)) statement = outline_.parent(*statement);
  std::string kept;
  for (const auto& [from, to] : outline_.comments) {
    if (from >= begin && from < end)
      kept += indent_of(*statement).value_or("") + text_.substr(from, to - from) + newline_;
  }
  const std::size_t top = line_start(statement->begin);
  splice(top, end, kept + text_.substr(top, begin - top) + text);
}

// An array of the same length changes item by item, and so keeps its lines.
void ShotText::replace_value(const Node& node, const std::string& value) {
  const std::string key = node.key;
  const std::string pair = "v = " + value;
  const Outline fresh(pair);
  const auto items = fresh.children(fresh.nodes.data());
  if (node.kind != Kind::array || fresh.nodes[0].kind != Kind::array || items.size() != count(key))
    return replace(node, node.value, node.end, value);
  for (std::size_t i = 0; i < items.size(); ++i)
    set(item_key(key, i), pair.substr(items[i]->value, items[i]->end - items[i]->value));
}

void ShotText::set(const std::string& key, const std::string& value) {
  if (const Node* node = outline_.find(key); node != nullptr && node->kind != Kind::header)
    return replace_value(*node, value);
  erase(key);
  add(key, value);
}

void ShotText::add_to(const Node* holder, const Node* after, const std::string& key, const std::string& value) {
  const std::string pair = key.substr(holder == nullptr ? 0 : holder->key.size() + 1) + " = " + value;
  if (holder != nullptr && holder->kind == Kind::table) {
    if (after == nullptr) return replace(*holder, holder->value, holder->end, "{ " + pair + " }");
    return splice(after->end, after->end, ", " + pair);
  }
  if (after == nullptr) after = holder;
  if (after == nullptr) return splice(0, 0, pair + newline_);
  const std::size_t at = next_line(after->end);
  splice(at, at, indent_of(*after).value_or("") + pair + newline_);
}

// TOML lets a table be defined once, so the nearest one that exists decides how its new key is written.
void ShotText::add(const std::string& key, const std::string& value) {
  const auto last_child = [&](const Node* holder) {
    const auto children = outline_.children(holder);
    return children.empty() ? nullptr : children.back();
  };
  for (std::string table(parent_of(key)); !table.empty(); table = std::string(parent_of(table))) {
    if (const Node* holder = outline_.find(table)) return add_to(holder, last_child(holder), key, value);
    const Node* header = nullptr;
    for (const Node& node : std::views::reverse(outline_.nodes)) {
      if (!is_under(node.key, table)) continue;
      const Node* parent = outline_.parent(node);
      if (node.kind == Kind::header) {
        header = &node;
      } else if (parent == nullptr || !is_under(parent->key, table)) {
        return add_to(parent, &node, key, value);
      }
    }
    if (header == nullptr) continue;
    add_block(block_end(*header), "[" + header_name(table) + "]" + newline_);
    return add(key, value);
  }
  if (parent_of(key).empty()) return add_to(nullptr, last_child(nullptr), key, value);
  add_block(text_.size(), "[" + key.substr(0, key.find('.')) + "]" + newline_);
  add(key, value);
}

void ShotText::add_block(std::size_t at, const std::string& lines) {
  splice(at, at, (at == 0 ? "" : newline_) + lines);
}

void ShotText::remove(const Node& node) {
  if (outline_.is_statement(node)) return replace(node, line_start(node.begin), next_line(node.end), "");
  const auto siblings = outline_.children(outline_.parent(node));
  const std::size_t after = text_.find_first_not_of(" \t", node.end);
  const std::size_t rest = text_[after] == ',' ? text_.find_first_not_of(" \t", after + 1) : after;
  if (indent_of(node) && (text_[rest] == '\r' || text_[rest] == '\n') && (rest > after || &node == siblings.back()))
    return replace(node, line_start(node.begin), next_line(rest), "");
  if (rest > after) return replace(node, node.begin, rest, "");
  const auto place = std::ranges::find(siblings, &node);
  if (&node != siblings.back()) return replace(node, node.begin, place[1]->begin, "");
  if (place != siblings.begin()) return replace(node, place[-1]->end, node.end, "");
  replace(node, node.begin, outline_.parent(node)->end - 1, "");
}

void ShotText::erase(const std::string& key) {
  // Once an array's item has gone, the next has its key.
  if (const Node* item = outline_.find(key); item != nullptr && key.ends_with(']') && item->kind != Kind::header)
    return remove(*item);
  if (!has(key)) return;
  while (const Node* node = last_within(key)) remove(*node);
  for (std::string table(parent_of(key)); !table.empty() && !table.ends_with(']');
       table = std::string(parent_of(table))) {
    const Node* holder = outline_.find(table);
    if (holder != nullptr && holder->kind == Kind::table && outline_.children(holder).empty()) remove(*holder);
  }
}

void ShotText::insert(const std::string& array, std::size_t index, const std::string& value) {
  const Node& holder = *outline_.find(array);
  const auto items = outline_.children(&holder);
  if (items.empty()) return splice(holder.value + 1, holder.value + 1, value);
  const Node& beside = *items[std::min(index, items.size() - 1)];
  const std::optional<std::string> indent = indent_of(beside);
  if (index < items.size())
    return splice(beside.begin, beside.begin, value + (indent ? "," + newline_ + *indent : ", "));
  const std::size_t below = next_line(beside.end);
  if (indent && text_[beside.end] == ',' && below < holder.end)
    return splice(below, below, *indent + value + "," + newline_);
  splice(beside.end, beside.end, ", " + value);
}

// After its last statement, and the comments under that which do not lead on to another header.
std::size_t ShotText::block_end(const Node& header) const {
  const auto statements = outline_.children(&header);
  const std::size_t end = next_line(statements.empty() ? header.end : statements.back()->end);
  std::size_t at = end;
  const auto line = [&] { return trim(std::string_view(text_).substr(at, next_line(at) - at)); };
  while (at < text_.size() && line().starts_with('#')) at = next_line(at);
  return at < text_.size() && line().starts_with('[') ? end : at;
}

std::size_t ShotText::list_end(const std::string& list) const {
  std::size_t end = text_.size();
  for (const Node& node : outline_.nodes) {
    if (node.kind == Kind::header && is_under(node.key, list)) end = block_end(node);
  }
  return end;
}

std::string ShotText::add_item(const std::string& list) {
  const std::size_t index = count(list);
  outline_.find(list) != nullptr ? insert(list, index, "{}") : add_block(list_end(list), "[[" + list + "]]" + newline_);
  return item_key(list, index);
}

std::string ShotText::duplicate_item(const std::string& item) {
  const std::string list = item.substr(0, item.rfind('['));
  const std::size_t index = count(list);
  if (const auto written = value(item)) {
    insert(list, index, *written);
    return item_key(list, index);
  }
  std::string copy;
  for (const Node& node : outline_.nodes) {
    if (node.kind != Kind::header || !is_under(node.key, item)) continue;
    copy += text_.substr(line_start(node.begin), block_end(node) - line_start(node.begin));
    if (!copy.ends_with('\n')) copy += newline_;
  }
  add_block(list_end(list), copy);
  return item_key(list, index);
}

void ShotText::remove_item(const std::string& item) {
  if (value(item)) return erase(item);
  std::vector<std::pair<std::size_t, std::size_t>> blocks;
  for (const Node& node : outline_.nodes) {
    if (node.kind == Kind::header && is_under(node.key, item))
      blocks.emplace_back(line_start(node.begin), block_end(node));
  }
  for (auto [begin, end] : std::views::reverse(blocks)) {
    if (text_.substr(0, begin).ends_with(newline_ + newline_)) begin -= newline_.size();
    text_.erase(begin, end - begin);
  }
  outline_ = Outline(text_);
}

}  // namespace tyndall::io
