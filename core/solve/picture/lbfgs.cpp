#include "core/solve/picture/lbfgs.hpp"

#include <numeric>
#include <ranges>

namespace holosum::picture {

std::array<float, kVectors> Curvature::next(const Products& products, int64_t count) {
  constexpr double kFirstRate = 2;
  constexpr double kLongestMove = 0.5;  // An rms, in radians.
  // The usual rate, s.y / y.y, suits the stiffest directions. Going further gains 0.1 to 0.2 dB in ten steps.
  constexpr double kBoldness = 1.7;
  constexpr int kGradient = kVectors - 1;
  const std::array fresh{2 * newest_, 2 * newest_ + 1, kGradient};
  for (int k = newest_ < 0 ? 2 : 0; k < 3; ++k) {
    for (int j = 0; j < kVectors; ++j) gram_[fresh[k]][j] = gram_[j][fresh[k]] = products.with[k][j];
  }
  const auto curvature = [&](int pair) { return gram_[2 * pair][2 * pair + 1]; };
  if (newest_ >= 0 && curvature(newest_) > 0) pairs_.push_back(newest_);

  std::array<double, kVectors> move{};
  move[kGradient] = -1;
  const auto along = [&](int vector) {
    return std::inner_product(move.begin(), move.end(), gram_[vector].begin(), 0.0);
  };
  std::array<double, kPairs> taken{};
  for (const int pair : pairs_ | std::views::reverse) {
    taken[pair] = along(2 * pair) / curvature(pair);
    move[2 * pair + 1] -= taken[pair];
  }
  const int change = pairs_.empty() ? 0 : 2 * pairs_.back() + 1;
  const double rate = pairs_.empty() ? kFirstRate : kBoldness * curvature(pairs_.back()) / gram_[change][change];
  for (double& share : move) share *= rate;
  for (const int pair : pairs_) move[2 * pair] += taken[pair] - along(2 * pair + 1) / curvature(pair);

  double squared = 0;
  for (int j = 0; j < kVectors; ++j) squared += move[j] * along(j);
  const double rms = std::sqrt(squared / count);
  std::array<float, kVectors> shares{};
  for (int j = 0; j < kVectors && std::isfinite(rms); ++j) {
    shares[j] = static_cast<float>(rms > kLongestMove ? move[j] * kLongestMove / rms : move[j]);
  }

  // The move takes the place of a pair that was refused, or else an empty one, or else the oldest.
  if (newest_ < 0 || (!pairs_.empty() && pairs_.back() == newest_)) {
    newest_ = stored_ < most_ ? stored_++ : pairs_.front();
    std::erase(pairs_, newest_);
  }
  return shares;
}

}  // namespace holosum::picture
