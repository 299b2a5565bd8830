#include "core/io/read/cells.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <charconv>

namespace holosum {

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

const char* scan_any_number(const char* start, const char* end, char decimal, double& value) {
  constexpr auto kFormat = fast_float::chars_format::general | fast_float::chars_format::allow_leading_plus;
  const auto result = fast_float::from_chars_advanced(start, end, value, fast_float::parse_options(kFormat, decimal));
  return result.ec == std::errc::invalid_argument ? nullptr : result.ptr;
}

std::optional<double> parse_number(std::string_view cell, char decimal) {
  // "1," is a cell and its separator, never a number with a decimal comma.
  if (cell.empty() || cell.back() == ',') return std::nullopt;
  double value = 0;
  const char* const end = cell.data() + cell.size();
  if (scan_number(&cell.front(), end, decimal, value) != end) return std::nullopt;
  return value;
}

std::optional<int64_t> parse_count(std::string_view cell) {
  if (cell.empty() || !is_digit(cell.front())) return std::nullopt;
  int64_t count = 0;
  const auto [end, error] = std::from_chars(cell.data(), cell.data() + cell.size(), count);
  if (error != std::errc() || end != cell.data() + cell.size()) return std::nullopt;
  return count;
}

std::string_view Cells::next() {
  const char* const start = at_;
  if (start != end_ && *start == '"') {
    const char* close = std::find(start + 1, end_, '"');
    while (end_ - close > 1 && close[1] == '"') close = std::find(close + 2, end_, '"');
    if (close != end_ && end_cell_at(close + 1)) return trimmed({start + 1, close});
  }
  const char* const end =
      dialect_.separator == ' ' ? std::find_if(start, end_, is_blank) : std::find(start, end_, dialect_.separator);
  end_cell_at(end);
  return trimmed({start, end});
}

std::vector<std::string_view> split_cells(std::string_view line, Dialect dialect) {
  std::vector<std::string_view> cells;
  for (Cells rest(line, dialect); rest.more();) {
    const std::string_view cell = rest.next();
    if (!cells.empty() && dialect.separator == ' ' && cell.starts_with('#')) break;
    cells.push_back(cell);
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

}  // namespace holosum
