// Finds the table in a file of delimited text: its separator, its decimal mark and its first row.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "core/io/read/cells.hpp"

namespace holosum {

/// In the order that settles a tie.
inline constexpr std::array kSeparators{';', '\t', ',', '|', ' '};

struct DelimitedText {
  Dialect dialect;
  char ending = '\n';
  int64_t width = 0;                        ///< The usual number of cells in a row.
  std::vector<std::string_view> preamble;   ///< Titles, comments, the header and a count, in their order.
  std::string_view body;                    ///< From the first row of numbers on.
  std::vector<std::string_view> summaries;  ///< Its lines that are labelled Total, Mean or the like, and hold no data.
};

/// Throws InputError if there are no numbers.
DelimitedText find_table(std::string_view bytes);

/// Throws InputError unless the bytes start as text does.
void require_text(std::string_view bytes);

/// A preamble line without the marks that make it a comment.
std::string_view uncommented(std::string_view line);

}  // namespace holosum
