#pragma once

#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>
#include <thread>

#include "model/painter.h"

namespace tyndall::viewer {

// A thread that paints the latest request: a preview, and then the final unless more changes are on their way.
class Worker {
 public:
  struct Outcome {
    Request request;
    std::optional<Picture> picture;
    std::string error;  // where there is none
  };

  // `wake` is called on its thread whenever there is an outcome to take.
  Worker(Device device, std::function<void()> wake);
  Worker(const Worker&) = delete;
  Worker(Worker&&) = delete;
  Worker& operator=(const Worker&) = delete;
  Worker& operator=(Worker&&) = delete;
  ~Worker();

  // Replaces any that is waiting, and cancels the one in hand. A drag's preview is let finish, or a steady drag would
  // show nothing.
  void submit(const Request& request);
  // The latest, once.
  std::optional<Outcome> take();

 private:
  void run();
  void serve(const Request& request, Clock::time_point asked);
  bool replay(const Request& request);
  void record(const Picture& picture);
  void publish(Outcome outcome);

  Painter painter_;
  std::map<int, Picture> reel_;  // the frames that were played, so that the next loop keeps time
  std::function<void()> wake_;
  std::mutex mutex_;
  std::condition_variable submitted_;
  std::optional<Request> waiting_;
  Clock::time_point asked_;
  std::optional<Outcome> outcome_;
  bool cancellable_ = false;
  bool stopping_ = false;
  std::atomic<bool> cancel_ = false;
  std::thread thread_;
};

}  // namespace tyndall::viewer
