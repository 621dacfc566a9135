#include "io/tools/wedge.h"

#include <fmt/format.h>

#include "io/text.h"
#include "io/tools/render_frames.h"
#include "io/tools/sheet.h"

namespace tyndall::io {
namespace {

struct Variant {
  std::string label;
  std::vector<Override> overrides;
};

// Commas inside brackets, braces or quotes belong to a value.
std::vector<std::string> values_of(const std::string& wedge) {
  const std::size_t equals = wedge.find('=');
  if (equals == std::string::npos)
    throw Error("--wedge " + wedge + ": expected key=a,b,c, such as medium.extinction=0.01,0.03,0.1");
  std::vector<std::string> values(1);
  int open = 0;
  bool quoted = false;
  for (const char letter : wedge.substr(equals + 1)) {
    quoted = quoted != (letter == '"');
    if (!quoted) open += (letter == '[' || letter == '{' ? 1 : 0) - (letter == ']' || letter == '}' ? 1 : 0);
    if (letter == ',' && open == 0 && !quoted) {
      values.emplace_back();
    } else {
      values.back() += letter;
    }
  }
  return values;
}

std::vector<Variant> combine(const std::vector<Variant>& variants, const std::string& wedge) {
  std::vector<Variant> all;
  for (const Variant& variant : variants) {
    for (const std::string& value : values_of(wedge)) {
      const std::string assignment = fmt::format("{}={}", wedge.substr(0, wedge.find('=')), trim(value));
      Variant& next = all.emplace_back(variant);
      next.label += (next.label.empty() ? "" : "\n") + assignment;
      next.overrides.push_back({assignment, "--wedge " + assignment});
    }
  }
  if (all.size() > kMostPanels)
    throw Error(fmt::format("--wedge: a sheet holds {} pictures; give fewer values", kMostPanels));
  return all;
}

}  // namespace

std::vector<std::filesystem::path> render_wedge(const std::filesystem::path& path, std::span<const Override> overrides,
                                                std::span<const std::string> wedges, const Job& job,
                                                std::span<const std::filesystem::path> outputs,
                                                const WedgeObserver& observe) {
  std::vector<Variant> variants = {{"", {overrides.begin(), overrides.end()}}};
  for (const std::string& wedge : wedges) variants = combine(variants, wedge);

  ShotCache cache;
  Renderer renderer;
  std::vector<Layer> panels;
  OutputOptions options;
  Originals originals;
  std::vector<std::filesystem::path> targets;
  for (const auto& [label, changes] : variants) {
    const ShotSource source(path, changes);
    const Shot shot(source, job.pass, source.first_frame(), cache);
    originals.add(source.named_files());
    originals.add(shot.inputs());
    targets = outputs_at(outputs, source.first_frame());
    check_outputs(targets, originals);
    Image image = shot.make_output();
    observe(label, shot, renderer.render(shot.scene(), shot.settings(), image.mutable_view(), job));
    panels.push_back({label, make_panel(image)});
    options = shot.output_options();
  }
  const int columns = wedges.size() > 1 ? static_cast<int>(values_of(wedges.back()).size()) : 0;
  write_outputs(targets, make_sheet(panels, columns), {}, options);
  return targets;
}

}  // namespace tyndall::io
