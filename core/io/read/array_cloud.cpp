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

int64_t items_of(const RealValues& array) {
  return std::accumulate(array.shape.begin(), array.shape.end(), int64_t{1}, std::multiplies());
}

std::vector<int64_t> sides_of(const RealValues& array) {
  std::vector<int64_t> sides(array.shape.begin(), array.shape.end());
  std::erase(sides, 1);
  return sides;
}

/// Its last axis may hold red, green and blue.
bool may_be_coloured(const RealValues& array, const FileSettings& settings) {
  const std::vector<int64_t> sides = sides_of(array);
  return sides.size() == 3 && (sides[2] == 3 || sides[2] == 4) && sides[0] >= sides[2] && settings.depths.size() < 2;
}

/// Says what an array of a file was taken for.
Cloud cloud_of_plane(const RealValues& array, const SceneFile& file) {
  const bool told = file.settings.table == TableLayout::kPicture;
  if (!told && sides_of(array).size() == 2 && file.settings.values == PictureValues::kAuto) {
    const auto [least, greatest] = range_of(array.values, items_of(array));
    require_no_phase(least, greatest);
    if (least < kNoise * greatest) {
      return {.field = field_of(array),
              .notes = {"The array has negative values, so it was read as the real amplitudes of a field."}};
    }
  }
  if (!told && may_be_coloured(array, file.settings) && array.values.type != Scalar::kUint8 &&
      file.settings.depth.empty()) {
    refuse(
        "an array of the shape ({}) may be a stack of planes or a colour picture. Give --depths for a stack, --table "
        "picture for colours, or --table rows if its last axis holds points",
        fmt::join(array.shape, ", "));
  }
  Cloud cloud = cloud_of_pixels(array, file);
  if (!told) {
    cloud.notes.push_back(
        fmt::format("The array was read as {}; --table reads points from it.",
                    cloud.planes() > 1 ? fmt::format("a stack of {} planes", cloud.planes()) : "a picture"));
  }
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

Cloud cloud_of_pixels(const RealValues& array, const SceneFile& file) {
  if (sides_of(array).size() > 2 && !may_be_coloured(array, file.settings)) {
    int planes = 0;
    FloatPicture stack = stack_of(array, planes);
    return cloud_of_floats(std::move(stack), file, planes);
  }
  FloatPicture map = map_of(array);
  if (std::exchange(map.bits, 0) != 8) return cloud_of_floats(std::move(map), file);
  return cloud_of_levels({map.width, map.height, map.channels, 8, {map.samples.begin(), map.samples.end()}}, file);
}

bool is_picture_shaped(int64_t rows, int64_t columns) {
  const auto [shorter, longer] = std::minmax(rows, columns);
  return shorter >= kSmallestPictureSide && longer / shorter < shorter;
}

Cloud cloud_of_array(const RealValues& array, const SceneFile& file) {
  const int64_t width = array.shape.back();
  const Matrix matrix{items_of(array) / width, width, array.values, array.first_runs_fastest};
  const std::vector<int64_t> sides = sides_of(array);
  if (file.settings.table == TableLayout::kPicture) return cloud_of_plane(array, file);
  const bool told = !file.settings.columns.empty() || file.settings.table != TableLayout::kAuto;
  if (!told && std::ranges::count_if(sides, [](int64_t side) { return side >= kSmallestPictureSide; }) >= 2) {
    const bool has_pixels =
        sides.size() == 2
            ? is_picture_shaped(sides[0], sides[1])
            : !file.settings.depths.empty() ||
                  !holds_coordinates(matrix, array.first_runs_fastest ? sides[0] : sides[sides.size() - 2]);
    if (has_pixels) return cloud_of_plane(array, file);
  }
  if (array.shape.size() != 2) return cloud_of_matrix(matrix, TableLayout::kRows, file);
  const TableShape shape{.rows = matrix.rows, .columns = matrix.columns, .is_array = true};
  return cloud_of_matrix(matrix, choose_layout(shape, [&] { return matrix.sample(); }, file.settings), file);
}

}  // namespace holosum
