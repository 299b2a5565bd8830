// XYZ, TXT, CSV, PTS and COLMAP's points3D.txt.
#include <algorithm>
#include <limits>
#include <ranges>

#include "core/io/read/array_cloud.hpp"
#include "core/io/read/delimited.hpp"
#include "core/io/read/formats.hpp"
#include "core/io/read/level_table.hpp"
#include "core/io/read/matrix.hpp"
#include "core/io/read/number_table.hpp"
#include "core/io/read/table_layout.hpp"
#include "core/io/read/text_points.hpp"

namespace holosum {
namespace {

using Names = std::vector<std::string>;

struct Header {
  std::string_view line;
  Names names;
};

Names header_names(std::string_view line, char separator) {
  std::string_view text = uncommented(line);
  if (const size_t colon = text.find(": "); colon < text.find_first_of(",;\t")) text.remove_prefix(colon + 1);
  Names names;
  for (const std::string_view cell : split_cells(text, {.separator = separator})) {
    const bool is_unit = separator == ' ' && !names.empty() && (cell.starts_with('[') || cell.starts_with('('));
    (is_unit ? names.back() : names.emplace_back()) += cell;
  }
  return names;
}

enum class Content { kNothing, kWords, kNumbers };

/// The most that each column holds in the first rows.
std::vector<Content> contents_of(const DelimitedText& table) {
  constexpr int kLines = 32;
  std::vector<Content> contents(table.width);
  std::string_view rest = table.body;
  for (int line = 0; line < kLines && !rest.empty(); ++line) {
    const std::string_view row = take_line(rest, table.ending);
    Cells cells(is_row(row) ? row : "", table.dialect);
    for (Content& content : contents) {
      const std::string_view cell = cells.next();
      if (cell.empty()) continue;
      content = std::max(content, parse_number(cell, table.dialect.decimal) ? Content::kNumbers : Content::kWords);
    }
  }
  return contents;
}

/// With x and y alone, the names must cover the columns, or one of the others might be z.
bool names_position(const Names& names, std::string_view line, int64_t width) {
  try {
    const ColumnMap mapping = map_columns(columns_named(names));
    return mapping.has(kRoleZ) || (mapping.has(kRoleY) && std::ssize(names) >= width);
  } catch (const InputError& error) {
    if (!is_row(line)) return false;
    refuse_at(line, "{}", error.what());
  }
}

/// Instruments put the units on a line of their own, under the names.
void add_units(Names& names, std::string_view line, char separator) {
  const std::vector<std::string_view> units = split_cells(uncommented(line), {.separator = separator});
  if (units.size() > names.size() || std::ranges::count_if(units, [](auto u) { return !!length_unit(u); }) < 2) return;
  for (size_t i = 0; i < units.size(); ++i) {
    const bool bracketed = units[i].starts_with('[') || units[i].starts_with('(');
    names[i] += bracketed ? std::string(units[i]) : fmt::format("[{}]", units[i]);
  }
}

/// The last line before the numbers that names x, y and z. numpy.savetxt and COLMAP give it a separator of its own.
std::optional<Header> find_header(const DelimitedText& table, std::span<const Content> contents) {
  constexpr int64_t kMostLines = 100;
  const int64_t lines = std::ssize(table.preamble);
  for (int64_t index = lines - 1; index >= std::max(int64_t{0}, lines - kMostLines); --index) {
    const std::string_view line = table.preamble[index];
    for (const char separator : {table.dialect.separator, ',', ';', '\t', ' '}) {
      Names names = header_names(line, separator);
      // Whatever a column of remarks is called, it is not z.
      for (size_t i = 0; i < std::min(names.size(), contents.size()); ++i) {
        if (contents[i] != Content::kNumbers && !has_role(names[i])) names[i] = "_";
      }
      if (!names_position(names, line, table.width)) continue;
      // Prose that only mentions x, y and z.
      if (std::ssize(names) != table.width && !has_role(names[0]) && !has_role(names[1])) continue;
      if (index + 1 < lines) add_units(names, table.preamble[index + 1], separator);
      return Header{line, names};
    }
  }
  return std::nullopt;
}

/// A header such as "x,y,depth" must not be passed over as a title, and its third column taken for z.
void refuse_partial_header(const DelimitedText& table) {
  if (table.preamble.empty()) return;
  const Names names = header_names(table.preamble.back(), table.dialect.separator);
  if (std::ssize(names) != table.width || std::ranges::count_if(names, has_role) < 2) return;
  refuse_at(table.preamble.back(), "the header does not name x, y and z; say which columns they are with --columns");
}

/// The header's names, one for each column of the rows.
Names fitted(const Header& header, const DelimitedText& table) {
  Names names = header.names;
  const bool separated = table.dialect.separator != ' ';
  // Separated rows may end in empty cells; between spaces, extra words are a remark.
  if (!separated || !is_row(header.line)) {
    while (std::ssize(names) > table.width && !has_role(names.back())) names.pop_back();
  }
  if (std::ssize(names) == table.width || (separated && std::ssize(names) > table.width)) return names;
  refuse_at(header.line, "the header names {} columns, but the rows have {}; name them with --columns",
            header.names.size(), table.width);
}

/// POINT3D_ID X Y Z R G B ERROR, and then a track of any length, in pairs.
bool is_colmap(const std::optional<Header>& header, std::span<const std::string_view> sample, Dialect dialect) {
  if (header) return lower_case(header->names.front()).starts_with("point3d_id");
  bool ragged = false;
  const size_t first_width = split_cells(sample.front(), dialect).size();
  for (const std::string_view row : sample) {
    const std::vector<std::string_view> cells = split_cells(row, dialect);
    if (cells.size() < 8 || cells.size() % 2 != 0) return false;
    if (!parse_count(cells[0]) || !parse_count(cells[4]) || !parse_count(cells[5]) || !parse_count(cells[6]))
      return false;
    ragged |= cells.size() != first_width;
  }
  return ragged;
}

TableSample sample_values(std::span<const std::string_view> rows, const DelimitedText& table) {
  constexpr int64_t kMostCells = 1 << 18;
  TableSample sample(table.width);
  for (const std::string_view row : rows | std::views::take(1 + kMostCells / table.width)) {
    Cells cells(row, table.dialect);
    for (std::vector<double>& column : sample) {
      column.push_back(
          parse_number(cells.next(), table.dialect.decimal).value_or(std::numeric_limits<double>::quiet_NaN()));
    }
  }
  return sample;
}

/// A count stands alone, just before the rows or just before their header.
std::optional<std::string_view> find_count(const DelimitedText& table, const std::optional<Header>& header) {
  for (const std::string_view line : table.preamble | std::views::reverse) {
    if (!is_row(line) || (header && line.data() == header->line.data())) continue;
    const std::vector<std::string_view> cells = split_cells(line, table.dialect);
    if (cells.size() == 1 && parse_count(cells[0])) return cells[0];
    break;
  }
  return std::nullopt;
}

void check_count(std::string_view count, const Rows& rows) {
  const uint64_t stated = static_cast<uint64_t>(*parse_count(count)) + rows.sum_of_counts();
  if (std::cmp_not_equal(stated, rows.size())) {
    refuse_at(count, "the file counts {} points, but holds {}", stated, rows.size());
  }
}

/// The names that start the rows, where each row is one coordinate or quantity of all the points.
Names row_names(std::span<const std::string_view> rows, Dialect dialect) {
  constexpr size_t kMostRows = 16;
  if (rows.size() > kMostRows) return {};
  Names names;
  for (const std::string_view row : rows) {
    Cells cells(row, dialect);
    std::string& name = names.emplace_back(cells.next());
    if (parse_number(name, dialect.decimal)) return {};
    if (const std::string_view unit = cells.next(); !parse_number(unit, dialect.decimal) && !unit.empty()) {
      name += unit.starts_with('[') || unit.starts_with('(') ? std::string(unit) : fmt::format("[{}]", unit);
    }
  }
  return std::ranges::count_if(names, has_role) >= 2 ? names : Names();
}

/// Nothing where each row is a point.
std::optional<Cloud> read_other_layout(const SceneFile& file, const DelimitedText& table, const Rows& rows,
                                       std::span<const std::string_view> sample, std::span<const Content> contents) {
  constexpr int64_t kFirstRows = 256;
  Names names = file.settings.table == TableLayout::kRows ? Names() : row_names(sample, table.dialect);
  const auto first_rows = [&] {
    std::vector<std::string_view> first;
    rows.for_each(0, kFirstRows, [&](std::string_view row) { first.push_back(row); });
    TableSample values = sample_values(first, table), filled;
    for (size_t i = 0; i < values.size(); ++i) {
      if (contents[i] != Content::kNothing) filled.push_back(std::move(values[i]));
    }
    return filled;
  };
  // Rows that have labels are points, and so are those of a PTS file.
  const bool plain = std::ranges::count(contents, Content::kWords) == 0 && file.extension() != ".pts";
  if (names.empty() && !plain && file.settings.table == TableLayout::kAuto) return std::nullopt;
  const TableShape shape{rows.size(), table.width - std::ranges::count(contents, Content::kNothing)};
  const TableLayout layout = names.empty() ? choose_layout(shape, first_rows, file.settings) : TableLayout::kColumns;
  if (layout == TableLayout::kRows) return std::nullopt;

  const NumberTable numbers = decode_number_table(table.body);
  if (!names.empty() && numbers.rows != std::ssize(names))
    refuse_at(sample.front(), "the row has fewer numbers than those below it");
  const Strided values{reinterpret_cast<const char*>(numbers.values.data()), sizeof(double), Scalar::kDouble};
  return cloud_of_matrix({numbers.rows, numbers.columns, values}, layout, file, std::move(names));
}

/// A spreadsheet's total that has no label, or one in an unknown language. Among a few points it may be chance.
bool ends_in_a_sum(const Cloud& cloud) {
  constexpr int64_t kFewest = 5, kMost = 100'000;
  if (cloud.size() < kFewest || cloud.size() > kMost) return false;
  int axes = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const double last = cloud.positions.back()[axis];
    double sum = -last;
    for (const Cloud::Position& position : cloud.positions) sum += position[axis];
    if (!(std::abs(sum - last) <= 1e-4 * std::abs(last))) return false;
    axes += last != 0 ? 1 : 0;
  }
  return axes >= 2;
}

/// A pixel in each cell, with or without numbers along the top and down the side.
Cloud cloud_of_cells(const SceneFile& file) {
  const LevelTable cells = decode_level_table(file.bytes, Fractions::kUsual);
  const Strided values{reinterpret_cast<const char*>(cells.values.data()), sizeof(double), Scalar::kDouble};
  return cloud_of_array({std::array{cells.rows, cells.columns}, values}, file);
}

Cloud cloud_of_table(const DelimitedText& table, const SceneFile& file) {
  if (file.settings.table == TableLayout::kPicture) return cloud_of_cells(file);
  const std::vector<Content> contents = contents_of(table);
  const bool given = !file.settings.columns.empty();
  const bool by_rows = file.settings.table == TableLayout::kAuto || file.settings.table == TableLayout::kRows;
  const std::optional<Header> header = given || !by_rows ? std::nullopt : find_header(table, contents);
  const std::optional<std::string_view> count = table.width >= 2 ? find_count(table, header) : std::nullopt;
  const Rows rows(table.body, table.ending, file.workers, count.has_value(), table.summaries);
  if (count) check_count(*count, rows);
  if (rows.size() == 0) refuse("the file holds no points");

  const std::vector<std::string_view> sample = rows.sample();
  const bool colmap = is_colmap(header, sample, table.dialect);
  const bool guessed = !given && !colmap && !header;
  if (guessed && by_rows) refuse_partial_header(table);
  if (guessed && file.settings.table == TableLayout::kAuto && table.width > kSmallestPictureSide &&
      is_picture_shaped(rows.size() - 1, table.width - 1) && std::ranges::count(contents, Content::kWords) == 0) {
    return cloud_of_cells(file);
  }
  // A count that has been checked is that of the rows, and names over the columns say that each row is a point.
  const bool headed =
      header || (given && !table.preamble.empty() &&
                 std::ssize(header_names(table.preamble.back(), table.dialect.separator)) == table.width);
  if (!by_rows || (!headed && !colmap && !count)) {
    if (std::optional<Cloud> cloud = read_other_layout(file, table, rows, sample, contents)) return *std::move(cloud);
  }
  Names names = given    ? given_names(file.settings.columns, table.width)
                : colmap ? Names{"_", "x", "y", "z", "r", "g", "b", "error"}
                : header ? fitted(*header, table)
                         : guess_names(sample_values(sample, table), file.extension() == ".pts");
  if (colmap && given) names.resize(8, "_");

  const std::vector<Column> columns = columns_named(names);
  const ColumnMap mapping = map_columns(columns);
  require_position(mapping, columns, kRoleY);
  CloudWriter writer(mapping, rows.size(), file.workers);
  put_text_rows(rows, 0, {.columns = columns, .dialect = table.dialect, .all_numbers = false, .open_ended = colmap},
                writer);
  Cloud cloud = writer.finish();
  if (guessed && table.width > 3) {
    cloud.notes.push_back(note_on_guess(names));
    note_layout(TableLayout::kRows, rows.size(), table.width, file.settings, cloud.notes);
  }
  return cloud;
}

}  // namespace

Cloud read_text_cloud(const SceneFile& file) {
  const DelimitedText table = find_table(file.bytes);
  Cloud cloud = cloud_of_table(table, file);
  if (!table.summaries.empty()) {
    cloud.notes.push_back(fmt::format("Left out {} of the rows for being labelled as a total or the like, first {}.",
                                      table.summaries.size(), excerpt(trimmed(table.summaries[0]))));
  } else if (ends_in_a_sum(cloud)) {
    cloud.notes.emplace_back("The last point is the sum of all the others. If its row is a total, delete it.");
  }
  return cloud;
}

}  // namespace holosum
