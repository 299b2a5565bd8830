// Which way a table without names lies: a point to a row, a point to a column, or a triangle to a row.
#pragma once

#include <functional>

#include "core/io/read/guess_columns.hpp"
#include "core/settings/settings.hpp"

namespace holosum {

struct TableShape {
  int64_t rows = 0, columns = 0;
  bool is_array = false;  ///< As a program keeps it. Text is more often typed, a point to a line.
};

/// Never kAuto. `first_rows` is asked for only where the shape leaves a doubt. Throws InputError where the values do
/// too.
TableLayout choose_layout(const TableShape& shape, const std::function<TableSample()>& first_rows,
                          const FileSettings& settings);

/// Says what was chosen, where the table could have been meant another way.
void note_layout(TableLayout layout, int64_t rows, int64_t columns, const FileSettings& settings,
                 std::vector<std::string>& notes);

}  // namespace holosum
