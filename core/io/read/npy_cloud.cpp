// An NPY array as a scene: a table of points, plain or structured, or a complex field.
#include <algorithm>

#include "core/io/read/cloud_writer.hpp"
#include "core/io/read/formats.hpp"
#include "core/io/read/guess_columns.hpp"
#include "core/io/read/npy.hpp"
#include "core/io/read/npy_header.hpp"

namespace holosum {
namespace {

constexpr int64_t kMostColumns = 4096;

struct Table {
  int64_t rows = 0;
  std::vector<std::string> names, notes;
  std::vector<Strided> columns;
};

/// (3, N) and its kin hold a point per column.
bool is_transposed(const NpyHeader& header) {
  constexpr int64_t kWidestTable = 16;
  return header.shape.size() == 2 && header.shape[0] >= 3 && header.shape[0] <= 10 && header.shape[1] > kWidestTable;
}

int64_t plain_width(const NpyHeader& header) {
  const int64_t width = header.shape.empty() ? 1 : is_transposed(header) ? header.shape[0] : header.shape.back();
  if (width < 3 || width > kMostColumns) refuse("points have the shape (N, 3) or wider, not {}", header.shape_text());
  return width;
}

int64_t point_count(const NpyHeader& header) {
  return header.structured || header.is_complex() ? header.items : header.items / plain_width(header);
}

/// The names within a field of several values, such as ("rgb", "u1", (3,)).
std::vector<std::string> part_names(const Column& field) {
  if (field.repeat == 1) return {field.name};
  if (field.repeat != 3 && field.repeat != 4) return {};
  const std::string name = lower_case(field.name);
  for (const char* start : {"xyz", "pos", "point", "coord", "vert"}) {
    if (name.starts_with(start)) return {"x", "y", "z"};
  }
  if (name.starts_with("rgb") || name.starts_with("colo")) return {"r", "g", "b"};
  if (name.starts_with("normal")) return {"nx", "ny", "nz"};
  return {};
}

Table structured_table(const NpyHeader& header, const char* start) {
  Table table{.rows = header.items};
  for (const NpyField& field : header.fields) {
    const int64_t size = size_of(field.column.type);
    const char* part = start;
    for (std::string& name : part_names(field.column)) {
      table.names.push_back(std::move(name));
      table.columns.push_back({part, header.item_size, field.column.type, field.big_endian});
      part += size;
    }
    start += size * field.column.repeat;
  }
  return table;
}

Table plain_table(const NpyHeader& header, const char* start, bool by_column) {
  const int64_t width = plain_width(header);
  const int64_t size = header.item_size;
  Table table{.rows = header.items / width};
  for (int64_t column = 0; column < width; ++column) {
    table.columns.push_back({start + column * size * (by_column ? table.rows : 1), by_column ? size : width * size,
                             header.fields[0].column.type, header.fields[0].big_endian});
  }
  if (is_transposed(header)) table.notes.emplace_back("Each column of the array was read as a point.");
  return table;
}

void name_plain_columns(Table& table) {
  if (table.columns.size() == 5) {
    table.names = {"x", "y", "z", "amplitude", "phase"};
    return;
  }
  TableSample sample(table.columns.size());
  for (int64_t row = 0; row < table.rows; row += 1 + table.rows / 4096) {
    for (size_t column = 0; column < sample.size(); ++column) sample[column].push_back(table.columns[column][row]);
  }
  table.names = guess_names(sample, false);
  if (table.names.size() > 3) table.notes.push_back(note_on_guess(table.names));
}

}  // namespace

void check_npy_cloud_header(std::string_view start) { check_point_count(point_count(parse_npy_header(start))); }

Cloud read_npy_cloud(const SceneFile& file) {
  check_npy_cloud_header(file.bytes);
  const NpyHeader header = parse_npy_header(file.bytes);
  if (header.is_complex()) return {.field = decode_complex_npy(file.bytes)};
  header.require_data(file.bytes);

  // A matrix is read in place, in whichever order it is stored.
  Bulk<char> storage;
  const bool matrix = header.shape.size() == 2;
  Table table = header.structured ? structured_table(header, header.in_c_order(storage))
                : matrix ? plain_table(header, &header.data.front(), header.fortran_order != is_transposed(header))
                         : plain_table(header, header.in_c_order(storage), false);
  if (!file.settings.columns.empty()) {
    table.names = given_names(file.settings.columns, std::ssize(table.columns));
  } else if (!header.structured) {
    name_plain_columns(table);
  }

  const std::vector<Column> columns = columns_named(table.names);
  const ColumnMap mapping = map_columns(columns);
  require_position(mapping, columns);
  CloudWriter writer(mapping, table.rows, file.workers);
  writer.put_all(table.columns);
  Cloud cloud = writer.finish();
  cloud.notes.insert(cloud.notes.begin(), table.notes.begin(), table.notes.end());
  return cloud;
}

}  // namespace holosum
