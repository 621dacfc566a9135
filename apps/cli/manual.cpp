#include "manual.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <string_view>

namespace tyndall::cli {
namespace {

// With a backslash before each of the special characters.
std::string escaped(std::string_view text, std::string_view special) {
  std::string result;
  for (const char letter : text) {
    if (special.contains(letter)) result += '\\';
    result += letter;
  }
  return result;
}

std::string roff(std::string_view text) { return escaped(text, "-\\`"); }

std::string roff_term(const OptionOutline& option) {
  std::vector<std::string> words;
  if (!option.names.empty())
    words.push_back(fmt::format("\\fB{}\\fR", roff(fmt::to_string(fmt::join(option.names, ", ")))));
  if (!option.choices.empty()) {
    words.push_back(roff(fmt::to_string(fmt::join(option.choices, " | "))));
  } else if (!option.value.empty()) {
    words.push_back(fmt::format("\\fI{}\\fR", roff(option.value)));
  }
  return fmt::to_string(fmt::join(words, " "));
}

std::string roff_options(const CommandOutline& command) {
  std::string text;
  for (const OptionOutline& option : command.options) {
    text +=
        fmt::format(".TP\n{}\n\\&{}{}\n", roff_term(option), roff(option.help), option.help.ends_with('.') ? "" : ".");
  }
  return text;
}

bool takes_path(const OptionOutline& option) {
  return option.names.empty() ? option.choices.empty() : option.value == "FILE" || option.value == "FOLDER";
}

std::vector<std::string> words_of(const CommandOutline& command) {
  std::vector<std::string> words = {"--help"};
  for (const CommandOutline& below : command.commands) words.push_back(below.name);
  for (const OptionOutline& option : command.options) {
    std::ranges::copy(option.names.empty() ? option.choices : option.names, std::back_inserter(words));
  }
  return words;
}

// An empty reply falls back on file names, unless that is switched off.
std::string bash_script(const CommandOutline& program) {
  std::string cases;
  for (const CommandOutline& command : program.commands) {
    for (const OptionOutline& option : command.options) {
      if (option.names.empty() || option.value.empty()) continue;
      const std::string names =
          fmt::format("{0}:{1}", command.name, fmt::join(option.names, " | " + command.name + ":"));
      cases += takes_path(option) ? fmt::format("      {}) return ;;\n", names)
                                  : fmt::format("      {}) words='{}' ;;\n", names, fmt::join(option.choices, " "));
    }
    const bool files = std::ranges::any_of(
        command.options, [](const OptionOutline& option) { return option.names.empty() && takes_path(option); });
    cases += fmt::format("      {}:*) {}words='{}' ;;\n", command.name, files ? "[[ $2 == -* ]] || return; " : "",
                         fmt::join(words_of(command), " "));
  }
  return fmt::format(R"(_tyndall() {{
  local words= before=$3
  [[ $before == = ]] && before=${{COMP_WORDS[COMP_CWORD - 2]}}
  if ((COMP_CWORD == 1)); then
    words='{}'
  else
    case ${{COMP_WORDS[1]}}:$before in
{}    esac
  fi
  compopt +o default
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}}
complete -o default -F _tyndall tyndall
)",
                     fmt::join(words_of(program), " "), cases);
}

std::string zsh_word(const std::string& text) { return "\"" + escaped(text, "\"$`\\") + "\""; }

std::string zsh_specifications(const CommandOutline& command) {
  std::string text = " --help";
  for (const OptionOutline& option : command.options) {
    std::string action = takes_path(option) ? "_files" : " ";
    if (!option.choices.empty()) action = fmt::format("({})", fmt::join(option.choices, " "));
    const std::string value = option.value.empty() ? "" : fmt::format(":{}:{}", option.value, action);
    if (option.names.empty()) text += " \\\n    " + zsh_word(value);
    for (const std::string& name : option.names) {
      text += " \\\n    " + zsh_word(fmt::format("{}{}{}[{}]{}", option.repeats ? "*" : "", name,
                                                 value.empty() || !name.starts_with("--") ? "" : "=",
                                                 escaped(option.help, "[]"), value));
    }
  }
  return text;
}

