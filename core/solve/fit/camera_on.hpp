// Compares light with a photograph, on either executor. The photograph is read at the window's places, and not the
// light at the camera's pixels, so that no adjoint has to scatter.
#pragma once

#include <cstring>
#include <functional>

#include "core/solve/fit/model.hpp"

namespace holosum::fit {

/// Light with two samples to each cell of the window. They wrap round, as the entries of a transform do.
struct FineLight {
  const Complex* values;
  int64_t width, height, first_column = 0, first_row = 0;

  [[nodiscard]] HOLOSUM_HD Complex at(int64_t column, int64_t row) const {
    column += first_column;
    row += first_row;
    return values[(row < height ? row : row - height) * width + (column < width ? column : column - width)];
  }
};

/// Along one axis: what a camera's pixel and the spline that reads it do to the fine light's intensity.
struct PixelBlur {
  static constexpr int kMostReach = 12;
  int reach = 0;
  Sums<2> taps[kMostReach + 1];  ///< From the middle outward: the weight, and its derivative by the camera's blur.

  /// For pixels of `pitch` cells.
  static PixelBlur of(double pitch, double variance) {
    constexpr int kSamples = 32;
    const double deviation = 2 * pitch * std::sqrt(5.0 / 12 + std::max(variance, 0.0));  // In fine samples.
    PixelBlur blur{static_cast<int>(std::fmin(kMostReach, 2 + 2 * deviation))};
    for (int i = 0; i < kSamples; ++i) {
      const double f = (i + 0.5) / kSamples, x = kPi * f * pitch;
      const double gain = std::pow(std::sin(x) / x, 5) * std::exp(-2 * variance * x * x) / kSamples;
      for (int tap = 0; tap <= blur.reach; ++tap) {
        const auto weight = static_cast<float>(gain * std::cos(kPi * f * tap));
        blur.taps[tap] = blur.taps[tap] + Sums<2>{{1, static_cast<float>(-2 * x * x)}} * weight;
      }
    }
    return blur;
  }

  /// The adjoint of the blur at every second sample, over value(cell) of `cells`.
  template <class Value>
  [[nodiscard]] HOLOSUM_HD float gather(int64_t sample, int64_t cells, Value value) const {
    float sum = 0;
    const int64_t last = std::min(cells - 1, (sample + reach) >> 1);
    for (int64_t cell = std::max<int64_t>(0, (sample - reach + 1) >> 1); cell <= last; ++cell) {
      sum += taps[std::abs(static_cast<int>(sample - 2 * cell))][0] * value(cell);
    }
    return sum;
  }
};

/// The misfit's derivative by the fine light's intensity.
struct FinePull {
  PixelBlur across;
  const float* down;  ///< With the blur down the columns undone.
  int64_t cells;

  [[nodiscard]] HOLOSUM_HD float at(int64_t column, int64_t row) const {
    return across.gather(column, cells, [&](int64_t cell) { return down[row * cells + cell]; });
  }
};

/// Both pictures at one place, times the weight of that place.
struct alignas(16) Seen {
  float model = 0, photograph = 0, weight = 0, model_by_blur = 0;
};

/// Amplitudes are compared, each over a floor that keeps the noise of the dark from counting.
struct Amplitudes {
  float black, gain, floor, scale = 1;

  [[nodiscard]] HOLOSUM_HD float model(const Seen& at) const {
    return sqrtf(fmaxf(gain * at.model / at.weight, 0) + floor);
  }
  [[nodiscard]] HOLOSUM_HD float photograph(const Seen& at) const {
    return sqrtf(fmaxf(at.photograph / at.weight - black + floor, floor / 4));
  }
};

template <class Executor>
class CameraOn {
 public:
  explicit CameraOn(const Executor& executor) : executor_(executor) {}

  void set(const Window& window, std::span<const Capture> captures) {
    window_ = window;
    const Photograph& first = captures.front().photograph;
    size_ = {first.width, first.height, first.full_scale};
    photographs_.clear();
    for (const Capture& capture : captures) {
      photographs_.emplace_back(executor_.memory()).assign(capture.photograph.counts);
    }
  }

