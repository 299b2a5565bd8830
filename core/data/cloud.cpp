#include "core/data/cloud.hpp"

#include <algorithm>

namespace holosum {

CloudSummary summarise(const Cloud& cloud) {
  if (cloud.field) return {.points = cloud.field->width * cloud.field->height};
  if (cloud.positions.empty()) return {};

  CloudSummary summary{.points = cloud.stored_points.value_or(cloud.size()),
                       .min = cloud.positions.front(),
                       .max = cloud.positions.front(),
                       .has_colour = !cloud.colours.empty()};
  for (const Cloud::Position& position : cloud.positions) {
    for (int axis = 0; axis < 3; ++axis) {
      summary.min[axis] = std::min(summary.min[axis], position[axis]);
      summary.max[axis] = std::max(summary.max[axis], position[axis]);
    }
  }
  for (const Cloud::Colour& colour : cloud.colours) {
    for (int channel = 0; channel < 3; ++channel) summary.mean_rgb[channel] += colour[channel];
  }
  for (double& mean : summary.mean_rgb) mean *= 255 / static_cast<double>(cloud.size());
  return summary;
}

}  // namespace holosum
