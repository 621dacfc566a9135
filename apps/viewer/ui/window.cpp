#include "ui/window.h"

#include <GLFW/glfw3.h>
#include <imgui.h>
#include <imgui_impl_glfw.h>
#include <imgui_impl_opengl3.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <utility>

#include "tyndall/error.h"
#include "ui/theme.h"

namespace tyndall::viewer {
namespace {

// ImGui takes this many to lay out what a click has opened.
constexpr int kFramesToSettle = 3;

std::string last_fault() {
  const char* description = nullptr;
  glfwGetError(&description);
  return description == nullptr ? "no cause was given" : description;
}

Window& owner_of(GLFWwindow* window) { return *static_cast<Window*>(glfwGetWindowUserPointer(window)); }

int key_on_cap(int key, int scancode) {
  const char* name = glfwGetKeyName(key, scancode);
  return name != nullptr && name[0] >= 'a' && name[0] <= 'z' ? std::toupper(name[0]) : key;
}

}  // namespace

Window::Window(int width, int height, float scale) {
#ifdef GLFW_PLATFORM_WAYLAND
  // Wayland's library prints a line of its own when it finds no desktop.
  // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing sets the environment.
  if (std::getenv("WAYLAND_DISPLAY") == nullptr && glfwPlatformSupported(GLFW_PLATFORM_X11) == GLFW_TRUE)
    glfwInitHint(GLFW_PLATFORM, GLFW_PLATFORM_X11);
#endif
  if (glfwInit() == GLFW_FALSE)
    throw Error("there is no display to open a window on (" + last_fault() + "); set DISPLAY, or use `tyndall render`");
  GLFWmonitor* monitor = glfwGetPrimaryMonitor();
  int room_x = 1920, room_y = 1080;
  float desktop = 1;
  if (monitor != nullptr) {
    glfwGetMonitorWorkarea(monitor, nullptr, nullptr, &room_x, &room_y);
    glfwGetMonitorContentScale(monitor, &desktop, nullptr);
  }
#ifdef GLFW_PLATFORM_WAYLAND
  // There a window's own units are scaled already.
  if (glfwGetPlatform() == GLFW_PLATFORM_WAYLAND) desktop = 1;
#endif
  if (scale == 0) scale = desktop;
  if (width == 0) width = std::min(static_cast<int>(1680 * scale), room_x * 15 / 16);
  if (height == 0) height = std::min(static_cast<int>(960 * scale), room_y * 7 / 8);
  glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
  glfwWindowHint(GLFW_DEPTH_BITS, 0);
  glfwWindowHint(GLFW_STENCIL_BITS, 0);
  glfwWindowHintString(GLFW_X11_CLASS_NAME, "Tyndall");
  glfwWindowHintString(GLFW_X11_INSTANCE_NAME, "tyndall");
  window_ = glfwCreateWindow(width, height, "Tyndall", nullptr, nullptr);
  if (window_ == nullptr) {
    const std::string fault = last_fault();
    glfwTerminate();
    throw Error("cannot open a window with OpenGL 3 (" + fault +
                "); install a graphics driver, or Mesa's software one");
  }
  glfwSetWindowSizeLimits(window_, std::min(width, static_cast<int>(900 * scale)),
                          std::min(height, static_cast<int>(500 * scale)), GLFW_DONT_CARE, GLFW_DONT_CARE);
  glfwMakeContextCurrent(window_);
  glfwSwapInterval(1);

  ImGui::CreateContext();
  ImGuiIO& io = ImGui::GetIO();
  io.IniFilename = nullptr;
  io.ConfigInputTextCursorBlink = false;  // which would take frames while nothing happens
  io.ConfigDragClickToInputText = true;
#if IMGUI_VERSION_NUM >= 18700
  io.ConfigInputTrickleEventQueue = false;  // feed_input() does that
#endif
  apply_theme(scale);
  ImGui_ImplGlfw_InitForOpenGL(window_, false);
  ImGui_ImplOpenGL3_Init();
  listen();
}

Window::~Window() {
  ImGui_ImplOpenGL3_Shutdown();
  ImGui_ImplGlfw_Shutdown();
  ImGui::DestroyContext();
  glfwTerminate();
}

void Window::listen() {
  glfwSetWindowUserPointer(window_, this);
  glfwSetMouseButtonCallback(window_, [](GLFWwindow* window, int button, int action, int modifiers) {
    owner_of(window).queue({Event::Kind::button, button, 0, action, modifiers});
  });
  glfwSetKeyCallback(window_, [](GLFWwindow* window, int key, int scancode, int action, int modifiers) {
    owner_of(window).queue({Event::Kind::key, key, scancode, action, modifiers});
  });
  glfwSetCharCallback(window_, [](GLFWwindow* window, unsigned letter) {
    owner_of(window).queue({Event::Kind::letter, static_cast<int>(letter)});
  });
  glfwSetCursorPosCallback(window_, [](GLFWwindow* window, double x, double y) {
    Window& self = owner_of(window);
    self.pointer_x_ = x;
    self.pointer_y_ = y;
    self.frames_due_ = std::max(self.frames_due_, 1);
  });
  glfwSetCursorEnterCallback(window_, [](GLFWwindow* window, int entered) {
    Window& self = owner_of(window);
    if (entered == GLFW_TRUE) glfwGetCursorPos(window, &self.pointer_x_, &self.pointer_y_);
    if (entered == GLFW_FALSE && self.buttons_ == 0) self.pointer_x_ = self.pointer_y_ = -1;
    self.woken_ = true;
  });
  glfwSetScrollCallback(window_, [](GLFWwindow* window, double x, double y) {
    ImGui_ImplGlfw_ScrollCallback(window, x, y);
    owner_of(window).frames_due_ = kFramesToSettle;
  });
  glfwSetDropCallback(window_, [](GLFWwindow* window, int /*count*/, const char** paths) {
    owner_of(window).dropped = paths[0];
    owner_of(window).frames_due_ = kFramesToSettle;
  });
  glfwSetWindowCloseCallback(window_, [](GLFWwindow* window) {
    owner_of(window).asked_to_close = true;
    owner_of(window).frames_due_ = kFramesToSettle;
  });
  glfwSetWindowRefreshCallback(window_, [](GLFWwindow* window) { owner_of(window).frames_due_ = kFramesToSettle; });
  glfwSetWindowSizeCallback(window_, [](GLFWwindow* window, int /*width*/, int /*height*/) {
    owner_of(window).frames_due_ = kFramesToSettle;
  });
}

void Window::queue(Event event) {
  event.x = pointer_x_;
  event.y = pointer_y_;
  events_.push_back(event);
}

// ImGui 1.86 sees only the state at each frame. So that a slow frame loses no click or key, each gets a frame of its
// own.
void Window::feed_input() {
  ImVec2 pointer(static_cast<float>(pointer_x_), static_cast<float>(pointer_y_));
  for (bool full = false; !full && !events_.empty(); events_.pop_front()) {
    const auto [kind, code, scancode, action, modifiers, x, y] = events_.front();
    pointer = {static_cast<float>(x), static_cast<float>(y)};
    full = kind != Event::Kind::letter;
    if (full && action != GLFW_REPEAT) ++presses_;
    if (kind == Event::Kind::letter) ImGui_ImplGlfw_CharCallback(window_, code);
    if (kind == Event::Kind::button) buttons_ = action == GLFW_PRESS ? buttons_ | 1U << code : buttons_ & ~(1U << code);
    if (kind == Event::Kind::key) ImGui_ImplGlfw_KeyCallback(window_, code, scancode, action, modifiers);
    if (kind == Event::Kind::key && action != GLFW_RELEASE)
      keystroke = {key_on_cap(code, scancode), (modifiers & GLFW_MOD_CONTROL) != 0, (modifiers & GLFW_MOD_SHIFT) != 0};
    frames_due_ = kFramesToSettle;
  }
  ImGuiIO& io = ImGui::GetIO();
#if IMGUI_VERSION_NUM < 18700
  io.MousePos = pointer;
  for (unsigned i = 0; i < 3; ++i) io.MouseDown[i] = (buttons_ >> i & 1U) != 0;
#else
  io.AddMousePosEvent(pointer.x, pointer.y);
  for (int i = 0; i < 3; ++i) io.AddMouseButtonEvent(i, (buttons_ >> i & 1U) != 0);
#endif
}

bool Window::wait(double seconds) {
  is_idle() && !woken_ && seconds > 0 ? glfwWaitEventsTimeout(seconds) : glfwPollEvents();
  if (woken_.exchange(false)) frames_due_ = std::max(frames_due_, 1);
  return !is_idle();
}

void Window::wake() {
  woken_ = true;
  glfwPostEmptyEvent();
}

void Window::begin_frame() {
  ImGui_ImplOpenGL3_NewFrame();
  ImGui_ImplGlfw_NewFrame();
  feed_input();
  ImGui::NewFrame();
}

void Window::end_frame() {
  ImGui::Render();
  frames_due_ = std::max(frames_due_ - 1, 0);
  keystroke.reset();
  dropped.reset();
  asked_to_close = false;
  // While input waits, catching up with it matters more than showing each step.
  if (!events_.empty()) return;
  const ImVec4 back = ImGui::ColorConvertU32ToFloat4(kBackdrop);
  glClearColor(back.x, back.y, back.z, 1);
  glClear(GL_COLOR_BUFFER_BIT);
  ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
  glfwSwapBuffers(window_);
}

void Window::set_title(const std::string& title) {
  if (std::exchange(title_, title) != title) glfwSetWindowTitle(window_, title.c_str());
}

}  // namespace tyndall::viewer
