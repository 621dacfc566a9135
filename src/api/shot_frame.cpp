#include "api/shot_frame.h"

#include <algorithm>
#include <utility>

#include "io/frames.h"
#include "io/image/layers.h"
#include "io/text.h"

namespace tyndall {

ShotFrame::ShotFrame(std::shared_ptr<const Contents> contents) : contents_(std::move(contents)) {}

const Scene& ShotFrame::scene() const { return contents_->shot.scene(); }
const Settings& ShotFrame::settings() const { return contents_->shot.settings(); }
int ShotFrame::width() const { return contents_->shot.frame().data_window.width; }
int ShotFrame::height() const { return contents_->shot.frame().data_window.height; }
const std::vector<LentPixels>& ShotFrame::lent() const { return contents_->lent; }

Report ShotFrame::save(Renderer& renderer, const std::vector<std::filesystem::path>& files,
                       const std::vector<std::string>& layers, Job job) const {
  const io::Shot& shot = contents_->shot;
  if (files.empty()) throw Error("there is no file to write; name one");
  if (!job.region.empty()) throw Error("a file holds the whole frame; leave the region empty");
  for (const std::string& layer : layers) {
    if (std::ranges::count(io::kLayerChoices, layer) == 0)
      throw Error("there is no layer \"" + layer + "\"; choose from " + io::join(io::kLayerChoices));
  }
  std::vector<std::filesystem::path> targets(files.size());
  std::ranges::transform(files, targets.begin(),
                         [&](const auto& file) { return io::output_at(file, contents_->frame); });
  io::Originals originals;
  originals.add(contents_->named_files);
  originals.add(shot.inputs());
  io::check_outputs(targets, originals);
  if (!layers.empty() && std::ranges::count(targets, io::Format::exr, io::format_of) == 0)
    throw Error("only an EXR holds layers; write one");

  job.pass = contents_->pass;
  io::Image image = shot.make_output();
  const std::vector<io::Layer> images = io::make_layers(layers, scene(), shot.frame(), job.layers);
  Report report = renderer.render(scene(), settings(), image.mutable_view(), job);
  if (!report.cancelled) io::write_outputs(targets, image, images, shot.output_options());
  return report;
}

std::vector<std::string> ShotFrame::warnings(const Report& report) const {
  std::vector<std::string> lines = contents_->shot.warnings(report);
  lines.insert(lines.end(), contents_->notes.begin(), contents_->notes.end());
  return lines;
}

}  // namespace tyndall
