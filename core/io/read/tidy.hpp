// Changes to a Cloud that keep its columns and its triangles in step.
#pragma once

#include "core/data/cloud.hpp"
#include "core/io/read/input.hpp"

namespace holosum {

/// Gives each corner of each triangle a vertex of its own, in the triangles' order.
void split_corners(Cloud& cloud);

/// Makes a reader's result what Cloud promises. Drops and counts points whose position is not finite, with their
/// triangles, and throws InputError if none is left or a source's amplitude, phase or wavelength is unusable.
void tidy(Cloud& cloud, Workers& workers);

}  // namespace holosum
