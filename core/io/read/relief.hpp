// A depth map as the z of a picture's pixels.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/io/read/float_picture.hpp"
#include "core/settings/settings.hpp"

namespace holosum {

class Relief {
 public:
  /// For a picture of `width` by `height`. Throws InputError for a map that is in colour.
  Relief(FloatPicture map, const FileSettings& settings, int64_t width, int64_t height);

  /// Nothing where the map has no reading.
  [[nodiscard]] std::optional<double> z(int64_t column, int64_t row) const;
  /// From the least z that the map's range stands for to the greatest, about 0.
  [[nodiscard]] double extent() const { return extent_; }
  [[nodiscard]] Pair levels() const { return {low_, high_}; }
  [[nodiscard]] const char* kind() const {
    return kind_ == DepthKind::kHeight ? "height" : kind_ == DepthKind::kDistance ? "distance" : "disparity";
  }
  [[nodiscard]] std::vector<std::string> notes() const;

 private:
  void judge_levels();
  void judge_floats();
  void find_range();
  void leave_out_outliers(std::vector<float> readings);
  [[nodiscard]] double height(double value) const;
  [[nodiscard]] bool is_reading(float value) const {
    return value > floor_ && value < ceiling_ && (value != 0 || zero_is_reading_);
  }

  FloatPicture map_;
  int64_t width_, height_;
  double extent_;
  DepthKind kind_;
  bool guessed_;
  bool measured_ = false;  ///< By a camera or a renderer, in a unit, where a picture's levels are fitted to a range.
  bool zero_is_reading_ = true;
  float floor_, ceiling_;  ///< Readings lie between these.
  double low_ = 0, high_ = 0, middle_ = 0, scale_ = 0;
  int64_t outliers_ = 0;
};

}  // namespace holosum
