// Changes to a Cloud that keep its columns and its triangles in step.
#pragma once

#include "core/data/cloud.hpp"
#include "core/io/read/input.hpp"

namespace holosum {

/// Gives each corner of each triangle a vertex of its own, in the triangles' order.
void split_corners(Cloud& cloud);

/// Drops the points whose position is not finite, with their triangles, and counts them in a note that ends in `why`.
void drop_unplaced(Cloud& cloud, Workers& workers, std::string_view why);

/// Drops the points that a depth camera or a scanner puts at 0, 0, 0 where it has no reading.
void drop_camera_zeros(Cloud& cloud, Workers& workers);

/// Makes a reader's result what Cloud promises. Drops and counts points whose position is not finite, with their
/// triangles, and throws InputError if none is left or a source's amplitude, phase or wavelength is unusable.
void tidy(Cloud& cloud, Workers& workers);

}  // namespace holosum
