// Object-to-world matrices, from the other ways of saying where a camera or light is.
#pragma once

#include "optics/geometry.h"
#include "tyndall/scene.h"

namespace tyndall::io {

// The first letter's turn comes first, and each is about an axis of the world.
enum class RotationOrder { none, xyz, xzy, yxz, yzx, zxy, zyx };

// The order matters only to a rotation about more than one axis.
bool needs_order(const Vector& degrees);
Matrix matrix_from_rotation(const Vector& position, const Vector& degrees, RotationOrder order);

// Level, with `up` the world's. The target is not the position.
Matrix matrix_from_target(const Vector& position, const Vector& target, UpAxis up, bool mirrored);

// As a camera is in a left-handed world.
bool is_mirrored(const Matrix& matrix);

}  // namespace tyndall::io
