// Counting and previewing placed points, whatever they came from.
#pragma once

#include "core/data/colour.hpp"
#include "core/device/memory.hpp"
#include "core/scene/picking.hpp"
#include "core/scene/placement.hpp"
#include "core/scene/space.hpp"

namespace holosum {

struct PlacedPoint {
  dvec3 position;  ///< In the receiving plane's own axes.
  vec3 colour;     ///< In linear light.
  PointState state;
  bool black;
};

struct Census {
  Box<double> bounds = Box<double>::empty();
  int outside = 0, hidden = 0, missing = 0, black = 0;

  HOLOSUM_HD static Census of(const PlacedPoint& point) {
    if (point.state == PointState::kOutside) return {.outside = 1};
    return {.bounds = {point.position, point.position},
            .hidden = point.state == PointState::kHidden,
            .missing = point.state == PointState::kMissing,
            .black = point.state == PointState::kLit && point.black};
  }
  HOLOSUM_HD Census operator+(const Census& other) const {
    return {bounds + other.bounds, outside + other.outside, hidden + other.hidden, missing + other.missing,
            black + other.black};
  }

  [[nodiscard]] Placement placement(int64_t points) const {
    const auto& [min, max] = bounds;
    return {.min = {min.x, min.y, min.z},
            .max = {max.x, max.y, max.z},
            .focus = bounds.centre().z,
            .points = points,
            .outside = outside,
            .hidden = hidden,
            .missing = missing,
            .black = black};
  }
};

/// Calls place(i), which returns a PlacedPoint, once for each point.
template <class Executor, class Place>
Placement take_census(const Executor& executor, int64_t count, Place place) {
  const auto count_one = [=] HOLOSUM_HD(int64_t i) { return Census::of(place(i)); };
  return executor.reduce("place points", count, Census{}, count_one, Add{}).placement(count);
}

template <class Executor, class Place>
void gather_preview(const Executor& executor, int64_t count, Place place, DeviceSpan<PreviewPoint> preview) {
  executor.for_each("gather preview", std::ssize(preview), [=] HOLOSUM_HD(int64_t i) {
    const PlacedPoint point = place(pick(i, std::ssize(preview), count));
    const vec3 at(point.position);
    const Rgba pixel =
        to_pixel(srgb_encoded(point.colour.x), srgb_encoded(point.colour.y), srgb_encoded(point.colour.z));
    preview[i] = {at.x, at.y, at.z, pixel.r, pixel.g, pixel.b, point.state};
  });
}

}  // namespace holosum
