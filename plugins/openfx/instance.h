// What a node keeps between actions.
#pragma once

#include <atomic>
#include <list>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "controls.h"
#include "io/shot/inputs.h"
#include "ofx.h"
#include "tyndall/renderer.h"

namespace tyndall::ofx {

// The memory of one render at a time. Nothing in it changes a later render's pixels.
struct Workspace {
  int card = 0;  // that its renderer's memory is on
  Renderer renderer{};
  io::ShotCache cache{};
  // By clip.
  std::map<std::string, io::Image> converted{};
  std::map<std::string, std::vector<std::byte>> staged{};
};

struct Instance {
  Effect effect;
  ImageEffect* handle;

  std::mutex mutex{};  // for the next two
  std::list<Workspace> idle{};
  std::vector<std::string> notes{};  // the last that were posted

  std::atomic<bool> shows_error = false;
  std::string dragged{};  // the key of the overlay's handle
};

Instance& instance_of(ImageEffect* effect);

void render(Instance& instance, PropertySet* arguments);

Status overlay_entry(const char* action, const void* handle, PropertySet* in, PropertySet* out) noexcept;

}  // namespace tyndall::ofx
