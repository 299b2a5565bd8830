#include "core/scene/focus.hpp"

#include <algorithm>
#include <numeric>

namespace holosum {

std::optional<float> median_depth(std::vector<Seen> points) {
  std::erase_if(points, [](const Seen& point) { return point.light == 0; });
  if (points.empty()) return std::nullopt;
  const auto light_of = [](std::span<const Seen> some) {
    return std::accumulate(some.begin(), some.end(), 0.0, [](double sum, const Seen& one) { return sum + one.light; });
  };
  // Halving the points takes a fraction of the time of sorting them.
  std::span<Seen> rest(points);
  for (double wanted = light_of(rest) / 2; rest.size() > 1;) {
    const auto half = std::ssize(rest) / 2;
    std::ranges::nth_element(rest, rest.begin() + half, std::greater{}, &Seen::z);
    if (const double before = light_of(rest.first(half)); before >= wanted) {
      rest = rest.first(half);
    } else {
      rest = rest.subspan(half);
      wanted -= before;
    }
  }
  return rest.front().z;
}

}  // namespace holosum
