#include "io/farm/survey.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "io/frames.h"
#include "io/shot/literal.h"
#include "io/shot/schema.h"
#include "io/tools/check.h"

namespace tyndall::io {
namespace {

namespace fs = std::filesystem;

// An animation may step from one file to another.
std::vector<std::string> file_names(const Document& document) {
  std::vector<std::string> names;
  for (const auto& [key, entry] : document.entries()) {
    if (names_file(key)) names.push_back(entry.value.text);
  }
  return names;
}

bool same(const Literal& a, const Literal& b) { return a.text == b.text && std::ranges::equal(a.items, b.items, same); }

// An animation may leave a key's range at any frame.
void check_changed_keys(const Document& document, const Document& before) {
  try {
    for (const auto& [key, entry] : document.entries()) {
      const Literal* old = before.find(key);
      if (old == nullptr || same(*old, entry.value) || !is_key(schema_name(key))) continue;
      check_value(key, value_of(document, key), find_key(schema_name(key)).info);
    }
  } catch (const InvalidParameter& fault) {
    document.fail(fault);
  }
}

class Surveyor {
 public:
  Surveyor(const ShotSource& source, const Batch& batch, Originals& originals)
      : source_(source), batch_(batch), originals_(originals) {}

  void visit(int frame) {
    Document document = source_.document_at(frame);
    check_changed_keys(document, last_);
    const std::vector<std::string> names = file_names(document);
    last_ = std::move(document);
    if (!inputs_.contains(names)) inputs_[names] = load(frame);
    const std::vector<fs::path>& inputs = inputs_.at(names);
    originals_.add(inputs);
    check_outputs(outputs_at(batch_.outputs, frame), originals_);
    for (const fs::path& input : inputs) {
      if (!fs::exists(at_frame(input, frame))) absent_[input].push_back(frame);
    }
  }

  Survey finish() {
    if (absent_.empty()) return survey_;
    const auto& [pattern, frames] = *absent_.begin();
    throw Error(fmt::format("{} has no frame {}; render that first, or choose others with --frames", pattern.string(),
                            describe_frames(frames)));
  }

 private:
  // Returns its stills and its patterns.
  std::vector<fs::path> load(int frame) {
    const Shot shot(source_, batch_.job.pass, frame, cache_);
    survey_.warnings.append_range(shot.warnings({}));
    // A blurred light is many, and its shadow map fits none of them.
    if (inputs_.empty() && shot.settings().method != Method::radial &&
        std::get<double>(value_of(last_, "sequence.shutter")) == 0 && judge(shot.scene()).back() == kMisaligned) {
      survey_.warnings.push_back(fmt::format("frame {} does not line up; `tyndall check` says why", frame));
    }
    std::vector<fs::path> inputs;
    for (const fs::path& input : shot.inputs()) {
      const auto has_it = [&](const fs::path& other) { return other != input && at_frame(other, frame) == input; };
      if (std::ranges::any_of(shot.inputs(), has_it)) continue;
      inputs.push_back(input);
      if (!is_pattern(input)) survey_.stills.insert(input);
    }
    return inputs;
  }

  const ShotSource& source_;
  const Batch& batch_;
  Originals& originals_;
  ShotCache cache_;
  Document last_;
  std::map<std::vector<std::string>, std::vector<fs::path>> inputs_;  // for each set of names
  std::map<fs::path, std::vector<int>> absent_;
  Survey survey_;
};

}  // namespace

Survey survey_frames(const ShotSource& source, const Batch& batch, std::span<const int> frames, Originals& originals) {
  Surveyor surveyor(source, batch, originals);
  for (const int frame : frames) {
    try {
      surveyor.visit(frame);
    } catch (const Error& cause) {
      throw Error(fmt::format("frame {}: {}", frame, cause.what()));
    }
  }
  return surveyor.finish();
}

}  // namespace tyndall::io
