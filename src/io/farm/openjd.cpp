#include "io/farm/openjd.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <map>

#include "io/farm/process.h"
#include "io/files.h"
#include "io/frames.h"
#include "io/limits.h"

namespace tyndall::io {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

// The schema's limit on a list's items, and on a string's characters.
constexpr std::size_t kLimit = 1024;

// Paths are parameters, as only there is "{{" plain text. They are strings, as a PATH's default may not be absolute.
Json parameter(const char* name, const fs::path& value, const char* description) {
  return {{"name", name}, {"type", "STRING"}, {"default", value.string()}, {"description", description}};
}

Json requirements(const Job& render) {
  Json needs;
  needs["attributes"].push_back({{"name", "attr.worker.os.family"}, {"anyOf", {"linux"}}});
  if (render.threads > 0) needs["amounts"].push_back({{"name", "amount.worker.vcpu"}, {"min", render.threads}});
  if (render.device == Device::cuda) needs["amounts"].push_back({{"name", "amount.worker.gpu"}, {"min", 1}});
  return needs;
}

using Rules = std::map<fs::path, fs::path>;

// The longest source that fits decides.
fs::path mapped(const Rules& rules, const fs::path& path) {
  for (fs::path source = path; source.is_absolute(); source = source.parent_path()) {
    if (rules.contains(source))
      return source == path ? rules.at(source) : rules.at(source) / path.lexically_relative(source);
    if (!source.has_relative_path()) break;
  }
  return path;
}

Rules read_rules(const fs::path& path) {
  const std::string text = read_text_file(path);
  check_nesting(text, path.string());
  Rules rules;
  try {
    for (const Json& rule : Json::parse(text).value("path_mapping_rules", Json::array())) {
      const fs::path source = rule.at("source_path").get<std::string>();
      rules.emplace(source.has_filename() ? source : source.parent_path(),
                    rule.at("destination_path").get<std::string>());
    }
  } catch (const Json::exception& cause) {
    throw Error(fmt::format("{} holds no path mapping rules: {}", path.string(), cause.what()));
  }
  return rules;
}

}  // namespace

void check_template_path(const fs::path& path) {
  if (path.extension() != ".json" && path.extension() != ".yaml" && path.extension() != ".yml") {
    throw Error(fmt::format("cannot write {}: a template's name ends in .json or .yaml", path.string()));
  }
  check_writable(path);
}

void write_template(const FarmJob& job, const fs::path& path) {
  std::vector<std::string> chunks(job.tasks.size());
  std::ranges::transform(job.tasks, chunks.begin(), describe_frames);
  if (chunks.size() > kLimit) {
    throw Error(fmt::format("a template holds {} tasks, and this job has {}; raise --chunk", kLimit, chunks.size()));
  }
  if (std::ranges::any_of(chunks, [](const std::string& chunk) { return chunk.size() > kLimit; })) {
    throw Error(fmt::format("a template lists a task's frames in {} characters at most; lower --chunk", kLimit));
  }
  Json step = {{"name", "Render"}, {"hostRequirements", requirements(job.batch.job)}};
  step["parameterSpace"]["taskParameterDefinitions"].push_back(
      {{"name", "Frames"}, {"type", "STRING"}, {"range", chunks}});
  step["script"]["actions"]["onRun"] = {{"command", "{{Param.Tyndall}}"},
                                        {"args",
                                         {"farm-task", "{{Param.Job}}", "--frames={{Task.Param.Frames}}", "--openjd",
                                          "{{Session.PathMappingRulesFile}}"}}};
  Json json = {{"specificationVersion", "jobtemplate-2023-09"}, {"name", job.name()}};
  json["parameterDefinitions"].push_back(parameter("Tyndall", own_program(), "The program, as the workers find it."));
  json["parameterDefinitions"].push_back(parameter("Job", job.folder, "The frozen shot's folder."));
  json["steps"].push_back(step);
  write_text_file(path, json.dump(2) + "\n");
}

FarmJob read_mapped_job(const fs::path& folder, const fs::path& rules) {
  const Rules places = read_rules(rules);
  FarmJob job = read_job(mapped(places, folder));
  for (auto& [name, file] : job.files) file = mapped(places, file);
  for (fs::path& output : job.batch.outputs) output = mapped(places, output);
  for (auto& [name, value] : job.environment) value = mapped(places, value).string();
  return job;
}

}  // namespace tyndall::io
