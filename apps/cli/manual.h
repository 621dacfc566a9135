// The manual page and the shells' completions, from the options that the parser has.
#pragma once

#include <string>
#include <vector>

namespace tyndall::cli {

struct OptionOutline {
  std::vector<std::string> names;  // with their dashes, the long one last; none for a positional
  std::string value;               // what it takes, such as FILE; empty for a switch
  std::vector<std::string> choices;
  std::string help;
  bool required = false;
  bool repeats = false;
};

struct CommandOutline {
  std::string name;
  std::string help;
  std::vector<OptionOutline> options;
  std::vector<CommandOutline> commands;
};

// In roff.
std::string manual_page(const CommandOutline& program);

// For bash, zsh or fish.
std::string completion_script(const CommandOutline& program, const std::string& shell);

}  // namespace tyndall::cli
