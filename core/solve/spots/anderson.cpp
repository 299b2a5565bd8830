#include "core/solve/spots/anderson.hpp"

#include <cmath>
#include <numeric>

namespace holosum::spots {

// The shares are proportional to the solution of  gram x = 1,  by Gauss-Jordan elimination: the matrix is positive
// definite, so it needs no pivoting.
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
  for (int pivot = 0; pivot < count; ++pivot) {
    for (int row = 0; row < count; ++row) {
      if (row == pivot) continue;
      const double factor = matrix[row][pivot] / matrix[pivot][pivot];
      for (int column = pivot; column < count; ++column) matrix[row][column] -= factor * matrix[pivot][column];
      x[row] -= factor * x[pivot];
    }
  }
  for (int i = 0; i < count; ++i) x[i] /= matrix[i][i];
  const double total = std::reduce(x.begin(), x.end());
  PerGuess shares{};
  shares[newest] = 1;
  for (int i = 0; i < count && std::isfinite(total) && total > 0; ++i) shares[i] = static_cast<float>(x[i] / total);
  return shares;
}

}  // namespace holosum::spots
