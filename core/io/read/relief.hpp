// A depth map as the z of a picture's pixels.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/data/depth_scale.hpp"
#include "core/io/read/float_picture.hpp"
#include "core/settings/settings.hpp"

namespace holosum {

DepthKind depth_kind_of(DepthScale::Sense sense);

class Relief {
 public:
  /// For a picture of `width` by `height`. Throws InputError for a map that is in colour.
  Relief(FloatPicture map, const FileSettings& settings, int64_t width, int64_t height);

  /// Nothing where the map has no reading.
  [[nodiscard]] std::optional<double> z(int64_t column, int64_t row) const;
  [[nodiscard]] const DepthScale& scale() const { return scale_; }
  [[nodiscard]] const char* kind() const {
    return kind_ == DepthKind::kHeight ? "height" : kind_ == DepthKind::kDistance ? "distance" : "disparity";
  }
  [[nodiscard]] std::vector<std::string> notes() const;

 private:
  void judge_levels();
  void judge_floats();
  void find_range();
  void leave_out_outliers(std::vector<float> readings);

  FloatPicture map_;
  int64_t width_, height_;
  DepthKind kind_;
  bool guessed_;
  bool measured_ = false;  ///< By a camera or a renderer, in a unit, where a picture's levels are fitted to a range.
  DepthScale scale_;
  int64_t outliers_ = 0;
};

}  // namespace holosum
