// The smooth phase whose rays carry a beam onto a target: optimal transport, by Sinkhorn's steps.
//
// A ray from x to the place X of a plane needs the phase  score(x, X) = (x X - keep x^2 / 2) / |throws|,  in turns, and
// a constant. The phase at x is the greatest of those over all places and planes, and each place has the constant that
// gives it its share of the light. A soft maximum keeps that smooth between the cells that stand for the places. The
// score is a sum over the two axes, so the maximum is taken along one and then along the other.
#pragma once

#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

#include "core/solve/picture/slab_hop.hpp"

namespace holosum::picture {

/// Along each axis of the beam, and of each plane.
inline constexpr int kTransportCells = 64;

/// Evenly spaced places along one axis, in metres.
struct Places {
  float first, step;
  int count = kTransportCells;

  [[nodiscard]] HOLOSUM_HD float at(int64_t index) const { return first + static_cast<float>(index) * step; }
};

/// softness log(the sum of exp(term(i) / softness)).
template <class Term>
HOLOSUM_HD float soft_maximum(int count, float softness, Term term) {
  constexpr float kNegligible = -12;
  float most = term(0), sum = 0;
  for (int i = 1; i < count; ++i) most = std::max(most, term(i));
  const float sharpness = 1 / softness;
  for (int i = 0; i < count; ++i) {
    if (const float below = (term(i) - most) * sharpness; below > kNegligible) sum += expf(below);
  }
  return most + softness * logf(sum);
}

template <class Executor>
class Transport {
 public:
  /// Of a plane.
  struct Score {
    float per_area, bend;

    HOLOSUM_HD float operator()(float x, float place) const { return x * (place * per_area - x * bend); }
  };
  using Axes = std::array<Places, 2>;

  explicit Transport(const Executor& executor) : executor_(executor) {}

  /// The cells' powers lie row by row: the beam's, and those of one plane after another. Each list has some light.
  void solve(const Axes& beam, std::vector<float> from, const Axes& target, std::vector<float> to,
             std::span<const Rays> planes) {
    constexpr int kSteps = 40, kSoftening = 24;
    constexpr float kSoftest = 200;
    target_ = target;
    planes_ = static_cast<int>(planes.size());
    sign_ = planes.front().throws < 0 ? -1 : 1;
    std::vector<Score> scores;
    for (const auto [keep, throws] : planes) {
      scores.push_back({static_cast<float>(1 / std::abs(throws)), static_cast<float>(keep / 2 / std::abs(throws))});
    }
    scores_.assign(scores);
    from_.assign(log_shares(std::move(from)));
    to_.assign(log_shares(std::move(to)));
    constants_.resize(to_.size());
    constants_.zero();

    const float sharpest = std::ranges::max(scores, {}, &Score::per_area).per_area *
                           std::max(std::abs(beam[0].step * target[0].step), std::abs(beam[1].step * target[1].step));
    // At first each plane must be able to draw on all of the beam.
    const auto [flattest, steepest] = std::ranges::minmax(scores, {}, &Score::bend);
    const float softest =
        std::max(kSoftest * sharpest, (steepest.bend - flattest.bend) * square(beam[0].step * kTransportCells / 4));
    for (int step = 0; step < kSteps; ++step) {
      softness_ = sharpest * std::pow(softest / sharpest, std::max(0.0F, 1 - static_cast<float>(step) / kSoftening));
      find_phases(beam);
      find_constants(beam);
    }
  }

  /// After solve(): in turns, at each of the modulator's texels. It lasts until the next call.
  const float* phases(const Grid& grid) {
    find_phases(
        {Places{static_cast<float>(grid.x(0)), static_cast<float>(grid.pitch_x), static_cast<int>(grid.width)},
         Places{static_cast<float>(grid.y(0)), static_cast<float>(-grid.pitch_y), static_cast<int>(grid.height)}},
        sign_);
    return phases_.data();
  }

  // These two are public only because CUDA allows no device lambda in a private function.

  void find_phases(const Axes& at, float sign = 1) {
    const Places x = at[0], y = at[1], across = target_[0], down = target_[1];
    const int lines = planes_ * kCells;
    half_way_.resize(int64_t{lines} * x.count);
    phases_.resize(int64_t{x.count} * y.count);
    const Score* const scores = scores_.data();
    const float *const to = to_.data(), *const constants = constants_.data(), softness = softness_;
    float *const half_way = half_way_.data(), *const phases = phases_.data();
    executor_.for_each("transport across", x.count, lines, [=] HOLOSUM_HD(int64_t column, int64_t line) {
      half_way[line * x.count + column] = soft_maximum(kCells, softness, [&](int i) {
        return scores[line / kCells](x.at(column), across.at(i)) + softness * to[line * kCells + i] -
               constants[line * kCells + i];
      });
    });
    executor_.for_each("transport down", x.count, y.count, [=] HOLOSUM_HD(int64_t column, int64_t row) {
      phases[row * x.count + column] = sign * soft_maximum(lines, softness, [&](int line) {
                                         return scores[line / kCells](y.at(row), down.at(line % kCells)) +
                                                half_way[int64_t{line} * x.count + column];
                                       });
    });
  }

  void find_constants(const Axes& beam) {
    const Places x = beam[0], y = beam[1], across = target_[0], down = target_[1];
    const Score* const scores = scores_.data();
    const float *const from = from_.data(), *const phases = phases_.data(), softness = softness_;
    float *const half_way = half_way_.data(), *const constants = constants_.data();
    executor_.for_each("share across", kCells, planes_ * kCells, [=] HOLOSUM_HD(int64_t column, int64_t line) {
      const int64_t first = line % kCells * kCells;
      half_way[line * kCells + column] = soft_maximum(kCells, softness, [&](int i) {
        return scores[line / kCells](x.at(i), across.at(column)) + softness * from[first + i] - phases[first + i];
      });
    });
    executor_.for_each("share down", kCells, planes_ * kCells, [=] HOLOSUM_HD(int64_t column, int64_t line) {
      const int64_t plane = line / kCells;
      constants[line * kCells + column] = soft_maximum(kCells, softness, [&](int i) {
        return scores[plane](y.at(i), down.at(line % kCells)) + half_way[(plane * kCells + i) * kCells + column];
      });
    });
  }

 private:
  static constexpr int kCells = kTransportCells;

  static std::vector<float> log_shares(std::vector<float> powers) {
    constexpr double kLeast = 1e-14;
    const double total = std::accumulate(powers.begin(), powers.end(), 0.0);
    for (float& power : powers) power = static_cast<float>(std::log(power / total + kLeast));
    return powers;
  }

  Executor executor_;
  Axes target_{};
  int planes_ = 1;
  float sign_ = 1, softness_ = 1;
  Buffer<Score> scores_{executor_.memory()};
  Buffer<float> from_{executor_.memory()}, to_{executor_.memory()};  ///< The logarithms of the cells' shares.
  Buffer<float> constants_{executor_.memory()}, half_way_{executor_.memory()}, phases_{executor_.memory()};
};

}  // namespace holosum::picture
