// What a picture's file says of its samples. A scene heeds it; a frame or a correction is raw levels, and does not.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace holosum {

/// The x and y of red, green, blue and white.
using Chromaticities = std::array<double, 8>;

inline constexpr Chromaticities kRec2020{0.708, 0.292, 0.170, 0.797, 0.131, 0.046, 0.3127, 0.3290};
inline constexpr Chromaticities kDisplayP3{0.680, 0.320, 0.265, 0.690, 0.150, 0.060, 0.3127, 0.3290};

struct PictureTags {
  /// From a sample, with white as 1, to linear light. Without one, levels are sRGB and other numbers are linear.
  std::function<double(double)> curve;
  /// The file's red, green and blue in linear sRGB, one after the other, unless they are sRGB's own.
  std::optional<std::array<float, 9>> primaries;
  bool premultiplied = false;  ///< Alpha has scaled the samples already.
  int orientation = 1;         ///< A turn that is yet to be made, as Exif numbers them.
  std::vector<std::string> notes;

  /// Whether levels may be taken for sRGB as they stand.
  [[nodiscard]] bool is_srgb() const;

  void set_primaries(const Chromaticities& chromaticities);
  /// From an ICC profile of curves and a matrix. Any other gets a note.
  void set_profile(std::string_view profile);
  /// From the code points of ITU-T H.273. Unknown ones get a note.
  void set_code_points(int colours, int transfer, bool full_range);
  /// Notes what is left out of a file that holds `count` pages or frames.
  void set_count(int64_t count, std::string_view what);
};

/// From an Exif block, after its name; 1 if it gives none.
int exif_orientation(std::string_view exif);

}  // namespace holosum
