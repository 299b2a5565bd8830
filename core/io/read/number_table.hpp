#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "core/data/bulk.hpp"

namespace holosum {

struct NumberTable {
  std::vector<std::string> names;     ///< The header's cells, each with any unit under it; empty if there is none.
  std::vector<std::string> left_out;  ///< The names that head no number.
  int64_t rows = 0, columns = 0;      ///< Both at least 1.
  Bulk<double> values;                ///< [row][column], all finite.

  [[nodiscard]] double at(int64_t row, int64_t column) const { return values[row * columns + column]; }
};

/// Delimited text, such as a look-up table, with any separator, title rows, comments and empty rows.
/// Columns without any number are left out. Throws InputError, which names the line.
NumberTable read_number_table(const std::filesystem::path& path);

/// The same for a file's bytes in memory.
NumberTable decode_number_table(std::string_view bytes);

}  // namespace holosum
