#include "core/solve/fit/finder.hpp"

#include "core/base/error.hpp"
#include "core/base/thread_pool.hpp"
#include "core/optics/line_transform.hpp"

namespace holosum::fit {
namespace {

constexpr int64_t kSide = 128;   // Of the square in which pictures are correlated.
constexpr double kSamples = 56;  // Across the smaller of the two.
constexpr int kAngles = 90;

/// Two pictures at once, as the real and the imaginary part.
struct Pictures {
  int64_t width = 0, height = 0;
  Pair step{1, 1};  ///< The size of a sample. Both pictures are centred on the origin.
  std::vector<Complex> values;

  [[nodiscard]] Complex at(double x, double y) const {
    x = x / step[0] + (width - 1) / 2.0;
    y = y / step[1] + (height - 1) / 2.0;
    if (!(x >= 0 && y >= 0 && x < width - 1 && y < height - 1)) return {};
    const auto column = static_cast<int64_t>(x), row = static_cast<int64_t>(y);
    const auto right = static_cast<float>(x - column), lower = static_cast<float>(y - row);
    const Complex* const corner = &values[row * width + column];
    return (corner[0] * (1 - right) + corner[1] * right) * (1 - lower) +
           (corner[width] * (1 - right) + corner[width + 1] * right) * lower;
  }
};

/// Means of value(index) over square samples of `side`, of which there are at most `most` each way.
template <class Value>
Pictures binned(int64_t width, int64_t height, const Pair& step, double side, int64_t most, Value value) {
  const auto count = [&](double length) { return std::clamp<int64_t>(static_cast<int64_t>(length / side), 2, most); };
  Pictures to{count(width * step[0]), count(height * step[1]), {side, side}};
  const auto span = [&](int64_t index, int64_t samples, int64_t length, double own) {
    const double start = length / 2.0 + (index - samples / 2.0) * side / own;
    const int64_t first = std::clamp<int64_t>(std::lround(start), 0, length - 1);
    return std::pair{first, std::clamp<int64_t>(std::lround(start + side / own), first + 1, length)};
  };
  for (int64_t row = 0; row < to.height; ++row) {
    const auto [top, bottom] = span(row, to.height, height, step[1]);
    for (int64_t column = 0; column < to.width; ++column) {
      const auto [left, right] = span(column, to.width, width, step[0]);
      Complex sum{};
      for (int64_t y = top; y < bottom; ++y) {
        for (int64_t x = left; x < right; ++x) sum = sum + value(y * width + x);
      }
      to.values.push_back(sum * (1.0F / ((bottom - top) * (right - left))));
    }
  }
  return to;
}

/// Each pass adds a variance of 1/2 along both axes.
std::vector<Complex> smoothed(std::vector<Complex> values, int64_t width, int passes) {
  const int64_t height = std::ssize(values) / width;
  std::vector<Complex> turned(values.size());
  for (int64_t pass = 0, across = width, down = height; pass < 2 * passes; ++pass, std::swap(across, down)) {
    for (int64_t row = 0; row < down; ++row) {
      const Complex* const line = &values[row * across];
      for (int64_t x = 0; x < across; ++x) {
        turned[x * down + row] =
            line[x] * 0.5F + (line[std::max<int64_t>(x - 1, 0)] + line[std::min(x + 1, across - 1)]) * 0.25F;
      }
    }
    values.swap(turned);
  }
  return values;
}

/// The detail of their amplitudes, with even contrast, so that neither the beam's shape nor one bright spot decides.
Pictures detail(const Pictures& from, double side) {
  constexpr int kWide = 16;
  Pictures to = binned(from.width, from.height, from.step, side, kSide, [&](int64_t i) { return from.values[i]; });
  for (Complex& value : to.values) value = {std::sqrt(std::max(value.re, 0.0F)), std::sqrt(std::max(value.im, 0.0F))};
  std::vector<Complex> power = smoothed(to.values, to.width, kWide);
  to.values = smoothed(to.values, to.width, 1);
  Complex mean{1e-30F, 1e-30F};
  for (size_t i = 0; i < power.size(); ++i) {
    to.values[i] = to.values[i] - power[i];
    power[i] = {square(to.values[i].re), square(to.values[i].im)};
    mean = mean + power[i] * (1.0F / power.size());
  }
  power = smoothed(power, to.width, kWide);
  for (size_t i = 0; i < power.size(); ++i) {
    const Complex level = power[i] + mean * 0.25F;
    to.values[i] = {to.values[i].re / std::sqrt(level.re), to.values[i].im / std::sqrt(level.im)};
  }
  return to;
}

/// The photograph has at `matrix` (place - shift) what the prediction has at the place.
struct Pose {
  double correlation = 0, side = 0;
  std::array<double, 4> matrix{};
  Pair shift{};
};

class Correlator {
 public:
  Correlator(const Pictures& predicted, const LineTransform& transform)
      : side_(predicted.step[0]), transform_(&transform) {
    predicted_ = spectrum(predicted, {1, 0, 0, 1});
  }

