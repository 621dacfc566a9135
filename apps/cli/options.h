// The commands and their options, declared once for the parser, the manual page and the completions.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "farm.h"
#include "manual.h"
#include "tyndall/renderer.h"

namespace tyndall::cli {

struct Arguments {
  std::string command;
  std::string shot;
  std::string image;
  std::string depth;
  std::string layer;
  std::string channel;
  std::vector<std::string> wedges;
  std::vector<std::string> outputs;
  std::vector<std::string> assignments;
  std::vector<std::string> layers;
  std::string pass = "composite";
  std::string quality;
  std::string method;
  std::string device = "auto";
  std::string frames;
  std::string shell;
  std::map<std::string, std::string> rays;  // by key
  int runs = 7;
  bool skip_existing = false;
  bool json = false;
  bool force = false;
  Job job;
  FarmOptions farm;
};

// Returns the exit code if there is no command to run, having printed the help, the version or the mistake.
std::optional<int> parse(int argc, char** argv, Arguments& arguments);

CommandOutline outline();

}  // namespace tyndall::cli
