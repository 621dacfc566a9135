// The host's suites, and its properties.
#pragma once

#include <string>

#include "ofx.h"

namespace tyndall::ofx {

// Hosts lack many properties, so one that cannot be set is passed over, and one that cannot be read is `otherwise`.
class Properties {
 public:
  explicit Properties(PropertySet* set = nullptr) : set_(set) {}
  explicit Properties(ImageEffect* effect);

  void set(const std::string& name, const std::string& value, int index = 0) const;
  void set(const std::string& name, double value, int index = 0) const;
  void set(const std::string& name, int value, int index = 0) const;
  void set_pointer(const char* name, void* value) const;

  [[nodiscard]] std::string text(const char* name) const;
  [[nodiscard]] double number(const char* name, int index = 0, double otherwise = 0) const;
  [[nodiscard]] int whole(const char* name, int index = 0) const;
  [[nodiscard]] void* pointer(const char* name) const;
  [[nodiscard]] Point point(const char* name, double otherwise = 0) const {
    return {number(name, 0, otherwise), number(name, 1, otherwise)};
  }

 private:
  PropertySet* set_ = nullptr;
};

// Those from `threads` on may be null.
struct Suites {
  Properties host;
  const PropertySuite* properties = nullptr;
  const ImageEffectSuite* effects = nullptr;
  const ParameterSuite* parameters = nullptr;
  const ThreadSuite* threads = nullptr;
  const MessageSuite* messages = nullptr;
  const MessageSuite* lasting_messages = nullptr;
  const DrawSuite* draw = nullptr;
};

const Suites& suites();
// Whether the host has those that we cannot do without.
bool fetch_suites(const Host& host);
bool host_is_resolve();

// Throws, with `what` the host was asked for, unless it succeeded.
void check(Status status, const std::string& what);

// Returns whether it stays on the node until it is cleared.
bool post_error(ImageEffect* effect, const char* text);
void clear_error(ImageEffect* effect);
void post_note(ImageEffect* effect, const std::string& text);

}  // namespace tyndall::ofx