  [[nodiscard]] Pose best_shift(const Pictures& photographed, const std::array<double, 4>& matrix) const {
    std::vector<Complex> products = spectrum(photographed, matrix);
    for (size_t i = 0; i < products.size(); ++i) products[i] = predicted_[i] * conjugate(products[i]);
    transform(products, false);
    const int64_t peak = std::ranges::max_element(products, {}, &Complex::re) - products.begin();
    const auto metres = [&](int64_t index) { return std::remainder(index, kSide) * side_; };
    return {products[peak].re / square(kSide), side_, matrix, {metres(peak % kSide), metres(peak / kSide)}};
  }

 private:
  /// Of pictures whose squares add up to 1.
  [[nodiscard]] std::vector<Complex> spectrum(const Pictures& pictures, const std::array<double, 4>& matrix) const {
    std::vector<Complex> values(square(kSide));
    float power = 1e-30F;
    for (int64_t i = 0; i < square(kSide); ++i) {
      const int64_t column = i % kSide - kSide / 2, row = i / kSide - kSide / 2;
      const double x = column * side_, y = row * side_;
      values[i] = pictures.at(matrix[0] * x + matrix[1] * y, matrix[2] * x + matrix[3] * y);
      power += intensity(values[i]);
    }
    for (Complex& value : values) value = value * (1 / std::sqrt(power));
    transform(values, true);
    return values;
  }
  void transform(std::vector<Complex>& values, bool forward) const {
    transform_->run({values.data(), kSide, 1, kSide, kSide, kSide}, forward);
    transform_->run({values.data(), kSide, kSide, 1, kSide, kSide}, forward);
  }

  double side_;
  const LineTransform* transform_;
  std::vector<Complex> predicted_;
};

}  // namespace

// Scales are tried outward from the likeliest, until one convinces and its neighbours have had their turn.
Sighting find_camera(const Window& window, const std::array<std::vector<float>, 2>& images,
                     const std::array<const Photograph*, 2>& photographs, const Scales& scales,
                     const std::stop_token& stop) {
  constexpr double kScaleStep = 1.06;
  const Photograph& first = *photographs[0];
  const double field = std::sqrt(window.width * window.cell[0] * window.height * window.cell[1]);
  const double pixels = std::sqrt(first.width * first.height);
  const Pictures predicted{window.width, window.height, window.cell, [&] {
                             std::vector<Complex> both(images[0].size());
                             for (size_t i = 0; i < both.size(); ++i) both[i] = {images[0][i], images[1][i]};
                             return both;
                           }()};
  const Pictures photographed =
      binned(first.width, first.height, {1, 1}, std::ceil(pixels / 512), first.width + first.height, [&](int64_t i) {
        return Complex{static_cast<float>(first.counts[i]), static_cast<float>(photographs[1]->counts[i])};
      });
  const std::unique_ptr<LineTransform> transform = make_portable_line_transform(kSide);
  ThreadPool pool;
  Pose best;
  for (int turn = 0, best_turn = 0; turn <= 2 * scales.each_way; ++turn) {
    if (best.correlation > kConvincing && turn > best_turn + 2) break;
    if (stop.stop_requested()) throw Cancelled();
    const double pixel =
        scales.pitch.value_or(field / pixels) * std::pow(kScaleStep, turn % 2 == 0 ? turn / 2 : -(turn + 1) / 2);
    const double side = std::min(field, pixels * pixel) / kSamples;
    const Correlator correlator(detail(predicted, side), *transform);
    const Pictures seen = detail(photographed, side / pixel);
    std::vector<Pose> poses(2 * kAngles);
    pool.run(2 * kAngles, [&](int64_t i) {
      const double angle = kTwoPi * i / kAngles, mirror = i < kAngles ? 1 : -1;
      const double cosine = std::cos(angle) / pixel, sine = std::sin(angle) / pixel;
      poses[i] = correlator.best_shift(seen, {mirror * cosine, -mirror * sine, sine, cosine});
    });
    if (const Pose own = std::ranges::max(poses, {}, &Pose::correlation); own.correlation > best.correlation) {
      best = own;
      best_turn = turn;
    }
  }
  Camera camera{{},
                {(first.width - 1) / 2.0F, (first.height - 1) / 2.0F},
                static_cast<float>(std::hypot(first.width, first.height) / 2)};
  // The prediction was centred on the window's middle, which need not be the axis.
  const Pair axis{(window.axis[0] - (window.width - 1) / 2.0) * window.cell[0] - best.shift[0],
                  (window.axis[1] - (window.height - 1) / 2.0) * window.cell[1] - best.shift[1]};
  for (const int row : {0, 1}) {
    const double x = best.matrix[2 * row] / camera.half_diagonal, y = best.matrix[2 * row + 1] / camera.half_diagonal;
    camera.values[3 * row] = static_cast<float>(x * axis[0] + y * axis[1]);
    camera.values[3 * row + 1] = static_cast<float>(x * window.unit());
    camera.values[3 * row + 2] = static_cast<float>(y * window.unit());
  }
  return {camera, best.correlation, best.side / std::sqrt(window.cell[0] * window.cell[1]),
          1 / std::hypot(best.matrix[2], best.matrix[3])};
}

}  // namespace holosum::fit
