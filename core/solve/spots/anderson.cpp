#include "core/solve/spots/anderson.hpp"

#include <cmath>
#include <numeric>

#include "core/solve/spots/small_system.hpp"

namespace holosum::spots {

// The shares are proportional to the solution of  gram x = 1.
PerGuess Anderson::take(const PerGuess& products) {
  constexpr double kDamping = 1e-4;
  const int newest = next_place(), count = guesses();
  ++taken_;
  for (int i = 0; i < count; ++i) gram_[newest][i] = gram_[i][newest] = products[i];
  auto matrix = gram_;
  std::array<double, kGuesses> x{};
  for (int i = 0; i < count; ++i) {
    matrix[i][i] *= 1 + kDamping;
    x[i] = 1;
  }
  x = solve_definite(matrix, x, count);
  const double total = std::reduce(x.begin(), x.end());
  PerGuess shares{};
  shares[newest] = 1;
  for (int i = 0; i < count && std::isfinite(total) && total > 0; ++i) shares[i] = static_cast<float>(x[i] / total);
  return shares;
}

}  // namespace holosum::spots
