#include "model/worker.h"

#include <new>
#include <utility>

namespace tyndall::viewer {
namespace {

constexpr std::size_t kReelBytes = std::size_t{1} << 30U;

}  // namespace

Worker::Worker(Device device, std::function<void()> wake)
    : painter_(device), wake_(std::move(wake)), thread_([this] { run(); }) {}

Worker::~Worker() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = cancel_ = true;
  }
  submitted_.notify_one();
  thread_.join();
}

void Worker::submit(const Request& request) {
  {
    const std::scoped_lock lock(mutex_);
    waiting_ = request;
    asked_ = Clock::now();
    if (cancellable_) cancel_ = true;
  }
  submitted_.notify_one();
}

std::optional<Worker::Outcome> Worker::take() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(outcome_, {});
}

void Worker::publish(Outcome outcome) {
  {
    const std::scoped_lock lock(mutex_);
    // A fault must not take the last good picture with it.
    if (!outcome.picture && outcome_) outcome.picture = outcome_->picture;
    outcome_ = std::move(outcome);
  }
  wake_();
}

void Worker::run() {
  for (;;) {
    std::unique_lock lock(mutex_);
    submitted_.wait(lock, [&] { return stopping_ || waiting_; });
    if (stopping_) return;
    const Request request = std::exchange(waiting_, {}).value_or(Request());
    const Clock::time_point asked = asked_;
    cancel_ = false;
    cancellable_ = request.pace == Request::Pace::settled;
    lock.unlock();
    try {
      serve(request, asked);
    } catch (const std::bad_alloc&) {
      reel_.clear();
      publish({request, {}, "out of memory; use a smaller plate or smaller shadow maps"});
    } catch (const std::exception& fault) {
      publish({request, {}, fault.what()});
    }
  }
}

void Worker::serve(const Request& request, Clock::time_point asked) {
  if (replay(request)) return;
  const bool settled = request.pace == Request::Pace::settled;
  for (const bool is_final : {false, true}) {
    // After a drag, its last preview is already on show.
    if (is_final ? !settled : settled && painter_.has_previewed(request)) continue;
    std::optional<Picture> picture = cancel_ ? std::nullopt : painter_.paint(request, is_final, cancel_);
    if (!picture) return;
    picture->seconds = seconds_since(asked);
    record(*picture);
    publish({request, std::move(picture), {}});
  }
}

bool Worker::replay(const Request& request) {
  if (reel_.empty()) return false;
  Request played = reel_.begin()->second.request;
  played.load.frame = request.load.frame;
  played.pace = request.pace;
  if (played != request) reel_.clear();
  if (request.pace == Request::Pace::settled || !reel_.contains(request.load.frame)) return false;
  publish({request, reel_.at(request.load.frame), {}});
  return true;
}

void Worker::record(const Picture& picture) {
  const std::size_t each =
      4 * (picture.bytes->pixels.capacity() + (picture.plate ? picture.plate->pixels.capacity() : 0));
  if (picture.request.pace != Request::Pace::playing || reel_.size() * each > kReelBytes) return;
  Picture& kept = reel_[picture.request.load.frame] = picture;
  kept.stage.reset();
  kept.linear.reset();
}

}  // namespace tyndall::viewer
