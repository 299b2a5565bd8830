// A modulator's look-up table, from the ways that labs write one down.
#pragma once

#include <vector>

#include "core/io/read/number_table.hpp"
#include "core/optics/calibration.hpp"

namespace holosum {

/// One response for every wavelength, or one each. The table holds columns of grey levels, and one of these:
/// - nothing else, or a first column that counts the rows: each row is an equal step of phase or transmission;
/// - a column headed `phase` (radians, or `phase_deg`) or `transmission`: the points are joined by straight lines.
///   Here it may instead be the measured columns that are one per wavelength, against one column of grey levels.
/// Throws InputError.
std::vector<Response> responses_from_table(const NumberTable& table, Encoding encoding, int bits);

/// Whether it gives, for each grey level of a frame, a level of a 12-bit drive, which no frame of `bits` would use.
bool holds_drive_levels(const NumberTable& table, int bits);

}  // namespace holosum
