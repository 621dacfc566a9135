#include "io/limits.h"

#include <fmt/format.h>

namespace tyndall::io {
namespace {

// The place of its last quote.
std::size_t end_of_string(std::string_view text, std::size_t at) {
  const char quote = text[at];
  const std::string fence(text.substr(at).starts_with(std::string(3, quote)) ? 3 : 1, quote);
  for (at += fence.size(); at < text.size(); ++at) {
    if (quote == '"' && text[at] == '\\') {
      ++at;
    } else if (text[at] == quote && text.substr(at).starts_with(fence)) {
      // A long string may end in quotes of its own.
      return fence.size() == 1 ? at : std::min(text.find_first_not_of(quote, at), text.size()) - 1;
    }
  }
  return text.size();
}

struct Branch {
  std::size_t nodes = 0;
  std::size_t generations = 0;
  bool is_open = false;
};

Branch measure_branch(std::span<const std::vector<std::size_t>> children, std::size_t node, std::size_t above,
                      std::vector<Branch>& known) {
  Branch& branch = known.at(node);
  if (branch.is_open) throw Error("one of its nodes is its own ancestor; mend the hierarchy and export again");
  if (above + std::max<std::size_t>(branch.generations, 1) > kMostGenerations) {
    throw Error(fmt::format("its nodes are nested more than {} deep; flatten the hierarchy", kMostGenerations));
  }
  if (branch.nodes > 0) return branch;
  branch = {1, 1, true};
  for (const std::size_t child : children[node]) {
    const Branch below = measure_branch(children, child, above + 1, known);
    branch.nodes += below.nodes;
    branch.generations = std::max(branch.generations, below.generations + 1);
    check_count(branch.nodes, kMostNodes, "nodes", "join some of its objects");
  }
  branch.is_open = false;
  return branch;
}

}  // namespace

void check_count(std::size_t count, std::size_t most, std::string_view things, std::string_view remedy) {
  if (count > most) throw Error(fmt::format("there are more than {} {}; {}", most, things, remedy));
}

void check_nesting(std::string_view text, std::string_view name) {
  struct Level {
    std::size_t depth = 0;
    std::size_t commas = 0;
  };
  std::vector<Level> levels(1);
  std::size_t depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == '"' || letter == '\'') at = end_of_string(text, at);
    if (letter == '#') at = std::min(text.find('\n', at), text.size()) - 1;
    // Each part of a dotted key is a table.
    if (letter == '.') ++depth;
    if (letter == '[' || letter == '{') levels.push_back({++depth});
    if ((letter == ']' || letter == '}') && levels.size() > 1) levels.pop_back();
    if (letter == ',' || letter == '\n') depth = levels.back().depth;
    if (depth > kMostNesting) throw Error(fmt::format("{} is nested more than {} deep", name, kMostNesting));
    if (letter == ',' && ++levels.back().commas > kMostKeys) {
      throw Error(fmt::format("{} has a list of more than {} items; divide the shot", name, kMostKeys));
    }
  }
}

void check_tree(std::span<const std::vector<std::size_t>> children) {
  std::vector<Branch> known(children.size());
  for (std::size_t node = 0; node < children.size(); ++node) measure_branch(children, node, 0, known);
}

}  // namespace tyndall::io
