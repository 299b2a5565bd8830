// An NPY array as a scene: a table of points, plain or structured, a picture, or a complex field.
#include <algorithm>

#include "core/io/read/array_cloud.hpp"
#include "core/io/read/cloud_writer.hpp"
#include "core/io/read/matrix.hpp"
#include "core/io/read/npy.hpp"
#include "core/io/read/npy_header.hpp"

namespace holosum {
namespace {

/// No more than there are, whichever way a matrix is read.
int64_t fewest_points(const NpyHeader& header) {
  if (header.structured || header.is_complex()) return header.items;
  if (header.shape.empty()) refuse("points have the shape (N, 3) or the like, not {}", header.shape_text());
  return header.shape.size() == 2 ? std::ranges::max(header.shape) : header.items / header.shape.back();
}

Cloud read_structured(const NpyHeader& header, const char* start, const SceneFile& file) {
  std::vector<std::string> names;
  std::vector<Strided> columns;
  for (const NpyField& field : header.fields) {
    const int64_t size = size_of(field.column.type);
    const char* part = start;
    for (std::string& name : part_names(field.column)) {
      names.push_back(std::move(name));
      columns.push_back({part, header.item_size, field.column.type, field.big_endian});
      part += size;
    }
    start += size * field.column.repeat;
  }
  if (!file.settings.columns.empty()) names = given_names(file.settings.columns, std::ssize(columns));
  return cloud_of_columns(names, columns, header.items, file.workers);
}

}  // namespace

void check_npy_cloud_header(std::string_view start) { check_point_count(fewest_points(parse_npy_header(start))); }

Cloud read_npy_cloud(const SceneFile& file) {
  check_npy_cloud_header(file.bytes);
  const NpyHeader header = parse_npy_header(file.bytes);
  if (header.is_complex()) return {.field = decode_complex_npy(file.bytes)};
  header.require_data(file.bytes);

  Bulk<char> storage;
  if (header.structured) return read_structured(header, header.in_c_order(storage), file);
  // A matrix is read in place, in whichever order it is stored.
  const bool in_place = header.shape.size() == 2;
  const Strided values{in_place ? header.data.data() : header.in_c_order(storage), header.item_size,
                       header.fields[0].column.type, header.fields[0].big_endian};
  return cloud_of_array({header.shape, values, in_place && header.fortran_order}, file);
}

}  // namespace holosum
