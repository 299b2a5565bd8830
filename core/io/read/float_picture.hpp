// Pictures whose samples are numbers, as renderers, depth networks and MATLAB write them. All throw InputError.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/data/picture.hpp"

namespace holosum {

/// Row 0 is the top. A sample may be any float, NaN and infinity too.
struct FloatPicture {
  int64_t width = 0, height = 0;
  int channels = 1;     ///< 1 or 3.
  int bits = 0;         ///< 1, 8 or 16 where the samples are a Picture's levels; otherwise 0.
  Bulk<float> samples;  ///< [row][column][channel].
  Bulk<float> alpha;    ///< [row][column]; empty if the file has none.
  bool linear = false;  ///< As colours, they are linear light, and not sRGB.
  std::string name;     ///< Of the layer or variable, where the file has several.
};

FloatPicture floats_of(const Picture& picture);

/// In 16 bits of sRGB. A picture that is brighter than white is dimmed until only its highlights are.
Picture picture_of(const FloatPicture& floats);

/// EXR, PFM, or a TIFF of floats or of signed or 32-bit numbers; nothing for any other file. `layers` is
/// FileSettings::variable.
std::optional<FloatPicture> decode_float_picture(std::string_view bytes, std::string_view layers);

/// An EXR's depth channel; nothing if it has none, or is no EXR.
std::optional<FloatPicture> decode_depth_channel(std::string_view bytes, std::string_view layers);

}  // namespace holosum
