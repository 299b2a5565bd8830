#pragma once

#include <array>

namespace holosum::spots {

/// The solution of  matrix x = right  in the first `count` rows, by Gauss-Jordan elimination. The matrix is positive
/// definite, so it needs no pivoting.
template <std::size_t kSize>
std::array<double, kSize> solve_definite(std::array<std::array<double, kSize>, kSize> matrix,
                                         std::array<double, kSize> right, int count) {
  for (int pivot = 0; pivot < count; ++pivot) {
    for (int row = 0; row < count; ++row) {
      if (row == pivot) continue;
      const double factor = matrix[row][pivot] / matrix[pivot][pivot];
      for (int column = pivot; column < count; ++column) matrix[row][column] -= factor * matrix[pivot][column];
      right[row] -= factor * right[pivot];
    }
  }
  for (int i = 0; i < count; ++i) right[i] /= matrix[i][i];
  return right;
}

}  // namespace holosum::spots