std::string zsh_script(const CommandOutline& program) {
  std::string commands;
  std::string cases;
  for (const CommandOutline& command : program.commands) {
    commands += fmt::format("    {}\n", zsh_word(command.name + ":" + command.help));
    cases += fmt::format("  {}) _arguments{} ;;\n", command.name, zsh_specifications(command));
  }
  return fmt::format(R"(#compdef tyndall
if ((CURRENT == 2)); then
  local -a subcommands=(
{}  )
  _describe command subcommands || _arguments{}
  return
fi
shift words
((CURRENT--))
case $words[1] in
{}esac
)",
                     commands, zsh_specifications(program), cases);
}

std::string fish_word(const std::string& text) { return "'" + escaped(text, "'\\") + "'"; }

std::string fish_lines(const CommandOutline& command, const std::string& condition) {
  const std::string start = "complete -c tyndall -n " + fish_word(condition);
  std::string text;
  for (const CommandOutline& below : command.commands) {
    text += fmt::format("{} -a {} -d {}\n", start, below.name, fish_word(below.help));
  }
  for (const OptionOutline& option : command.options) {
    text += start;
    for (const std::string& name : option.names)
      text += name.starts_with("--") ? " -l " + name.substr(2) : " -s " + name.substr(1);
    if (!option.names.empty() && !option.value.empty()) text += takes_path(option) ? " -r" : " -x";
    if (takes_path(option)) text += " -F";
    if (!option.choices.empty()) text += fmt::format(" -a '{}'", fmt::join(option.choices, " "));
    text += fmt::format(" -d {}\n", fish_word(option.help));
  }
  return text;
}

std::string fish_script(const CommandOutline& program) {
  std::string text =
      "complete -c tyndall -f\ncomplete -c tyndall -l help\n" + fish_lines(program, "__fish_use_subcommand");
  for (const CommandOutline& command : program.commands) {
    text += fish_lines(command, "contains -- " + command.name + " (commandline -opc)[2]");
  }
  return text;
}

}  // namespace

std::string manual_page(const CommandOutline& program) {
  std::string synopsis;
  std::string commands;
  for (const CommandOutline& command : program.commands) {
    synopsis += fmt::format(".br\n\\fBtyndall {}\\fR", roff(command.name));
    bool has_more = false;
    for (OptionOutline option : command.options) {
      if (option.names.size() > 1) option.names.resize(1);
      if (option.required || option.names.empty()) {
        synopsis += " " + roff_term(option);
      } else {
        has_more = true;
      }
    }
    synopsis += has_more ? " [\\fIOPTION\\fR]...\n" : "\n";
    commands +=
        fmt::format(".SS \"tyndall {}\"\n{}.\n{}", roff(command.name), roff(command.help), roff_options(command));
  }
  return fmt::format(R"(.TH TYNDALL 1 "" "Tyndall {}" "User Commands"
.nh
.ad l
.SH NAME
tyndall \- volumetric light for rendered pictures
.SH SYNOPSIS
{}.SH DESCRIPTION
{}
Each command takes \fB\-\-help\fR.
{}.SH COMMANDS
{}.SH EXIT STATUS
0 on success, 1 for a shot or a frame that cannot be rendered or written, and 2 for a mistyped command.
.SH ENVIRONMENT
.TP
.B OCIO
The OpenColorIO config.
.SH FILES
Under the installation's prefix, such as \fI/usr\fR:
.TP
.I share/doc/tyndall
The whole manual.
.TP
.I share/tyndall/examples
Shots to start from.
)",
                     TYNDALL_VERSION, synopsis, roff(program.help), roff_options(program), commands);
}

std::string completion_script(const CommandOutline& program, const std::string& shell) {
  if (shell == "bash") return bash_script(program);
  return shell == "zsh" ? zsh_script(program) : fish_script(program);
}

}  // namespace tyndall::cli
