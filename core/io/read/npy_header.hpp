#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/data/bulk.hpp"
#include "core/io/read/columns.hpp"

namespace holosum {

struct NpyField {
  Column column;  ///< Text and padding appear as bytes without a name.
  bool big_endian = false;
  bool complex = false;  ///< Each value is then two of the column's.
};

struct NpyHeader {
  std::vector<NpyField> fields;  ///< A plain array has one, without a name.
  bool structured = false, fortran_order = false;
  std::vector<int64_t> shape;
  int64_t items = 1, item_size = 0;
  std::string_view data;  ///< The rest of the file, not yet checked against `items`.

  [[nodiscard]] bool is_complex() const { return !structured && fields[0].complex; }
  [[nodiscard]] std::string shape_text() const;

  /// Throws unless `data` holds all items.
  void require_data(std::string_view file) const;

  /// The items in C order: `data` itself, or a copy in `storage`.
  const char* in_c_order(Bulk<char>& storage) const;
};

NpyHeader parse_npy_header(std::string_view bytes);

}  // namespace holosum