  /// The intensity at each place of the window, and its derivative by the camera's blur.
  const Buffer<Sums<2>>& collect(const FineLight& light, const Camera& camera) {
    for (const int axis : {0, 1}) {
      blur_[axis] = PixelBlur::of(1 / camera.pixels_per_cell(window_, axis), camera.values[Camera::kBlur]);
    }
    const PixelBlur across = blur_[0], down = blur_[1];
    const int64_t width = window_.width, height = window_.height;
    rows_.resize(2 * width * height);
    collected_.resize(width * height);
    Sums<2>*const rows = rows_.data(), *const collected = collected_.data();
    executor_.for_each("collect rows", width, 2 * height, [=] HOLOSUM_HD(int64_t column, int64_t row) {
      Sums<2> sum = across.taps[0] * intensity(light.at(2 * column, row));
      for (int tap = 1; tap <= across.reach; ++tap) {
        sum = sum + across.taps[tap] * (intensity(light.at(std::max<int64_t>(2 * column - tap, 0), row)) +
                                        intensity(light.at(std::min(2 * column + tap, 2 * width - 1), row)));
      }
      rows[row * width + column] = sum;
    });
    executor_.for_each("collect columns", width, height, [=] HOLOSUM_HD(int64_t column, int64_t row) {
      Sums<2> sum;
      for (int tap = -down.reach; tap <= down.reach; ++tap) {
        const Sums<2> own = rows[std::clamp<int64_t>(2 * row + tap, 0, 2 * height - 1) * width + column];
        sum = sum + down.taps[std::abs(tap)] * own[0];
        sum[1] += down.taps[std::abs(tap)][0] * own[1];
      }
      collected[row * width + column] = sum;
    });
    return collected_;
  }

  /// With the light last collected.
  Comparison compare(const Camera& camera, int capture, int halvings, Part part) {
    read(camera, capture, part);
    for (halvings_ = 0; halvings_ < halvings; ++halvings_) halve(halvings_);
    const Seen* const seen = levels_[halvings].seen.data();
    const int64_t count = width(halvings) * height(halvings);
    const float black = camera.values[Camera::kBlack];
    const Sums<4> total = sum<4>("total light", count, [=] HOLOSUM_HD(int64_t i) {
      const float lit = seen[i].photograph - black * seen[i].weight;
      return seen[i].weight > 0 ? Sums<4>{{seen[i].weight, seen[i].model, lit, lit * lit / seen[i].weight}} : Sums<4>{};
    });
    Comparison found{.overlap = total[0]};
    light_ = 0;
    if (!(total[1] > 0 && total[2] > 0)) return found;
    constexpr float kOfLight = 0.01F, kOfRange = 1.0F / 256;
    const Amplitudes levels{black, total[2] / total[1],
                            std::max(kOfLight * total[3] / total[2], kOfRange * size_.full_scale)};
    const Sums<3> products = sum<3>("best gain", count, [=] HOLOSUM_HD(int64_t i) {
      if (seen[i].weight <= 0) return Sums<3>{};
      const float model = levels.model(seen[i]), photograph = levels.photograph(seen[i]);
      return Sums<3>{{photograph * model, model * model, photograph / model}} * seen[i].weight;
    });
    amplitudes_ = levels;
    amplitudes_.scale = products[0] / products[1];
    through_gain_ = levels.floor * (amplitudes_.scale * total[0] - products[2]) / total[2];
    found.light = light_ = total[2];
    linearise(camera, found);
    return found;
  }

  /// Of the last comparison.
  FinePull pull_back(float weight) {
    const Seen* const top = levels_[halvings_].seen.data();
    float* const top_pull = levels_[halvings_].pull.data();
    const Amplitudes levels = amplitudes_;
    const float level_pull = levels.scale + through_gain_;
    const float per_light = light_ > 0 ? weight * levels.scale * levels.gain / light_ : 0;
    executor_.for_each("misfit", width(halvings_) * height(halvings_), [=] HOLOSUM_HD(int64_t i) {
      const bool counts = top[i].weight > 0 && per_light > 0;
      top_pull[i] = counts ? (level_pull - levels.photograph(top[i]) / levels.model(top[i])) * per_light : 0;
    });
    for (int level = halvings_; level-- > 0;) spread(level);
    const PixelBlur down = blur_[1];
    const int64_t cells = window_.width, rows = window_.height;
    down_.resize(2 * cells * rows);
    float* const fine = down_.data();
    const float* const pull = levels_[0].pull.data();
    executor_.for_each("collect columns back", cells, 2 * rows, [=] HOLOSUM_HD(int64_t column, int64_t row) {
      fine[row * cells + column] = down.gather(row, rows, [&](int64_t cell) { return pull[cell * cells + column]; });
    });
    return {blur_[0], fine, cells};
  }

  // The rest is public only because CUDA allows no device lambda in a private function.

  template <int kCount, class Term>
  Sums<kCount> sum(const char* name, int64_t count, Term term) const {
    return executor_.reduce(name, count, Sums<kCount>{}, term, std::plus<Sums<kCount>>{});
  }

