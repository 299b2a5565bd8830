#include "core/io/read/number_table.hpp"

#include <cmath>

#include "core/io/read/delimited.hpp"
#include "core/io/read/text_points.hpp"

namespace holosum {

NumberTable decode_number_table(std::string_view bytes) {
  const DelimitedText text = find_table(bytes);
  Workers workers;
  const Rows rows(text.body, text.ending, workers);
  NumberTable table{.rows = rows.size(), .columns = text.width};
  if (!text.preamble.empty()) {
    const std::vector<std::string_view> names = split_cells(uncommented(text.preamble.back()), text.dialect);
    if (std::ssize(names) == text.width) table.names.assign(names.begin(), names.end());
  }

  std::vector<std::string> labels;
  labels.reserve(table.columns);
  for (int64_t column = 1; column <= table.columns; ++column) labels.push_back(fmt::format("column {}", column));
  const auto parse = [&](std::string_view row, double* values) {
    Cells cells(row, text.dialect);
    for (int64_t column = 0; column < table.columns; ++column) {
      values[column] = take_number(cells, row, text.dialect.decimal, labels[column]);
      if (!std::isfinite(values[column])) refuse_at(row, "{} is not finite", labels[column]);
    }
    require_row_end(cells, row, table.columns);
  };

  // Wide first rows must not size the table if the text is too short for the rest to match: find the short one.
  if (table.rows * table.columns > std::ssize(text.body)) {
    std::vector<double> scratch(table.columns);
    rows.for_each(0, table.rows, [&](std::string_view row) { parse(row, scratch.data()); });
  }
  table.values.resize(table.rows * table.columns);
  rows.for_each_block(0, table.rows, [&](int64_t first, std::span<const std::string_view> block) {
    for (const std::string_view row : block) parse(row, &table.values[first++ * table.columns]);
  });
  return table;
}

NumberTable read_number_table(const std::filesystem::path& path) { return decoded_file(path, decode_number_table); }

}  // namespace holosum
