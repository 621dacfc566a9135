#pragma once

#include <atomic>
#include <deque>
#include <filesystem>
#include <optional>
#include <string>

struct GLFWwindow;

namespace tyndall::viewer {

struct Keystroke {
  int key = 0;  // GLFW's; a letter is the one on the key's cap
  bool control = false;
  bool shift = false;
};

// The desktop window, with Dear ImGui in it. It draws only when something has happened.
class Window {
 public:
  // At a `scale` of 0 it is the desktop's, and at a size of 0 most of the screen. Throws Error.
  Window(int width, int height, float scale);
  Window(const Window&) = delete;
  Window(Window&&) = delete;
  Window& operator=(const Window&) = delete;
  Window& operator=(Window&&) = delete;
  ~Window();

  // Sleeps for at most so long. Returns whether a frame should be drawn.
  bool wait(double seconds);
  // From any thread.
  void wake();
  [[nodiscard]] bool is_idle() const { return frames_due_ == 0 && events_.empty(); }

  // Of keys and buttons, releases included, that frames have taken in.
  [[nodiscard]] int presses() const { return presses_; }

  void begin_frame();
  void end_frame();
  void set_title(const std::string& title);

  // What has happened, for this frame only.
  std::optional<Keystroke> keystroke;
  std::optional<std::filesystem::path> dropped;
  bool asked_to_close = false;

 private:
  struct Event {
    enum class Kind { button, key, letter } kind;
    int code = 0, scancode = 0, action = 0, modifiers = 0;
    double x = 0, y = 0;
  };

  void listen();
  void queue(Event event);
  void feed_input();

  GLFWwindow* window_ = nullptr;
  std::string title_;
  std::deque<Event> events_;
  double pointer_x_ = -1, pointer_y_ = -1;
  unsigned buttons_ = 0;
  int presses_ = 0;
  int frames_due_ = 3;
  std::atomic<bool> woken_ = false;
};

}  // namespace tyndall::viewer
