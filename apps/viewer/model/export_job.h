#pragma once

#include <atomic>
#include <filesystem>
#include <functional>
#include <future>
#include <string>
#include <vector>

#include "tyndall/renderer.h"

namespace tyndall::viewer {

// Renders frames to files, as `tyndall render` does, on a thread of its own.
class ExportJob {
 public:
  struct Order {
    std::filesystem::path shot;
    std::string text;
    std::vector<int> frames;
    std::filesystem::path output;
    bool with_layers = false;
    Device device = Device::automatic;
  };

  // `wake` is called on that thread after each frame, and at the end.
  ExportJob(Order order, std::function<void()> wake);
  ExportJob(const ExportJob&) = delete;
  ExportJob(ExportJob&&) = delete;
  ExportJob& operator=(const ExportJob&) = delete;
  ExportJob& operator=(ExportJob&&) = delete;
  ~ExportJob() { cancel(); }

  // No part of a frame is left behind.
  void cancel() { cancel_ = true; }
  [[nodiscard]] bool is_cancelled() const { return cancel_; }
  [[nodiscard]] const Order& order() const { return order_; }
  [[nodiscard]] std::size_t written() const { return written_; }
  [[nodiscard]] bool is_finished() const { return finished_; }
  // Once it is finished: the first fault, if there was one.
  [[nodiscard]] const std::string& error() const { return error_; }

 private:
  void run();

  Order order_;
  std::function<void()> wake_;
  std::string error_;
  std::atomic<bool> cancel_ = false;
  std::atomic<std::size_t> written_ = 0;
  std::atomic<bool> finished_ = false;
  std::future<void> thread_;  // last, so that it is waited for first
};

}  // namespace tyndall::viewer
