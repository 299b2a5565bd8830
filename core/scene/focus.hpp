// The depth to focus on: half of the light that the middle view sees of a model comes from before it.
#pragma once

#include <optional>
#include <vector>

#include "core/data/seen.hpp"
#include "core/scene/placed_model.hpp"

namespace holosum {

/// The z of one of the points, or none if all are dark.
std::optional<float> median_depth(std::vector<Seen> points);

/// From an even pick of the points, whose lights are known. With none in sight, it is the model's centre.
template <class Executor>
double find_focus(const Executor& executor, const PlacedModel& model, Buffer<Seen>& storage) {
  constexpr int64_t kMostPicks = 8192;
  const int64_t count = std::ssize(model.points.positions), picks = std::min(count, kMostPicks);
  storage.resize(picks);
  Seen* const picked = storage.data();
  const vec2 origin(model.pose.origin);
  executor.for_each("pick depths", picks, [=] HOLOSUM_HD(int64_t number) {
    const int64_t i = pick(number, picks, count);
    const vec3 offset = model.pose.linear * model.points.positions[i];
    const vec2 aside = glm::abs(origin + vec2(offset));
    const bool in_sight = aside.x <= model.aperture.half_size.x && aside.y <= model.aperture.half_size.y;
    picked[number] = {offset.z, in_sight ? model.light(i) : 0};
  });
  const std::optional<float> z = median_depth(storage.to_host());
  // Steps of 10 nm leave out the floats' rounding.
  return z ? std::round((model.pose.origin.z + *z) * 1e8) / 1e8 : model.pose.centre_depth;
}

}  // namespace holosum
