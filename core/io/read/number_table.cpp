#include "core/io/read/number_table.hpp"

#include <cmath>

#include "core/io/read/delimited.hpp"
#include "core/io/read/text_points.hpp"

namespace holosum {
namespace {

/// For each column, what errors call it; or nothing for a column of remarks, which has no number in any sampled row.
std::vector<std::string> column_labels(const DelimitedText& text, const Rows& rows) {
  std::vector<std::string> labels(text.width);
  int64_t found = 0;
  for (const std::string_view row : rows.sample()) {
    Cells cells(row, text.dialect);
    for (int64_t column = 0; column < text.width && found < text.width && cells.more(); ++column) {
      if (!parse_number(cells.next(), text.dialect.decimal) || !labels[column].empty()) continue;
      labels[column] = fmt::format("column {}", column + 1);
      ++found;
    }
  }
  return labels;
}

void parse_row(std::string_view row, Dialect dialect, std::span<const std::string> labels, double* values) {
  Cells cells(row, dialect);
  for (const std::string& label : labels) {
    if (label.empty()) {
      cells.next();
      continue;
    }
    *values = take_number(cells, row, dialect.decimal, label);
    if (!std::isfinite(*values++)) refuse_at(row, "{} is not finite", label);
  }
  require_row_end(cells, row, std::ssize(labels));
}

}  // namespace

NumberTable decode_number_table(std::string_view bytes) {
  const DelimitedText text = find_table(bytes);
  Workers workers;
  const Rows rows(text.body, text.ending, workers);
  const std::vector<std::string> labels = column_labels(text, rows);
  const auto header = split_cells(text.preamble.empty() ? "" : uncommented(text.preamble.back()), text.dialect);
  NumberTable table{.rows = rows.size()};
  for (size_t column = 0; column < labels.size(); ++column) {
    if (labels[column].empty()) continue;
    ++table.columns;
    if (header.size() == labels.size() || (header.size() > labels.size() && text.dialect.separator != ' '))
      table.names.emplace_back(header[column]);
  }
  if (table.columns == 0) refuse("the file holds too few numbers to be a table");

  // Wide first rows must not size the table if the text is too short for the rest to match: find the short one.
  if (table.rows * table.columns > std::ssize(text.body)) {
    std::vector<double> scratch(table.columns);
    rows.for_each(0, table.rows, [&](std::string_view row) { parse_row(row, text.dialect, labels, scratch.data()); });
  }
  table.values.resize(table.rows * table.columns);
  rows.for_each_block(0, table.rows, [&](int64_t first, std::span<const std::string_view> block) {
    for (const std::string_view row : block)
      parse_row(row, text.dialect, labels, &table.values[first++ * table.columns]);
  });
  return table;
}

NumberTable read_number_table(const std::filesystem::path& path) { return decoded_file(path, decode_number_table); }

}  // namespace holosum
