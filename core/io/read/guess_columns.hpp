#pragma once

#include <string>
#include <vector>

namespace holosum {

/// Some rows of a table, as [column][row], with NaN for a cell that is no number.
using TableSample = std::vector<std::vector<double>>;

/// Names for the columns of a table that has no header, from their values. Throws InputError where two readings fit.
/// `intensity_first` settles seven columns as PTS defines them.
std::vector<std::string> guess_names(const TableSample& sample, bool intensity_first);

/// Whether any three columns after the position have the values of a colour.
bool may_hold_colour(const TableSample& sample);

/// Whether three columns from `first` on have unit length, apart from the zeros and NaNs that stand for an unknown
/// normal.
bool are_unit_vectors(const TableSample& sample, size_t first);

/// Tells the user what was guessed, and how to correct it.
std::string note_on_guess(const std::vector<std::string>& names);

}  // namespace holosum
