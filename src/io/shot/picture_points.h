// From points in the picture to the world. A point is two shares of the display window, from its top left.
#pragma once

#include <optional>
#include <span>

#include "io/shot/document.h"
#include "io/shot/shot_file.h"
#include "optics/frustum.h"
#include "shadows/casters.h"

namespace tyndall::io {

// Each throws InvalidParameter. The shot's camera is placed.

std::optional<HalfSpace> ground_of(const ShotFile& shot);

// The rectangle of a card or an opening under `prefix`. One with corners in the picture needs the scene's depth pass;
// `has_walls` is whether that can tell its distance.
bool is_in_picture(const Document& document, const std::string& prefix);
Card place_sheet(const Document& document, const std::string& prefix, const SheetSource& sheet, const Scene& scene,
                 bool has_walls);

// Where the depth pass has the middle of one with corners in the picture, unless it has sky there.
std::optional<double> depth_of_wall(const SheetSource& sheet, const Scene& scene);

// To the surface at a point of the picture, unless that is sky.
std::optional<double> distance_at(const Scene& scene, Pair at);

// The matrix of a light that has `in_picture`, a `corner` or a `patch`.
Matrix aim_light(const Document& document, const ShotFile& shot, std::size_t index, const Scene& scene,
                 std::span<const Card> openings);

// Relative depth, scaled and shifted so that it meets the anchors. It keeps its kind.
Image fit_to_anchors(const Image& depth, DepthKind kind, const Frustum& camera, std::span<const Anchor> anchors);

}  // namespace tyndall::io
