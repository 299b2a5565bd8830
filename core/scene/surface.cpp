#include "core/scene/surface.hpp"

#include <algorithm>

#include "core/settings/figures.hpp"

namespace holosum {
namespace {

constexpr double kFewestSamples = 1 << 12, kMostSamples = 1 << 22;

std::array<dvec3, 3> corners(const Cloud& cloud, int64_t triangle) {
  const auto [a, b, c] = cloud.triangles[triangle];
  return {to_vector(cloud.positions[a]), to_vector(cloud.positions[b]), to_vector(cloud.positions[c])};
}

std::vector<Coating> coatings_of(const Cloud& cloud, std::span<const int64_t> texture_starts) {
  std::vector<Coating> coatings;
  for (const Cloud::Material& material : cloud.materials) {
    Coating& coating = coatings.emplace_back(Coating{.colour = linear_light(to_vector(material.colour))});
    if (material.texture < 0 || cloud.uvs.empty()) continue;
    const Picture& texture = cloud.textures[material.texture];
    coating.first_sample = texture_starts[material.texture];
    coating.width = static_cast<int>(texture.width);
    coating.height = static_cast<int>(texture.height);
    coating.channels = texture.channels;
    coating.white = static_cast<float>(texture.white());
  }
  return coatings;
}

}  // namespace

Surface measure_surface(const Cloud& cloud) {
  Surface surface;
  for (const Picture& texture : cloud.textures) {
    surface.texture_starts.push_back(surface.texture_starts.back() + std::ssize(texture.samples));
  }
  surface.coatings = coatings_of(cloud, surface.texture_starts);

  double total = 0;
  surface.areas.resize(cloud.triangles.size());
  for (int64_t t = 0; t < std::ssize(cloud.triangles); ++t) {
    const auto [a, b, c] = corners(cloud, t);
    total += 0.5 * glm::length(glm::cross(b - a, c - a));
    surface.areas[t] = total;
  }
  if (!(total > 0 && std::isfinite(total))) return {};

  // Picked by area, a floor of two triangles is no outlier, and a speck of a thousand is one.
  std::vector<Cloud::Position> picks(kLocalSpacePicks);
  for (int64_t i = 0; i < kLocalSpacePicks; ++i) {
    const SurfacePoint point = surface_point({surface.areas.data(), surface.areas.size()}, i, kLocalSpacePicks, 0);
    const auto [a, b, c] = corners(cloud, point.triangle);
    const dvec3 weights(point.weights(a, b, c));
    const dvec3 at = a + weights.y * (b - a) + weights.z * (c - a);
    picks[i] = {at.x, at.y, at.z};
  }
  surface.space = local_space_of(cloud, picks);
  surface.local_area = total / square(surface.space.unit);
  return surface;
}

int64_t suitable_samples(double area, double distance, std::span<const Sum> channels) {
  double spots = 0;
  for (const Sum& channel : channels) {
    const Pair spot = derive_figures(channel, distance).resolution;
    spots = std::max(spots, area / (spot[0] * spot[1]));
  }
  const double octaves = std::log2(std::clamp(spots / 2, kFewestSamples, kMostSamples));
  return std::llround(std::exp2(std::round(2 * octaves) / 2));
}

}  // namespace holosum
