#include "core/io/read/drawing.hpp"

#include <algorithm>
#include <cmath>

#include "core/data/colour.hpp"
#include "core/io/read/float_picture.hpp"

namespace holosum {
namespace {

/// Of the brightest level. It is 0.3% of the light.
constexpr int kGroundShare = 25;

/// Columns and rows.
struct Bounds {
  std::array<int64_t, 2> least{kMostPixels, kMostPixels}, most{-1, -1};

  void add(int64_t column, int64_t row) {
    least = {std::min(least[0], column), std::min(least[1], row)};
    most = {std::max(most[0], column), std::max(most[1], row)};
  }
  [[nodiscard]] int64_t side() const { return 1 + std::max(most[0] - least[0], most[1] - least[1]); }
};

/// It clears the levels of each dot that it finds, and gives up at a part that is too large for one.
void find_dots(const Picture& picture, Bulk<uint16_t>& levels, int ground, Drawing& drawing) {
  const int64_t width = picture.width, height = picture.height, widest = 8 + std::max(width, height) / 8;
  const auto white = static_cast<float>(white_level(picture));
  std::vector<int64_t> waiting;
  const auto take = [&](int64_t column, int64_t row) {
    if (column < 0 || row < 0 || column >= width || row >= height || levels[row * width + column] <= ground) return;
    levels[waiting.emplace_back(row * width + column)] = 0;
  };
  for (int64_t first = 0; first < width * height; ++first) {
    if (levels[first] <= ground) continue;
    Drawing::Dot dot{};
    Bounds bounds;
    double total = 0;
    for (take(first % width, first / width); !waiting.empty() && bounds.side() <= widest;) {
      const int64_t column = waiting.back() % width, row = waiting.back() / width;
      waiting.pop_back();
      bounds.add(column, row);
      for (int channel = 0; channel < 3; ++channel) {
        const float light = srgb_decoded(static_cast<float>(picture.at(column, row, channel)) / white);
        dot.light[channel] += light;
        dot.place = {dot.place[0] + light * (column - 0.5 * (width - 1)),
                     dot.place[1] + light * (0.5 * (height - 1) - row)};
        total += light;
      }
      for (int beside = 0; beside < 9; ++beside) take(column + beside % 3 - 1, row + beside / 3 - 1);
    }
    if (bounds.side() > widest) return drawing.dots.clear();
    drawing.dots.push_back({{dot.place[0] / total, dot.place[1] / total}, dot.light});
    drawing.widest_dot = std::max(drawing.widest_dot, bounds.side());
  }
}

}  // namespace

// A level of sRGB is nearly an amplitude.
Drawing drawing_of(const Picture& picture, int planes, Workers& workers) {
  const int64_t width = picture.width, height = picture.height / planes;
  Bulk<uint16_t> levels(width * picture.height);
  workers.run(picture.height, [&](int64_t row) {
    for (int64_t column = 0, i = row * width; column < width; ++column, ++i) {
      const bool is_clear = !picture.alpha.empty() && picture.alpha[i] == 0;
      levels[i] =
          is_clear ? 0 : std::max({picture.at(column, row, 0), picture.at(column, row, 1), picture.at(column, row, 2)});
    }
  });
  const int ground = std::ranges::max(levels) / kGroundShare;

  struct Row {
    double edges = 0, area = 0;
    Bounds lit;
  };
  std::vector<Row> rows(picture.height);
  workers.run(picture.height, [&](int64_t row) {
    Row sums;
    for (int64_t column = 0, i = row * width; column < width; ++column, ++i) {
      const float own = levels[i], right = column + 1 < width ? levels[i + 1] : own;
      const float below = (row + 1) % height != 0 ? levels[i + width] : own;
      sums.edges += std::sqrt(square(right - own) + square(below - own));
      sums.area += square(own);
      if (levels[i] > ground) sums.lit.add(column, row % height);
    }
    rows[row] = sums;
  });
  Row all;
  for (const Row& row : rows) {
    all.edges += row.edges;
    all.area += row.area;
    if (row.lit.most[0] < 0) continue;
    for (const auto& [column, line] : {row.lit.least, row.lit.most}) all.lit.add(column, line);
  }
  if (all.area == 0) return {};
  Drawing drawing{all.edges / std::sqrt(all.area),
                  {all.lit.least[0] - 0.5 * width, 0.5 * height - all.lit.most[1] - 1},
                  {all.lit.most[0] + 1 - 0.5 * width, 0.5 * height - all.lit.least[1]}};
  if (planes == 1) find_dots(picture, levels, ground, drawing);
  return drawing;
}

}  // namespace holosum
