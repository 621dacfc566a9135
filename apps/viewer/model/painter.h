#pragma once

#include <atomic>
#include <chrono>
#include <filesystem>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "model/display.h"
#include "model/pool.h"
#include "model/small_maps.h"
#include "model/stage.h"

namespace tyndall::viewer {

using Clock = std::chrono::steady_clock;

inline double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

// What is to be shown. Each part changes only what comes after it.
struct Request {
  struct Load {
    std::filesystem::path path;
    std::string text;
    int frame = 0;
    int disk_revision = 0;
    bool operator==(const Load&) const = default;
  } load;
  std::string moving;  // "light[1]", or "light" for all: a preview casts their shadows coarsely
  struct Render {
    std::string pass = "composite";       // or "plate", "depth" or a layer's name
    std::set<std::string> muted, soloed;  // by their labels
    bool operator==(const Render&) const = default;
  } render;
  struct Show {
    double stops = 0;
    std::string display, view;  // empty for those of the shot's output
    bool with_plate = false;
    bool operator==(const Show&) const = default;
  } show;
  enum class Pace { settled, dragging, playing } pace = Pace::settled;

  bool operator==(const Request&) const = default;
};

struct Picture {
  Request request;
  std::shared_ptr<const Stage> stage;       // null, as `linear` is, in a frame that is played again
  std::shared_ptr<const io::Image> linear;  // over the data window, at a lower resolution in a slow shot's preview
  std::shared_ptr<const Bytes> bytes, plate;
  std::string view;
  std::vector<std::string> warnings;
  bool is_final = false;
  double seconds = 0;  // from the request to these bytes
};

// Makes pictures, and does again only what a request changes.
class Painter {
 public:
  explicit Painter(Device device) : device_(device) {}

  // None if it was cancelled. Throws Error.
  std::optional<Picture> paint(const Request& request, bool is_final, const std::atomic<bool>& cancel);
  // Whether its last picture was of all that this would show.
  [[nodiscard]] bool has_previewed(const Request& request) const {
    return linear_ && request.load == done_.load && request.render == done_.render && request.show == done_.show;
  }

 private:
  void load(const Request::Load& wanted, const std::string& moving);
  bool refine(const std::atomic<bool>& cancel);
  // With a `stride` between its pixels, it is a preview.
  bool render(const Request::Render& wanted, std::optional<int> stride, const std::atomic<bool>& cancel);
  void show(Picture& picture);
  std::shared_ptr<io::Image> spare_image(int width, int height);
  void pace_previews(double seconds);

  Device device_;
  io::ShotCache cache_;
  Renderer renderer_;
  SmallMaps small_maps_;
  Display display_;
  Request done_;
  std::shared_ptr<const Stage> stage_;
  std::shared_ptr<const io::Image> linear_;
  std::vector<std::string> warnings_;
  bool is_final_ = false;
  int stride_ = 2;  // between the pixels of a preview
  bool was_slow_ = false;
  std::shared_ptr<const Bytes> plate_;
  std::string plate_identity_;
  Pool<io::Image> images_;
  Pool<Bytes> textures_;
};

// The passes that a stage has, as Request::Render names them.
std::vector<std::string> passes_of(const Stage& stage);

}  // namespace tyndall::viewer