  /// Reads the photograph with a cubic B-spline. Places that touch a saturated pixel or an edge have no weight.
  void read(const Camera& camera, int capture, Part part) {
    constexpr int kBlocks = 16;
    const Size size = size_;
    const Places places = places_at(0);
    const int64_t columns = width(0), rows = height(0), block = ceil_div<int64_t>(std::max(columns, rows), kBlocks);
    const int rim = (std::max(blur_[0].reach, blur_[1].reach) + 1) / 2;
    const uint16_t* const counts = photographs_[capture].data();
    const Sums<2>* const collected = collected_.data();
    Seen* const seen = room(0);
    gradients_.resize(columns * rows);
    Complex* const gradients = gradients_.data();
    executor_.for_each("read photograph", columns, rows, [=] HOLOSUM_HD(int64_t column, int64_t row) {
      const int64_t i = row * columns + column;
      seen[i] = {};
      const Complex pixel = camera.pixel(camera.unbent(places.u(column), places.v(row)));
      if (!(pixel.re >= 1 && pixel.im >= 1 && pixel.re < size.width - 2 && pixel.im < size.height - 2)) return;
      if (column < rim || row < rim || column >= columns - rim || row >= rows - rim) return;
      if (part != Part::kWhole && ((column / block + 2 * (row / block)) % 4 == 0) != (part == Part::kKeptBack)) return;
      const int x = static_cast<int>(pixel.re), y = static_cast<int>(pixel.im);
      const Sums<4> across = spline_weights(pixel.re - x), along = spline_slopes(pixel.re - x);
      Sums<4> values, slopes;
      int brightest = 0;
      for (int line = 0; line < 4; ++line) {
        for (int tap = 0; tap < 4; ++tap) {
          const int count = counts[(y - 1 + line) * size.width + x - 1 + tap];
          brightest = std::max(brightest, count);
          values[line] += across[tap] * count;
          slopes[line] += along[tap] * count;
        }
      }
      if (brightest >= size.full_scale) return;
      const Sums<4> down = spline_weights(pixel.im - y);
      seen[i] = {collected[i][0], values.dot(down), 1, collected[i][1]};
      gradients[i] = {slopes.dot(down), values.dot(spline_slopes(pixel.im - y))};
    });
  }

  /// To the next level, with the weights 1 3 3 1 along each axis.
  void halve(int level) {
    const int64_t columns = width(level), rows = height(level), halved = width(level + 1);
    Seen* const to = room(level + 1);
    const Seen* const from = levels_[level].seen.data();
    executor_.for_each("halve", halved, height(level + 1), [=] HOLOSUM_HD(int64_t column, int64_t row) {
      Seen sum;
      for (int64_t y = std::max<int64_t>(2 * row - 1, 0); y < std::min(2 * row + 3, rows); ++y) {
        for (int64_t x = std::max<int64_t>(2 * column - 1, 0); x < std::min(2 * column + 3, columns); ++x) {
          const float share = (x >> 1 == column ? 0.75F : 0.25F) * (y >> 1 == row ? 0.75F : 0.25F);
          const Seen own = from[y * columns + x];
          sum = {sum.model + share * own.model, sum.photograph + share * own.photograph,
                 sum.weight + share * own.weight};
        }
      }
      to[row * halved + column] = sum;
    });
  }

  /// The adjoint of that.
  void spread(int level) {
    const int64_t columns = width(level), halved = width(level + 1), rows = height(level + 1);
    const float* const from = levels_[level + 1].pull.data();
    float* const to = levels_[level].pull.data();
    const Seen* const seen = levels_[level].seen.data();
    executor_.for_each("halve back", columns, height(level), [=] HOLOSUM_HD(int64_t column, int64_t row) {
      float sum = 0;
      for (int64_t y = std::max<int64_t>((row - 1) >> 1, 0); y < std::min((row + 3) >> 1, rows); ++y) {
        for (int64_t x = std::max<int64_t>((column - 1) >> 1, 0); x < std::min((column + 3) >> 1, halved); ++x) {
          sum += (column >> 1 == x ? 0.75F : 0.25F) * (row >> 1 == y ? 0.75F : 0.25F) * from[y * halved + x];
        }
      }
      to[row * columns + column] = seen[row * columns + column].weight > 0 ? sum : 0;
    });
  }

