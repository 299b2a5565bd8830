#include "core/scene/scene.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "core/base/error.hpp"

namespace holosum {
namespace {

constexpr size_t kMostWavelengths = 64;

void require_consistent(const Cloud& cloud, const std::string& name) {
  if (cloud.positions.empty() && !(cloud.field && !cloud.field->values.empty())) {
    throw InputError(fmt::format("{}: there are no points", name));
  }
  const auto require_count = [&](const char* what, size_t count) {
    if (count != 0 && count != cloud.positions.size()) {
      throw InputError(fmt::format("{}: there are {} points but {} {}", name, cloud.size(), count, what));
    }
  };
  require_count("colours", cloud.colours.size());
  require_count("normals", cloud.normals.size());
  require_count("amplitudes", cloud.amplitudes.size());
  require_count("phases", cloud.phases.size());
  require_count("wavelengths", cloud.wavelengths.size());
  require_count("texture coordinates", cloud.uvs.size());
  require_count("splats", cloud.splats.size());
}

std::vector<double> distinct_wavelengths(const Cloud& cloud, const std::string& name) {
  std::vector<float> stored;
  for (const float wavelength : cloud.wavelengths) {
    if (std::ranges::find(stored, wavelength) != stored.end()) continue;
    if (stored.size() == kMostWavelengths) {
      throw InputError(
          fmt::format("{}: the wavelength column holds more than {} different values, and each needs a "
                      "channel of its own",
                      name, kMostWavelengths));
    }
    stored.push_back(wavelength);
  }
  std::ranges::sort(stored, std::greater{});

  // Rounding to picometres gives back the double that "638nm" stands for, which a float misses by many radians.
  std::vector<double> distinct(stored.size());
  std::ranges::transform(stored, distinct.begin(), [](double value) { return std::round(value * 1e12) / 1e12; });
  return distinct;
}

}  // namespace

Scene::Scene(Cloud cloud, std::string name) : cloud_(std::move(cloud)), name_(std::move(name)) {
  require_consistent(cloud_, name_);
  wavelengths_ = distinct_wavelengths(cloud_, name_);
}

}  // namespace holosum
