#pragma once

#include <cstdint>
#include <span>

#include "core/io/read/cells.hpp"
#include "core/io/read/cloud_writer.hpp"
#include "core/io/read/lines.hpp"

namespace holosum {

struct RowFormat {
  std::span<const Column> columns;
  Dialect dialect;
  bool all_numbers = true;  ///< Otherwise, a cell that plays no role may hold anything.
  bool open_ended = false;  ///< A row may go on past its last column.
};

/// Fills the writer from the rows that begin at row `start`.
void put_text_rows(const Rows& rows, int64_t start, const RowFormat& format, CloudWriter& writer);

/// The next cell of `row`, which must be a number. `column` names it in the error.
double take_number(Cells& cells, std::string_view row, char decimal, std::string_view column);

/// Throws if anything but empty cells or a comment is left of `row`.
void require_row_end(Cells& cells, std::string_view row, int64_t width);

}  // namespace holosum
