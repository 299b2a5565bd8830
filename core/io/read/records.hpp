// Binary tables, as PLY, PCD, NPY and LAS store them.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "core/io/read/columns.hpp"

namespace holosum {

int64_t record_size(std::span<const Column> columns);

/// Each column's first value in packed records at the start of `records`.
std::vector<Strided> record_columns(std::span<const Column> columns, std::string_view records, bool big_endian = false);

/// Throws unless `rest`, a part of `file`, holds `count` records of `size` bytes. `what` names them.
void require_records(std::string_view file, std::string_view rest, int64_t count, int64_t size, std::string_view what);

/// Throws if `rest` holds a further record, which means that the header's count is too small. Padding is allowed.
void require_no_more_records(std::string_view file, std::string_view rest, int64_t size);

}  // namespace holosum
