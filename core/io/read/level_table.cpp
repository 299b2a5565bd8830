#include "core/io/read/level_table.hpp"

#include <algorithm>
#include <optional>

#include "core/io/read/delimited.hpp"
#include "core/io/read/lines.hpp"

namespace holosum {
namespace {

/// A row such as Y/X,0,1,2.
struct Ruler {
  std::string_view line, below;
  int64_t columns;
  bool santec;
};

/// The first of the cells that does not count on from 0 or 1, if any.
std::optional<std::string_view> out_of_count(std::span<const std::string_view> cells) {
  double next = parse_number(cells.front()) == 1 ? 1 : 0;
  for (const std::string_view cell : cells) {
    if (parse_number(cell) != next++) return cell;
  }
  return std::nullopt;
}

/// Only titles may come before it.
std::optional<Ruler> find_ruler(std::string_view bytes) {
  const char ending = line_ending(bytes);
  std::string_view rest = without_byte_order_mark(bytes);
  while (!rest.empty() && bytes.size() - rest.size() < kMostHeaderBytes) {
    const std::string_view line = take_line(rest, ending);
    if (line.size() > kMostHeaderBytes) break;
    for (const char separator : kSeparators) {
      const std::vector<std::string_view> cells = split_cells(uncommented(line), {separator});
      if (cells.size() < 2) continue;
      if (parse_number(cells[0]) && parse_number(cells[1]) && is_row(line)) return std::nullopt;
      const bool santec = lower_case(cells[0]) == "y/x";
      const std::optional<std::string_view> wrong = out_of_count(std::span(cells).subspan(1));
      if (santec && wrong) refuse_at(line, "{} is not the number of its column", excerpt(*wrong));
      // A title may end in a number or two.
      if (!wrong && (santec || cells.size() > 3)) return Ruler{line, rest, std::ssize(cells) - 1, santec};
    }
  }
  return std::nullopt;
}

/// Levels are whole, so 1,000 or 1.000 is a thousand or one according to how the others are written.
NumberTable decode_levels(std::string_view bytes, int64_t numbering_columns, Fractions fractions) {
  NumberTable table = decode_number_table(bytes);
  const DelimitedText text = find_table(bytes);
  const std::string_view body = text.body;
  const std::string ending =
      fmt::format("{}000{}", text.dialect.decimal, text.dialect.decimal == text.dialect.separator ? "\"" : "");
  std::string_view last;
  int64_t count = 0;
  for (size_t at = body.find(ending, 1); at != std::string_view::npos; at = body.find(ending, at + 1)) {
    const std::string_view after = body.substr(at + ending.size(), 1);
    if (!is_digit(body[at - 1]) || (!after.empty() && (is_digit(after[0]) || after == "e" || after == "E"))) continue;
    last = body.substr(at - 1, 5);
    ++count;
  }
  const char mark = text.dialect.decimal;
  if (fractions == Fractions::kUsual && mark != text.dialect.separator)
    count = count > 0 ? std::ranges::count(body, mark) : 0;
  if (count > 0 && count < table.rows * (table.columns - numbering_columns)) {
    refuse_at(last, "{} may be in thousands: save the levels without a thousands separator", excerpt(last));
  }
  return table;
}

}  // namespace

LevelTable decode_level_table(std::string_view bytes, Fractions fractions) {
  require_text(bytes);
  const std::optional<Ruler> ruler = find_ruler(bytes);
  if (!ruler) return {decode_levels(bytes, 0, fractions)};

  const NumberTable numbered = decode_levels(ruler->below, 1, fractions);
  if (numbered.columns != ruler->columns + 1) {
    refuse_at(ruler->line, "this numbers {} columns, but each row has {} after its own number", ruler->columns,
              numbered.columns - 1);
  }
  LevelTable table{{.rows = numbered.rows, .columns = ruler->columns}, ruler->santec};
  table.values.resize(table.rows * table.columns);
  const int64_t first = numbered.at(0, 0) == 1 && !ruler->santec ? 1 : 0;
  for (int64_t row = 0; row < table.rows; ++row) {
    if (numbered.at(row, 0) != static_cast<double>(first + row)) {
      refuse("a row is numbered {} where {} should come", numbered.at(row, 0), first + row);
    }
    std::copy_n(&numbered.values[row * numbered.columns + 1], table.columns, &table.values[row * table.columns]);
  }
  return table;
}

LevelTable read_level_table(const std::filesystem::path& path) {
  return decoded_file(path, [](std::string_view bytes) { return decode_level_table(bytes); });
}

}  // namespace holosum
