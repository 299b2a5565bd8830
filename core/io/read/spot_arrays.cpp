#include "core/io/read/spot_arrays.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/io/read/input.hpp"
#include "core/io/read/samples.hpp"

namespace holosum {
namespace {

constexpr int64_t kMostGenerated = 10'000'000;
// In spacings, from the axis to the array's nearest corner along x and along y. Were it whole, the mirror image and
// the higher orders that a real modulator makes would fall on the array's own lattice.
constexpr double kClearance = 2.38;

/// In spacings. On a ring, `column` counts its spots and `row` the rings.
Pair site(std::string_view kind, int64_t column, int64_t row, int64_t columns) {
  constexpr double kHalfRootThree = std::numbers::sqrt3 / 2;
  const auto i = static_cast<double>(column), j = static_cast<double>(row);
  if (kind == "square") return {i, -j};
  if (kind == "triangular") return {i + 0.5 * (row % 2), -kHalfRootThree * j};
  if (kind == "honeycomb") return {kHalfRootThree * i, -1.5 * j - 0.5 * ((column + row + 1) % 2)};
  const double step = kTwoPi / columns, radius = (columns > 1 ? 0.5 / std::sin(step / 2) : 0) + j;
  return {radius * std::cos(step * i), radius * std::sin(step * i)};
}

}  // namespace

Cloud generate_spots(const FileSettings& file) {
  const std::string kind = lower_case(file.scene.string().substr(kArrayPrefix.size()));
  if (std::ranges::count(kArrayKinds, kind) == 0) {
    refuse("{}: an array is one of {}. --spots and --spacing give its size", path_text(file.scene),
           fmt::join(kArrayKinds, ", "));
  }
  const bool ring = kind == "ring";
  const int64_t columns = file.spots.empty() ? (ring ? 24 : 10) : file.spots.front();
  const int64_t rows = file.spots.size() > 1 ? file.spots.back() : ring ? 1 : columns;
  if (columns * rows > kMostGenerated) refuse("spots: {}x{} is over the limit of {}", columns, rows, kMostGenerated);

  Cloud cloud;
  cloud.metres_per_unit = 1;
  cloud.has_z = false;
  for (int64_t i = 0; i < columns * rows; ++i) {
    const auto [x, y] = site(kind, i % columns, i / columns, columns);
    cloud.positions.push_back({x, y, 0});
  }
  const CloudSummary bounds = summarise(cloud);
  for (const int axis : {0, 1}) {
    const double middle = ring ? 0 : 0.5 * (bounds.min[axis] + bounds.max[axis]);
    const double centre =
        file.array_centre ? (*file.array_centre)[axis] : (middle - bounds.min[axis] + kClearance) * file.spacing;
    for (Cloud::Position& position : cloud.positions)
      position[axis] = centre + (position[axis] - middle) * file.spacing;
  }
  return cloud;
}

}  // namespace holosum
