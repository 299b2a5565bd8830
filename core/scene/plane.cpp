#include "core/scene/plane.hpp"

#include <fmt/format.h>

#include "core/base/error.hpp"
#include "core/settings/quantity.hpp"

namespace holosum {
namespace {

/// How far a typed corner may lie from the rectangle's, as a share of the shorter side.
constexpr double kCornerSlack = 2e-3;

dmat3 turn_about(int axis, double angle) {
  const auto snap = [](double value) { return std::abs(value) < 1e-15 ? 0.0 : value; };
  const int from = (axis + 1) % 3, to = (axis + 2) % 3;
  dmat3 turn(1);
  turn[from][from] = turn[to][to] = snap(std::cos(angle));
  turn[from][to] = snap(std::sin(angle));
  turn[to][from] = -turn[from][to];
  return turn;
}

ReceivingPlane through_corners(const std::array<Triple, 4>& corners, Grid grid) {
  const dvec3 top_left = to_vector(corners[0]), top_right = to_vector(corners[1]);
  const dvec3 bottom_right = to_vector(corners[2]), bottom_left = to_vector(corners[3]);
  const dvec3 centre = 0.25 * (top_left + top_right + bottom_right + bottom_left);
  const dvec3 across = 0.5 * (top_right - top_left + bottom_right - bottom_left);
  const dvec3 upward = 0.5 * (top_left - bottom_left + top_right - bottom_right);
  if (!(glm::length(glm::cross(across, upward)) > 0)) {
    throw InputError("corners: they enclose no area. List them clockwise from the top left.");
  }

  const dvec3 right = glm::normalize(across), normal = glm::normalize(glm::cross(across, upward));
  const dvec3 up = glm::cross(normal, right);
  const double width = glm::length(across), height = glm::dot(upward, up);
  const double miss = std::max(glm::distance(top_left, centre + 0.5 * (height * up - width * right)),
                               glm::distance(top_right, centre + 0.5 * (height * up + width * right)));
  if (miss > kCornerSlack * std::min(width, height)) {
    throw InputError(fmt::format("corners: they miss a rectangle by {}. List them clockwise from the top left.",
                                 describe_quantity(miss, Quantity::kLength)));
  }
  grid.pitch_x = width / grid.width;
  grid.pitch_y = height / grid.height;
  return {grid, centre, glm::transpose(dmat3(right, up, normal))};
}

}  // namespace

dmat3 rotation(const Triple& angles) {
  return turn_about(2, angles[2]) * turn_about(1, angles[1]) * turn_about(0, angles[0]);
}

ReceivingPlane receiving_plane(const HologramSettings& hologram) {
  const Grid grid{hologram.size[0], hologram.size[1], hologram.pitch[0], hologram.pitch[1]};
  const PlaneSettings& plane = hologram.plane;
  if (plane.corners) return through_corners(*plane.corners, grid);
  return {grid, to_vector(plane.position), glm::transpose(rotation(plane.tilt))};
}

}  // namespace holosum