  /// The error, and Gauss-Newton's equations for the camera. A halved photograph's gradient comes from its neighbours.
  void linearise(const Camera& camera, Comparison& found) {
    constexpr int kUnknowns = Camera::kUnknowns, kProducts = (kUnknowns + 1) * (kUnknowns + 2) / 2;
    const Seen* const seen = levels_[halvings_].seen.data();
    const Complex* const gradients = halvings_ == 0 ? gradients_.data() : nullptr;
    const int64_t columns = width(halvings_), count = columns * height(halvings_);
    const Places places = places_at(halvings_);
    const Amplitudes levels = amplitudes_;
    const auto& a = camera.values;
    const float per_area = 1 / (a[1] * a[5] - a[2] * a[4]);
    const Complex by_u = Complex{a[5], -a[2]} * (per_area / (2 * places.step[0]));
    const Complex by_v = Complex{-a[4], a[1]} * (per_area / (2 * places.step[1]));
    const Sums<kProducts> products = sum<kProducts>("camera's step", count, [=] HOLOSUM_HD(int64_t i) {
      Sums<kProducts> own;
      const Seen at = seen[i];
      if (at.weight <= 0) return own;
      const auto rise = [&](int64_t step) {
        if (i < step || i + step >= count) return 0.0F;
        const Seen before = seen[i - step], after = seen[i + step];
        if (before.weight <= 0 || after.weight <= 0) return 0.0F;
        return after.photograph / after.weight - before.photograph / before.weight;
      };
      const float model = levels.model(at), photograph = levels.photograph(at);
      const float u = places.u(i % columns), v = places.v(i / columns);
      const Complex q = camera.unbent(u, v);
      const Complex by_q =
          (gradients != nullptr ? gradients[i] * camera.half_diagonal : by_u * rise(1) + by_v * rise(columns)) *
          (-0.5F / photograph);
      const float row[kUnknowns + 1] = {by_q.re,
                                        by_q.re * u,
                                        by_q.re * v,
                                        by_q.im,
                                        by_q.im * u,
                                        by_q.im * v,
                                        (by_q * conjugate(q)).re * intensity(q),
                                        0.5F / photograph,
                                        0.5F * levels.scale * levels.gain * at.model_by_blur / model,
                                        model,
                                        photograph - levels.scale * model};
      for (int j = 0, next = 0; j <= kUnknowns; ++j) {
        for (int k = 0; k <= j; ++k) own[next++] = row[j] * row[k] * at.weight;
      }
      return own;
    });
    int next = 0;
    for (int j = 0; j < kUnknowns; ++j) {
      for (int k = 0; k <= j; ++k) found.step.matrix[j][k] = found.step.matrix[k][j] = products[next++] / found.light;
    }
    for (double& right : found.step.right) right = products[next++] / found.light;
    found.error = products[next];
  }

  struct Size {
    int64_t width, height;
    int full_scale;
  };

  /// Of a level's samples, in the window's unit.
  struct Places {
    float first[2], step[2];

    [[nodiscard]] HOLOSUM_HD float u(int64_t column) const { return first[0] + step[0] * column; }
    [[nodiscard]] HOLOSUM_HD float v(int64_t row) const { return first[1] + step[1] * row; }
  };

 private:
  struct Level {
    Buffer<Seen> seen;
    Buffer<float> pull;
  };

  [[nodiscard]] int64_t width(int level) const { return ceil_div(window_.width, int64_t{1} << level); }
  [[nodiscard]] int64_t height(int level) const { return ceil_div(window_.height, int64_t{1} << level); }

  [[nodiscard]] Places places_at(int level) const {
    Places places{};
    for (const int axis : {0, 1}) {
      const double cells = std::ldexp(1.0, level), per_cell = window_.cell[axis] / window_.unit();
      places.first[axis] = static_cast<float>(((cells - 1) / 2 - window_.axis[axis]) * per_cell);
      places.step[axis] = static_cast<float>(cells * per_cell);
    }
    return places;
  }

  Seen* room(int level) {
    if (std::ssize(levels_) == level)
      levels_.push_back({Buffer<Seen>(executor_.memory()), Buffer<float>(executor_.memory())});
    levels_[level].seen.resize(width(level) * height(level));
    levels_[level].pull.resize(width(level) * height(level));
    return levels_[level].seen.data();
  }

  Executor executor_;
  Window window_;
  Size size_{};
  std::vector<Buffer<uint16_t>> photographs_;
  PixelBlur blur_[2];
  Buffer<Sums<2>> rows_{executor_.memory()}, collected_{executor_.memory()};
  Buffer<Complex> gradients_{executor_.memory()};
  Buffer<float> down_{executor_.memory()};
  std::vector<Level> levels_;
  int halvings_ = 0;
  Amplitudes amplitudes_{};
  float light_ = 0;
  float through_gain_ =
      0;  ///< More light anywhere lowers the gain, which the floor keeps the scale from making up for.
};

}  // namespace holosum::fit
