#include "core/io/read/matrix.hpp"

#include "core/io/read/cloud_writer.hpp"
#include "core/io/read/table_layout.hpp"

namespace holosum {
namespace {

constexpr int64_t kMostColumns = 4096;

/// Three corners to a row, or three rows to a triangle.
Cloud triangles_of(const Matrix& matrix, Workers& workers) {
  if (matrix.columns != 9 && (matrix.columns != 3 || matrix.rows % 3 != 0)) {
    refuse("a triangle is a row of 9 numbers or three rows of 3, but the table has {} rows of {}", matrix.rows,
           matrix.columns);
  }
  const int64_t corners = matrix.columns / 3;
  check_point_count(matrix.rows * corners);
  Cloud cloud;
  cloud.positions.resize(matrix.rows * corners);
  workers.for_each_block(matrix.rows, [&](int64_t first, int64_t count) {
    std::array<double, kBlockRows> values;
    for (int64_t column = 0; column < matrix.columns; ++column) {
      matrix.column(column).gather(first, std::span(values).first(count));
      for (int64_t i = 0; i < count; ++i) cloud.positions[(first + i) * corners + column / 3][column % 3] = values[i];
    }
  });
  for (uint32_t first = 0; first < cloud.size(); first += 3) cloud.triangles.push_back({first, first + 1, first + 2});
  return cloud;
}

Cloud points_of(const Matrix& matrix, const SceneFile& file, std::vector<std::string> names) {
  if (matrix.columns < 2 || matrix.columns > kMostColumns) {
    refuse("a point has from 2 to {} values, not {}", kMostColumns, matrix.columns);
  }
  check_point_count(matrix.rows);
  if (!file.settings.columns.empty()) names = given_names(file.settings.columns, matrix.columns);
  const bool five = names.empty() && matrix.columns == 5, guessed = names.empty() && !five;
  if (five) names = {"x", "y", "z", "amplitude", "phase"};
  if (guessed) names = guess_names(matrix.sample(), false);

  std::vector<Strided> columns(matrix.columns);
  for (int64_t index = 0; index < matrix.columns; ++index) columns[index] = matrix.column(index);
  Cloud cloud = cloud_of_columns(names, columns, matrix.rows, file.workers);
  if (five) cloud.sources_if_physical = true;
  if (guessed && names.size() > 3) cloud.notes.insert(cloud.notes.begin(), note_on_guess(names));
  return cloud;
}

}  // namespace

Strided Matrix::column(int64_t index) const {
  return {values.start + index * values.stride * (by_column ? rows : 1), values.stride * (by_column ? 1 : columns),
          values.type, values.big_endian};
}

TableSample Matrix::sample() const {
  TableSample sampled(columns);
  for (int64_t index = 0; index < columns; ++index) {
    const Strided all = column(index);
    for (int64_t row = 0; row < rows; row += 1 + rows / 4096) sampled[index].push_back(all[row]);
  }
  return sampled;
}

Cloud cloud_of_columns(std::span<const std::string> names, std::span<const Strided> columns, int64_t count,
                       Workers& workers) {
  const std::vector<Column> named = columns_named(names);
  const ColumnMap mapping = map_columns(named);
  require_position(mapping, named, kRoleY);
  CloudWriter writer(mapping, count, workers);
  writer.put_all(columns);
  return writer.finish();
}

Cloud cloud_of_matrix(const Matrix& matrix, TableLayout layout, const SceneFile& file, std::vector<std::string> names) {
  const bool named = !names.empty();
  Cloud cloud = layout == TableLayout::kTriangles
                    ? triangles_of(matrix, file.workers)
                    : points_of(layout == TableLayout::kColumns ? matrix.transposed() : matrix, file, std::move(names));
  if (!named) note_layout(layout, matrix.rows, matrix.columns, file.settings, cloud.notes);
  return cloud;
}

}  // namespace holosum
