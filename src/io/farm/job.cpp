#include "io/farm/job.h"

#include <fmt/format.h>
#include <unistd.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cctype>
#include <cstdlib>

#include "io/files.h"
#include "io/frames.h"
#include "io/limits.h"

namespace tyndall::io {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

constexpr const char* kJobFile = "job.json";

}  // namespace

std::string FarmJob::name() const {
  std::string output = batch.outputs.front().filename().string();
  output.resize(std::min({output.find_first_of(".#%$"), output.size(), std::size_t{64}}));
  std::ranges::replace_if(output, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '-'; }, '_');
  return "tyndall-" + output;
}

bool is_job(const fs::path& folder) {
  std::error_code absent;
  return fs::exists(folder / kJobFile, absent);
}

FarmJob read_job(const fs::path& folder) {
  const fs::path path = folder / kJobFile;
  try {
    const std::string text = read_text_file(path);
    check_nesting(text, path.string());
    const Json json = Json::parse(text);
    FarmJob job;
    job.folder = folder;
    json.at("version").get_to(job.version);
    job.shot = json.at("shot").get<std::string>();
    for (const auto& [name, file] : json.at("files").items()) job.files[name] = file.get<std::string>();
    for (const Json& change : json.at("overrides")) job.overrides.push_back({change.at("set"), change.at("origin")});
    for (const Json& output : json.at("outputs")) job.batch.outputs.emplace_back(output.get<std::string>());
    json.at("layers").get_to(job.batch.layers);
    job.batch.job.pass = json.at("pass") == "light" ? Pass::light : Pass::composite;
    job.batch.job.device = json.at("device") == "cuda" ? Device::cuda : Device::cpu;
    json.at("vector_target").get_to(job.batch.job.vector_target);
    json.at("threads").get_to(job.batch.job.threads);
    job.batch.skip_existing = true;
    json.at("environment").get_to(job.environment);
    json.at("fingerprints").get_to(job.fingerprints);
    for (const Json& frames : json.at("tasks")) job.tasks.push_back(parse_frames(frames.get<std::string>()));
    return job;
  } catch (const Json::exception& cause) {
    throw Error(fmt::format("{} is damaged ({}); delete its folder and submit again", path.string(), cause.what()));
  }
}

void write_job(const FarmJob& job) {
  const Job& render = job.batch.job;
  Json json = {{"version", job.version},
               {"shot", job.shot.string()},
               {"files", Json::object()},
               {"overrides", Json::array()},
               {"layers", job.batch.layers},
               {"pass", render.pass == Pass::light ? "light" : "composite"},
               {"device", render.device == Device::cuda ? "cuda" : "cpu"},
               {"vector_target", render.vector_target},
               {"threads", render.threads},
               {"environment", job.environment},
               {"fingerprints", job.fingerprints}};
  for (const auto& [name, file] : job.files) json["files"][name] = file.string();
  for (const Override& change : job.overrides) {
    json["overrides"].push_back({{"set", change.assignment}, {"origin", change.origin}});
  }
  for (const fs::path& output : job.batch.outputs) json["outputs"].push_back(output.string());
  for (const std::vector<int>& frames : job.tasks) json["tasks"].push_back(describe_frames(frames));
  try {
    write_text_file(job.folder / kJobFile, json.dump(2) + "\n");
  } catch (const Json::type_error&) {
    throw Error("a path or an option of this job is not UTF-8; rename it");
  }
}

std::map<std::string, std::string> color_environment() {
  std::map<std::string, std::string> variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    const std::size_t equals = text.find('=');
    if (text.starts_with("OCIO")) variables[text.substr(0, equals)] = text.substr(equals + 1);
  }
  // It may be the name of a built-in config.
  if (const auto config = variables.find("OCIO"); config != variables.end() && fs::exists(config->second)) {
    config->second = fs::absolute(config->second).string();
  }
  return variables;
}

ShotSource open_job(const FarmJob& job, const std::string& frames) {
  if (job.version != TYNDALL_VERSION) {
    throw Error(fmt::format("the job was made by Tyndall {} and this is {}; run one version on every machine",
                            job.version, TYNDALL_VERSION));
  }
  // NOLINTBEGIN(concurrency-mt-unsafe): there is one thread.
  for (const auto& [name, value] : color_environment()) unsetenv(name.c_str());
  for (const auto& [name, value] : job.environment) setenv(name.c_str(), value.c_str(), 1);
  // NOLINTEND(concurrency-mt-unsafe)

  std::vector<Override> overrides = job.overrides;
  overrides.push_back({fmt::format("sequence.frames='{}'", frames), "--frames " + frames});
  const fs::path shot = job.folder / job.shot;
  return {shot, read_text_file(shot), overrides, [folder = job.folder, files = job.files](const std::string& name) {
            if (!files.contains(name)) throw Error(name + " is no part of this job; submit its frames again");
            return folder / files.at(name);
          }};
}

}  // namespace tyndall::io
