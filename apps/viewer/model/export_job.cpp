#include "model/export_job.h"

#include <utility>

#include "io/frames.h"
#include "io/tools/render_frames.h"

namespace tyndall::viewer {

ExportJob::ExportJob(Order order, std::function<void()> wake)
    : order_(std::move(order)), wake_(std::move(wake)), thread_(std::async(std::launch::async, [this] { run(); })) {}

void ExportJob::run() {
  try {
    const std::vector<io::Override> frames = {
        {"sequence.frames=\"" + io::describe_frames(order_.frames) + "\"", "the export"}};
    io::Batch batch;
    batch.outputs = {order_.output};
    if (order_.with_layers) batch.layers = {"all"};
    batch.job.cancel = &cancel_;
    batch.job.device = order_.device;
    io::render_frames(io::ShotSource(order_.shot, order_.text, frames), batch, [&](const io::FrameResult& result) {
      if (result.error.empty()) ++written_;
      if (error_.empty()) error_ = result.error;
      wake_();
    });
  } catch (const std::exception& fault) {
    error_ = fault.what();
  }
  finished_ = true;
  wake_();
}

}  // namespace tyndall::viewer
