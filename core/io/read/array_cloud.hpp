// An array of real numbers as a scene, whichever format holds it: points, a picture, a stack, or a field.
#pragma once

#include "core/io/read/arrays.hpp"
#include "core/io/read/formats.hpp"

namespace holosum {

inline constexpr int64_t kSmallestPictureSide = 16;

/// Neither side is short enough to be a point's values.
bool is_picture_shaped(int64_t rows, int64_t columns);

Cloud cloud_of_array(const RealValues& array, const SceneFile& file);

/// A picture of rows and columns, with colours as a last axis of 3 or 4 unless there are depths for them; or else a
/// stack. A picture of bytes has levels of sRGB.
Cloud cloud_of_pixels(const RealValues& array, const SceneFile& file);

}  // namespace holosum
