// A frame or a correction as delimited text: a grey level in each cell.
#pragma once

#include "core/io/read/number_table.hpp"

namespace holosum {

/// Where they are usual, 1.000 beside 0.250 is no thousand.
enum class Fractions { kRare, kUsual };

struct LevelTable : NumberTable {
  bool santec = false;  ///< Its corner says Y/X, so its levels are of 10 bits.
};

/// A first row that numbers the columns, and the first column that then numbers the rows, are checked and left out.
/// Throws InputError.
LevelTable read_level_table(const std::filesystem::path& path);

/// The same for a file's bytes in memory.
LevelTable decode_level_table(std::string_view bytes, Fractions fractions = Fractions::kRare);

}  // namespace holosum
