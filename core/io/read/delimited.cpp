#include "core/io/read/delimited.hpp"

#include <algorithm>
#include <map>
#include <span>

#include "core/io/read/lines.hpp"

namespace holosum {
namespace {

using Sample = std::span<const std::string_view>;

constexpr size_t kLongestLine = size_t{1} << 20;

std::vector<std::string_view> first_rows(std::string_view text, char ending) {
  constexpr size_t kSampleRows = 200;
  constexpr size_t kSampleBytes = size_t{1} << 16;
  std::vector<std::string_view> rows;
  size_t bytes = 0;
  while (!text.empty() && rows.size() < kSampleRows && (bytes < kSampleBytes || rows.size() < 4)) {
    const std::string_view line = take_line(text, ending);
    if (line.size() > kLongestLine) refuse_at(line, "the line is longer than the limit of 1 MB");
    if (!is_row(line)) continue;
    rows.push_back(line);
    bytes += line.size();
  }
  return rows;
}

struct RowShape {
  int64_t cells = 0, numbers = 0;
  bool starts_with_number = false;

  RowShape(std::string_view row, Dialect dialect) {
    for (const std::string_view cell : split_cells(row, dialect)) {
      const bool number = parse_number(cell, dialect.decimal).has_value();
      if (cells++ == 0) starts_with_number = number;
      numbers += number ? 1 : 0;
    }
  }
};

/// Columns aligned with runs of tabs are separated by white space; a tab-separated table has equal tabs in each row.
bool has_equal_tabs(Sample rows) {
  const auto tabs = [](std::string_view row) { return std::ranges::count(row, '\t'); };
  return std::ranges::all_of(rows.last((rows.size() + 1) / 2),
                             [&](std::string_view row) { return tabs(row) > 0 && tabs(row) == tabs(rows.back()); });
}

/// The dialect in which the most cells are numbers.
Dialect best_dialect(Sample rows) {
  Dialect best;
  int64_t most = 0;
  for (const char separator : kSeparators) {
    if (separator == '\t' && !has_equal_tabs(rows)) continue;
    for (const char decimal : {'.', ','}) {
      int64_t numbers = 0;
      for (const std::string_view row : rows) numbers += RowShape(row, {separator, decimal}).numbers;
      if (numbers <= most) continue;
      most = numbers;
      best = {separator, decimal};
    }
  }
  if (most == 0) refuse_at(rows.back(), "{} is not a row of numbers, and none comes before it", excerpt(rows.back()));
  return best;
}

/// The shape whose rows hold the most numbers in all.
RowShape usual_shape(Sample rows, Dialect dialect) {
  std::map<std::pair<int64_t, int64_t>, int64_t> totals;
  RowShape usual("", dialect);
  int64_t most = 0;
  for (const std::string_view row : rows) {
    const RowShape shape(row, dialect);
    const int64_t total = totals[{shape.cells, shape.numbers}] += shape.numbers;
    if (total <= most) continue;
    most = total;
    usual = shape;
  }
  return usual;
}

/// Goes back from the first perfect row over any faulty ones, which must be reported, not passed over as titles.
std::string_view first_data_row(Sample rows, const RowShape& usual, Dialect dialect) {
  const auto shape = [&](size_t index) { return RowShape(rows[index], dialect); };
  const auto is_faulty_data = [&](size_t index) {
    const RowShape row = shape(index);
    if (row.numbers == 0 || (row.cells == 1 && usual.cells > 1)) return false;
    if (row.numbers >= usual.numbers) return true;
    if (row.cells != usual.cells) return 2 * row.numbers > row.cells;
    const bool under_header = index > 0 && shape(index - 1).cells == usual.cells;
    return under_header || row.starts_with_number || 2 * row.numbers >= usual.numbers;
  };
  size_t first = 0;
  while (shape(first).cells != usual.cells || shape(first).numbers != usual.numbers) ++first;
  while (first > 0 && is_faulty_data(first - 1)) --first;
  return rows[first];
}

/// Such as "Total", "Grand total:", "Std. dev." or "Sum (mW)".
bool is_summary_label(std::string_view cell) {
  static constexpr auto kLabels = std::to_array<std::string_view>(
      {"total",      "subtotal", "grandtotal", "overall", "sum",      "mean",
       "average",    "avg",      "median",     "min",     "minimum",  "max",
       "maximum",    "std",      "stdev",      "stddev",  "sd",       "standarddeviation",
       "variance",   "rms",      "count",      "summe",   "gesamt",   "gesamtergebnis",
       "mittelwert", "somme",    "moyenne",    "suma",    "promedio", "totale",
       "totaal",     "Σ",        "合计",       "总计",    "合計",     "平均",
       "平均值"});
  if (cell.empty() || is_digit(cell[0]) || cell[0] == '-') return false;
  std::string word = lower_case(cell.substr(0, cell.find_first_of("([")));
  if (word.starts_with("total ") || word.ends_with(" total")) return true;
  std::erase_if(word, [](char letter) { return std::string_view(" .:_-=*").find(letter) != std::string_view::npos; });
  if (word.size() > 4 && word.ends_with('s')) word.pop_back();
  return std::ranges::count(kLabels, word) > 0;
}

/// They are looked for near the two ends of a large table. Where there are many, or no other rows, they are data.
std::vector<std::string_view> find_summaries(const DelimitedText& table) {
  constexpr size_t kEndBytes = size_t{1} << 18, kMost = 64;
  std::vector<std::string_view> found;
  bool has_data = false;
  for (std::string_view rest = table.body; !rest.empty();) {
    if (table.body.size() - rest.size() > kEndBytes && rest.size() > kEndBytes) {
      rest.remove_prefix(rest.size() - kEndBytes);
      take_line(rest, table.ending);
    }
    const std::string_view line = take_line(rest, table.ending);
    if (!is_row(line)) continue;
    const bool summary = std::ranges::any_of(split_cells(line, table.dialect), is_summary_label);
    if (summary) found.push_back(line);
    has_data |= !summary;
    if (found.size() > kMost) return {};
  }
  if (!has_data) found.clear();
  return found;
}

}  // namespace

void require_text(std::string_view bytes) {
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) refuse("this is UTF-16 text; save it as UTF-8");
  if (const size_t zero = bytes.substr(0, 4096).find('\0'); zero != std::string_view::npos) {
    refuse("this is not UTF-8 text, nor another known format: byte {} is zero", zero);
  }
}

