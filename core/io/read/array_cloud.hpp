// An array of real numbers as a scene, whichever format holds it: points, a picture, or a field.
#pragma once

#include "core/io/read/arrays.hpp"
#include "core/io/read/formats.hpp"

namespace holosum {

inline constexpr int64_t kSmallestPictureSide = 16;

Cloud cloud_of_array(const RealValues& array, const SceneFile& file);

}  // namespace holosum
