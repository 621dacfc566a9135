#pragma once

#include <future>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/export_job.h"
#include "model/open_shot.h"
#include "model/worker.h"

namespace tyndall::viewer {

// All that the window shows and changes, with no word of how it is drawn. Use it from one thread.
class Session {
 public:
  struct Notice {
    std::string text;
    bool is_fault = false;
  };

  // `wake` is called on other threads whenever update() has something to do.
  Session(Device device, std::function<void()> wake)
      : device_(device), wake_(std::move(wake)), worker_(device, wake_) {}

  // In the background. The shot that is open stays if it fails.
  void open(const std::filesystem::path& path, std::optional<int> frame = {});
  [[nodiscard]] bool is_opening() const { return opening_.valid(); }

  // Takes in finished work, and then asks.
  void update(bool is_holding);
  // Plays on, and asks for the picture that is now wanted. A hand that `is_holding` a control gets previews, and its
  // changes are one step of the history.
  void ask(bool is_holding);
  // Returns whether any file has changed.
  bool follow_disk();
  // Until update() is next due; infinite if it waits only for a hand or for `wake`.
  [[nodiscard]] double seconds_to_wait() const;

  // Each turns a fault into the notice, and returns whether there was none. `moving` is for the Request.
  bool attempt(const std::function<void()>& action);
  bool edit(const std::string& label, const OpenShot::Change& change, const std::string& moving = {});

  // The last that were good.
  [[nodiscard]] const std::optional<Picture>& picture() const { return picture_; }
  [[nodiscard]] const std::shared_ptr<const Stage>& stage() const { return stage_; }
  // Whether the stage's items are the text's, so that a change can be worked out from it.
  [[nodiscard]] bool is_stage_current() const;
  // Why the picture is not that of the text; empty if it is.
  [[nodiscard]] const std::string& error() const { return error_; }
  // Whether the answer to the last change is in.
  [[nodiscard]] bool is_settled() const { return !is_opening() && (!shot || settled_); }

  // Those of the timeline, in order: the shot's own, or else a range that takes in its keys.
  [[nodiscard]] std::vector<int> frames() const;
  [[nodiscard]] int frame() const { return request.load.frame; }
  void go_to(int frame) { request.load.frame = frame; }
  // By so many of frames(), round the loop.
  void step(int count);
  void play(bool playing);
  [[nodiscard]] bool is_playing() const { return playing_; }
  [[nodiscard]] double frames_a_second() const { return 1 / frame_seconds_; }

  void start_export(std::vector<int> frames, const std::filesystem::path& output, bool with_layers);

  std::optional<OpenShot> shot;
  Request request;       // of which the panels set `render` and `show`
  std::string selected;  // such as "light[0]"; empty for none
  std::optional<Notice> notice;
  std::unique_ptr<ExportJob> exporting;

 private:
  // The stamps of a sequence's folder, which is quick to look at, and of all its frames.
  struct SequenceStamps {
    std::string folder;
    std::string frames;
  };

  void finish_opening();
  void take_outcome();
  void finish_export();
  void watch_files();

  Device device_;
  std::function<void()> wake_;
  Worker worker_;
  std::future<std::pair<OpenShot, int>> opening_;
  std::future<void> opener_;
  std::optional<Request> submitted_;
  std::optional<Picture> picture_;
  std::shared_ptr<const Stage> stage_;
  std::string error_;
  std::map<std::filesystem::path, std::string> watched_;  // with their stamps
  std::map<std::filesystem::path, SequenceStamps> sequences_;
  bool answered_ = false;
  bool settled_ = false;
  bool playing_ = false;
  Clock::time_point stepped_;
  double frame_seconds_ = 1;
};

}  // namespace tyndall::viewer