std::string_view uncommented(std::string_view line) {
  return line.substr(std::min(line.find_first_not_of("#%/ "), line.size()));
}

DelimitedText find_table(std::string_view bytes) {
  require_text(bytes);
  DelimitedText table{.ending = line_ending(bytes), .body = without_byte_order_mark(bytes)};
  const std::vector<std::string_view> rows = first_rows(table.body, table.ending);
  if (rows.empty()) refuse("the file holds no rows of numbers");
  table.dialect = best_dialect(rows);
  const RowShape usual = usual_shape(rows, table.dialect);
  table.width = usual.cells;

  const std::string_view first = first_data_row(rows, usual, table.dialect);
  while (table.body.data() != first.data()) {
    const std::string_view line = take_line(table.body, table.ending);
    if (is_row(uncommented(line))) table.preamble.push_back(line);
  }

  // The first rows may all be whole numbers; then the first mark further on decides.
  if (table.dialect.separator != ',' && table.dialect.decimal == '.') {
    const std::string_view before_point = table.body.substr(0, table.body.find('.'));
    const size_t comma = before_point.find(',');
    if (comma != std::string_view::npos && comma > 0 && is_digit(before_point[comma - 1]) &&
        &before_point[comma] > rows.back().data()) {
      table.dialect.decimal = ',';
    }
  }
  table.summaries = find_summaries(table);
  return table;
}

}  // namespace holosum
