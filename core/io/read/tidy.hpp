// Changes to a Cloud that keep its columns and its triangles in step.
#pragma once

#include <limits>

#include "core/data/cloud.hpp"
#include "core/io/read/input.hpp"

namespace holosum {

/// Gives each corner of each triangle a vertex of its own, in the triangles' order.
void split_corners(Cloud& cloud);

/// As a coordinate, it marks a point for drop_unplaced().
inline constexpr double kNowhere = std::numeric_limits<double>::quiet_NaN();

/// Drops the points whose position is not finite, with their triangles, and counts them in a note that ends in `why`.
void drop_unplaced(Cloud& cloud, Workers& workers, std::string_view why);

/// Drops the points that a depth camera or a scanner puts at 0, 0, 0 where it has no reading.
void drop_camera_zeros(Cloud& cloud, Workers& workers);

/// Drops the splats that change no pixel of 8 bits, as their own renderers do, so that a model is not fitted by them.
void drop_invisible_splats(Cloud& cloud, Workers& workers);

/// Makes a reader's result what Cloud promises. Drops and counts points whose position is not finite, with their
/// triangles, and throws InputError if none is left or a source's amplitude, phase or wavelength is unusable. A
/// reader leaves its splats' colours unclamped.
void tidy(Cloud& cloud, Workers& workers);

}  // namespace holosum
