#include "core/io/read/number_table.hpp"

#include <algorithm>
#include <cmath>

#include "core/io/read/delimited.hpp"
#include "core/io/read/text_points.hpp"

namespace holosum {
namespace {

using Line = std::vector<std::string_view>;

Line cells_of(std::string_view line, const DelimitedText& text) { return split_cells(uncommented(line), text.dialect); }

bool is_unit(std::string_view cell) {
  constexpr std::array kUnits{"",      "rad",   "radian", "deg",   "degree", "°",     "pi",   "π",      "2pi",
                              "2π",    "pirad", "πrad",   "turn",  "wave",   "level", "grey", "gray",   "dn",
                              "count", "bit",   "8bit",   "10bit", "16bit",  "au",    "%",    "percent"};
  std::string word = lower_case(cell);
  std::erase_if(word, [](char letter) { return std::string_view("()[]/*.- ").find(letter) != std::string_view::npos; });
  if (word.ends_with('s')) word.pop_back();
  return std::ranges::find(kUnits, word) != kUnits.end();
}

/// Takes off the preamble's end the lines of one number. Each is a count of the rows, a title, or else a row that has
/// lost its other cells: the first of those is returned.
std::optional<std::string_view> take_short_rows(DelimitedText& text, int64_t rows) {
  std::optional<std::string_view> faulty;
  for (auto& lines = text.preamble; !lines.empty() && is_row(lines.back()); lines.pop_back()) {
    const Line cells = cells_of(lines.back(), text);
    if (cells.size() != 1 || !parse_number(cells[0], text.dialect.decimal)) break;
    const bool has_empty_cell =
        text.dialect.separator != ' ' && lines.back().find(text.dialect.separator) != std::string_view::npos;
    const bool under_header = lines.size() > 1 && std::ssize(cells_of(lines[lines.size() - 2], text)) == text.width;
    if (parse_count(cells[0]) != rows && (has_empty_cell || under_header)) faulty = lines.back();
  }
  return faulty;
}

/// A name for each column at least, or none.
std::vector<std::string> column_names(const DelimitedText& text) {
  const auto is_header = [&](const Line& cells) {
    return std::ssize(cells) == text.width || (std::ssize(cells) > text.width && text.dialect.separator != ' ');
  };
  const auto from_end = [&](size_t back) {
    return back < text.preamble.size() ? cells_of(text.preamble[text.preamble.size() - 1 - back], text) : Line();
  };
  const Line last = from_end(0), above = from_end(1);
  const bool has_units = is_header(above) && std::ranges::all_of(last, is_unit);
  const Line& header = has_units ? above : last;
  if (!is_header(header)) return {};
  std::vector<std::string> names(header.begin(), header.end());
  for (size_t column = 0; has_units && column < std::min(names.size(), last.size()); ++column) {
    if (!last[column].empty()) names[column] += fmt::format(" {}", last[column]);
  }
  return names;
}

/// For each column, what errors call it; or nothing for a column of remarks, which has no number in any sampled row.
std::vector<std::string> column_labels(const DelimitedText& text, const Rows& rows,
                                       std::span<const std::string> names) {
  std::vector<std::string> labels(text.width);
  int64_t found = 0;
  for (const std::string_view row : rows.sample()) {
    Cells cells(row, text.dialect);
    for (int64_t column = 0; column < text.width && found < text.width && cells.more(); ++column) {
      if (!parse_number(cells.next(), text.dialect.decimal) || !labels[column].empty()) continue;
      labels[column] = fmt::format("column {}", column + 1);
      if (!names.empty()) labels[column] += fmt::format(" ({})", excerpt(names[column]));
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

/// Evenly spaced numbers beside an empty column are those that something was to be measured at, and was not.
void require_more_than_a_count(const NumberTable& table, const DelimitedText& text) {
  std::string_view rest = text.body;
  const std::string_view first = take_line(rest, text.ending);
  const size_t separator =
      first.find_first_of(std::string{text.dialect.separator, '\t'}, first.find_first_not_of(" \t"));
  const bool is_headed = text.width > 1 || table.left_out.size() == 1;
  if (table.columns != 1 || table.rows < 4) return;
  // A list of levels may well end each line in a separator, so that tells only beside the numbers of the rows.
  const bool counts_rows = table.values[1] - table.values[0] == 1;
  if (!is_headed && !(counts_rows && text.dialect.separator != ' ' && separator != std::string_view::npos)) return;
  // A last step may be short, as in 0, 16, ... 240, 255.
  for (int64_t row = 2; row + 1 < table.rows; ++row) {
    if (table.values[row] - table.values[row - 1] != table.values[1] - table.values[0]) return;
  }
  refuse_at(first, "one column counts from {} to {}, and the other is empty; fill that one in, or delete it",
            table.values.front(), table.values.back());
}

}  // namespace

NumberTable decode_number_table(std::string_view bytes) {
  DelimitedText text = find_table(bytes);
  Workers workers;
  const Rows rows(text.body, text.ending, workers, false, text.summaries);
  const std::optional<std::string_view> short_row = take_short_rows(text, rows.size());
  const std::vector<std::string> names = column_names(text), labels = column_labels(text, rows, names);
  NumberTable table{.rows = rows.size()};
  for (size_t column = 0; column < labels.size(); ++column) {
    if (labels[column].empty()) continue;
    ++table.columns;
    if (!names.empty()) table.names.push_back(names[column]);
  }
  for (size_t column = 0; column < names.size(); ++column) {
    if (column >= labels.size() || labels[column].empty()) table.left_out.push_back(names[column]);
  }
  if (table.columns == 0) refuse("the file holds too few numbers to be a table");

  std::vector<double> scratch(table.columns);
  if (short_row) parse_row(*short_row, text.dialect, labels, scratch.data());
  // Wide first rows must not size the table if the text is too short for the rest to match: find the short one.
  if (table.rows * table.columns > std::ssize(text.body)) {
    rows.for_each(0, table.rows, [&](std::string_view row) { parse_row(row, text.dialect, labels, scratch.data()); });
  }
  table.values.resize(table.rows * table.columns);
  rows.for_each_block(0, table.rows, [&](int64_t first, std::span<const std::string_view> block) {
    for (const std::string_view row : block)
      parse_row(row, text.dialect, labels, &table.values[first++ * table.columns]);
  });
  require_more_than_a_count(table, text);
  return table;
}

NumberTable read_number_table(const std::filesystem::path& path) { return decoded_file(path, decode_number_table); }

}  // namespace holosum
