// From the values that a picture's file holds to its light, as its tags and the settings have it.
#pragma once

#include "core/io/read/float_picture.hpp"
#include "core/settings/settings.hpp"

namespace holosum {

/// These two give levels of sRGB.
Picture light_in(Picture levels, PictureTags tags, const FileSettings& settings);
Picture light_in(FloatPicture floats, PictureTags tags, const FileSettings& settings);

}  // namespace holosum
