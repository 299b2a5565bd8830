#include "core/solve/fit/patterns.hpp"

#include "core/base/random.hpp"
#include "core/solve/fit/bases.hpp"

namespace holosum::fit {
namespace {

/// A spline through random knots of unit variance has this rms slope, per spacing, along each axis.
constexpr double kSplineSlope = 0.565;
/// Knots of this many turns rms leave next to no light undeflected.
constexpr double kLeastHeight = 0.75;

constexpr double kPairedSpacing = 12;  ///< In texels.

constexpr int kSmoothest = 2, kNarrow = 3;

struct Hills {
  double spacing;  ///< In texels.
  double slope;    ///< In cycles per texel, rms.
};

// The first are smooth enough to throw caustics that span the camera's picture.
Hills hills_of(const Rig& rig, int index) {
  const double side = std::sqrt(rig.grid.texels()), open = std::min(rig.geometry.aperture[0], rig.geometry.aperture[1]);
  const bool lens = rig.geometry.fourier_lens.has_value();
  if (shows_zero_order(rig, index)) return {side / 14, std::min(14 / side, 0.1 * open)};
  const double along = std::max(0.0, index + 1.0 - kSmoothest) / (kPatterns - 1 - kSmoothest - (lens ? kNarrow : 0));
  const double spacing = std::pow(side / (lens ? 3 : 8), square(1 - along));
  const double slope = lens ? 0.13 * open : std::min(0.22 * open, 0.6 * spacing / std::abs(rig.travel(0)));
  return {spacing, std::max(slope, kLeastHeight * kSplineSlope / spacing)};
}

/// Through a narrow iris, frames are double phase in lines, whose contrast hills do not measure. So some patterns pair
/// their rows, or their columns. This gives the axis along which they alternate.
std::optional<int> paired_axis(const Rig& rig, int index) {
  constexpr double kNarrowIris = 0.75;
  constexpr int kEvery = 4;
  const int axis = index / kEvery % 2;
  if (rig.geometry.fourier_lens || index == 0 || index % kEvery != 0 || rig.geometry.aperture[axis] > kNarrowIris)
    return {};
  return axis;
}

/// The grey levels for equal steps of a turn. A response that spans more is used from `offset` of the way up its
/// surplus.
std::vector<int> levels_of_turn(const std::vector<float>& response, double offset) {
  constexpr int kSteps = 1024;
  const auto [lowest, highest] = std::ranges::minmax(response);
  std::vector<int> levels(kSteps);
  for (int step = 0; step < kSteps; ++step) {
    const auto turns =
        static_cast<float>(lowest + offset * std::max(0.0F, highest - lowest - 1) + (step + 0.5) / kSteps);
    levels[step] =
        std::ranges::min_element(response, {}, [=](float own) { return std::abs(own - turns); }) - response.begin();
  }
  return levels;
}

}  // namespace

Frame pattern(const Rig& rig, int index, ThreadPool& pool) {
  index %= kPatterns - 1;
  const std::optional<int> paired = paired_axis(rig, index);
  const Hills hills = paired ? Hills{kPairedSpacing} : hills_of(rig, index);
  const int64_t width = rig.grid.width, knots = static_cast<int64_t>(width / hills.spacing) + 4;
  const auto height = paired ? 1 : static_cast<float>(hills.slope * hills.spacing / kSplineSlope * std::sqrt(12.0));
  const std::vector<int> levels = levels_of_turn(*rig.start.response, index % 3 / 2.0);
  const auto through = [&](int64_t texel, auto value) {
    const auto first = static_cast<int64_t>(texel / hills.spacing);
    return spline_weights(static_cast<float>(texel / hills.spacing - first))
        .dot({{value(first), value(first + 1), value(first + 2), value(first + 3)}});
  };
  Frame frame{rig.frame_shape()};
  frame.bytes.resize(frame.shape.bytes());
  pool.run(rig.grid.height, [&](int64_t row) {
    std::vector<float> line(knots);
    for (int64_t x = 0; x < knots; ++x) {
      line[x] = height * through(row, [&](int64_t y) { return random_unit(index, y * knots + x); });
    }
    for (int64_t column = 0; column < width; ++column) {
      const int64_t texel = row * width + column;
      const float hill = through(column, [&](int64_t x) { return line[x]; });
      const float apart = std::clamp(hill - 0.2F, 0.0F, 0.499F) * ((paired == 0 ? column : row) % 2 == 0 ? 1 : -1);
      const float turns = paired ? 0.5F + apart : hill - (*rig.start.wavefront)[texel];
      const auto step = static_cast<size_t>((turns - std::floor(turns)) * levels.size());
      Levels{frame.bytes.data(), rig.bits > 8}.set(texel, levels[step % levels.size()]);
    }
  });
  return frame;
}

bool shows_zero_order(const Rig& rig, int index) {
  return rig.geometry.fourier_lens && index >= kPatterns - 1 - kNarrow && index < kPatterns - 1;
}

double lit_share(const Rig& rig, int index) {
  if (!rig.geometry.fourier_lens) return 1;
  return std::min(1.0, 2 * kTwoPi * square(hills_of(rig, index % (kPatterns - 1)).slope));
}

}  // namespace holosum::fit
