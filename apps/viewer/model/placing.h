// Putting lights somewhere, in whichever way the shot places them, and adding things to a shot.
#pragma once

#include <string>

#include "io/edit/shot_text.h"
#include "model/stage.h"

namespace tyndall::viewer {

// To the digits that are worth writing, of a point in the world and of one in the picture.
Vector tidy(const Stage& stage, Double3 point);
Pair tidy(Pair at);
double tidy(double number, int digits);

// `item` is one such as "light[1]" throughout, and `stage` is the shot before the change.

// It stands at `from` and shines at `to`, and keeps its roll if the shot can say it. One that a header, a model or a
// .chan file places gets a matrix, and what else that gave it.
void place_light(io::ShotText& text, const Stage& stage, const std::string& item, Double3 from, Double3 to);

// Whether the shot has meshes, cards, openings or mattes.
bool has_casters(const Stage& stage);
// Drops its shadow file, for shadows from the casters and, if wanted, from the camera's depth.
void drop_fixed_map(io::ShotText& text, const Stage& stage, const std::string& item, bool estimate);

// Each returns the new item, which is in view and about as bright as the shot's other lights.
std::string add_light(io::ShotText& text, const Stage& stage, LightType type);
std::string add_opening(io::ShotText& text, const Stage& stage);
std::string add_volume(io::ShotText& text, const Stage& stage);
std::string duplicate(io::ShotText& text, const std::string& item);

void rename(io::ShotText& text, const std::string& item, const std::string& name);

}  // namespace tyndall::viewer
