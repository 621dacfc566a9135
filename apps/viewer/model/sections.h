// The parameter tables, sorted into the sections of the panels.
#pragma once

#include <string>
#include <vector>

#include "model/open_shot.h"
#include "model/stage.h"

namespace tyndall::viewer {

struct Control {
  std::string key;  // in full, such as "light[1].cookie.strength"
  std::string label;
  std::string section;
  const io::Key* schema = nullptr;
};

struct Section {
  std::string title;
  std::vector<Control> controls{};
};

// The item's, the air's and the render's, or those of the plate, the camera and the output.
enum class Page { item, scene, setup };

// Keys that could do nothing, such as a sun's `fov`, are left out unless they are typed. `stage` may be null.
std::vector<Section> sections_of(Page page, const std::string& item, const OpenShot& shot, const Stage* stage);

// What a key's control shows at a frame: what is typed, at once, or else what the last load made of it.
Value shown_value(const std::string& key, const OpenShot& shot, const Stage* stage, int frame);

// Whether a change to it moves shadows, so that their maps are made again. Returns Request::moving.
std::string moved_by(const Control& control);

}  // namespace tyndall::viewer
