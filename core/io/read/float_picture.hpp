// Pictures whose samples are numbers, as renderers, depth networks and MATLAB write them. All throw InputError.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/data/picture.hpp"
#include "core/io/read/picture_tags.hpp"

namespace holosum {

/// Row 0 is the top. A sample may be any float, NaN and infinity too.
struct FloatPicture {
  int64_t width = 0, height = 0;
  int channels = 1;         ///< 1 or 3.
  int bits = 0;             ///< 1, 8 or 16 where the samples are a Picture's levels; otherwise 0.
  Bulk<float> samples;      ///< [row][column][channel].
  Bulk<float> alpha;        ///< [row][column]; empty if the file has none.
  bool highlights = false;  ///< As a renderer's may, its brightest samples may be far past white.
  std::string name;         ///< Of the layer or variable, where the file has several.
  PictureTags tags;
  bool as_named = false;  ///< It is a layer or a variable that was asked for.
};

FloatPicture floats_of(const Picture& picture);

/// The level of white. A picture of 16 bits may hold the levels of 8.
int white_level(const Picture& picture);

/// Levels as linear light, with 1 as white and as opaque.
FloatPicture light_of(const Picture& picture, const PictureTags& tags);

/// Its light over black, in 16 bits of sRGB. A picture that is brighter than white is dimmed until no more than its
/// highlights are, and numbers that are all nearly black are brightened.
Picture picture_of(FloatPicture floats);

/// EXR, PFM, or a TIFF of floats or of signed or 32-bit numbers; nothing for any other file. `layers` is
/// FileSettings::variable.
std::optional<FloatPicture> decode_float_picture(std::string_view bytes, std::string_view layers);

/// An EXR's depth channel; nothing if it has none, or is no EXR.
std::optional<FloatPicture> decode_depth_channel(std::string_view bytes, std::string_view layers);

}  // namespace holosum
