// A matrix of numbers as a scene, whichever format holds it.
#pragma once

#include <string>
#include <vector>

#include "core/io/read/formats.hpp"
#include "core/io/read/guess_columns.hpp"
#include "core/io/read/scalar.hpp"

namespace holosum {

struct Matrix {
  int64_t rows = 0, columns = 0;
  Strided values;  ///< All of them, row after row unless they are `by_column`.
  bool by_column = false;

  [[nodiscard]] Strided column(int64_t index) const;
  [[nodiscard]] Matrix transposed() const { return {columns, rows, values, !by_column}; }
  /// A few thousand rows from all over it.
  [[nodiscard]] TableSample sample() const;
};

/// Points from columns of `count` values, by their names.
Cloud cloud_of_columns(std::span<const std::string> names, std::span<const Strided> columns, int64_t count,
                       Workers& workers);

/// `layout` is not kAuto. Without `names` for a point's values, --columns or else the values tell what they are.
Cloud cloud_of_matrix(const Matrix& matrix, TableLayout layout, const SceneFile& file,
                      std::vector<std::string> names = {});

}  // namespace holosum
