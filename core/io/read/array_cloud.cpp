#include "core/io/read/array_cloud.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "core/io/read/matrix.hpp"
#include "core/io/read/table_layout.hpp"

namespace holosum {
namespace {

/// Taking a camera's background away leaves values under 0, down to this share of the greatest.
constexpr double kNoise = -0.05;

/// Of those that are finite, and 0.
std::pair<double, double> range_of(const Strided& values, int64_t count) {
  double least = 0, greatest = 0;
  std::array<double, kBlockRows> block;
  for (int64_t first = 0; first < count; first += kBlockRows) {
    const std::span<double> run = std::span(block).first(std::min(kBlockRows, count - first));
    values.gather(first, run);
    for (const double value : run) {
      if (std::isfinite(value)) std::tie(least, greatest) = std::minmax({least, greatest, value});
    }
  }
  return {least, greatest};
}

Cloud cloud_of_plane(const RealValues& array, int64_t items, const SceneFile& file) {
  const auto [least, greatest] = range_of(array.values, items);
  require_no_phase(least, greatest);
  if (least < kNoise * greatest) {
    return {.field = field_of(array),
            .notes = {"The array has negative values, so it was read as the real amplitudes of a field."}};
  }
  FloatPicture picture = map_of(array);
  picture.bits = 0;
  Cloud cloud = cloud_of_floats(std::move(picture), file);
  cloud.notes.emplace_back("The array was read as a picture of linear intensity; --table reads points from it.");
  return cloud;
}

/// Whether a value keeps rising, or keeps falling, from one pixel to the one `step` further on.
bool runs_one_way(const Strided& values, int64_t count, int64_t step) {
  int64_t rises = 0, falls = 0, pairs = 0;
  for (int64_t i = 0; i + step < count; i += 1 + count / 4093) {
    const double before = values[i], after = values[i + step];
    rises += after > before ? 1 : 0;
    falls += after < before ? 1 : 0;
    pairs += std::isfinite(before - after) && (before != 0 || after != 0) ? 1 : 0;
  }
  return pairs > 0 && 5 * std::max(rises, falls) >= 4 * pairs;
}

/// The points that a depth camera or a mesh grid gives to each pixel have coordinates of either sign, or an x and a y
/// that run across the picture. The planes of a stack, and the colours of a picture, have neither.
bool holds_coordinates(const Matrix& pixels, int64_t row_length) {
  constexpr int64_t kWidestPoint = 10;
  if (pixels.columns < 2 || pixels.columns > kWidestPoint) return false;
  const auto [least, greatest] = range_of(pixels.values, pixels.rows * pixels.columns);
  const auto runs = [&](int64_t axis, int64_t step) { return runs_one_way(pixels.column(axis), pixels.rows, step); };
  return least < kNoise * greatest || (runs(0, 1) && runs(1, row_length)) || (runs(1, 1) && runs(0, row_length));
}

}  // namespace

Cloud cloud_of_array(const RealValues& array, const SceneFile& file) {
  const int64_t items = std::accumulate(array.shape.begin(), array.shape.end(), int64_t{1}, std::multiplies());
  const int64_t width = array.shape.back();
  const Matrix matrix{items / width, width, array.values, array.first_runs_fastest};
  std::vector<int64_t> sides(array.shape.begin(), array.shape.end());
  std::erase(sides, 1);
  const bool told = !file.settings.columns.empty() || file.settings.table != TableLayout::kAuto;
  if (!told && std::ranges::count_if(sides, [](int64_t side) { return side >= kSmallestPictureSide; }) >= 2) {
    const auto [shorter, longer] = std::ranges::minmax(sides);
    if (sides.size() == 2 && longer / shorter < shorter) return cloud_of_plane(array, items, file);
    if (sides.size() > 2 && !holds_coordinates(matrix, array.first_runs_fastest ? sides[0] : sides[sides.size() - 2])) {
      refuse(
          "an array of the shape ({}) is a stack of planes or a colour picture, and a scene is one plane. Save each "
          "plane by "
          "itself, or the picture as a PNG; or give --table rows if its last axis holds points",
          fmt::join(array.shape, ", "));
    }
  }
  if (array.shape.size() != 2) return cloud_of_matrix(matrix, TableLayout::kRows, file);
  const TableShape shape{.rows = matrix.rows, .columns = matrix.columns, .is_array = true};
  return cloud_of_matrix(matrix, choose_layout(shape, [&] { return matrix.sample(); }, file.settings), file);
}

}  // namespace holosum
