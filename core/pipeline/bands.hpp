// How a large hologram is cut up. The cut changes the field's last bits, so it follows from the settings alone: not
// from free memory, the outputs or the number of processes.
#pragma once

#include <algorithm>

#include "core/settings/settings.hpp"

namespace holosum {

/// Rows of the frame, from the top, in bands of equal height but for the last.
struct Bands {
  int64_t height = 1, rows = 1;

  [[nodiscard]] int64_t count() const { return ceil_div(height, rows); }
  [[nodiscard]] int64_t first_row(int64_t band) const { return band * rows; }
  [[nodiscard]] int64_t rows_of(int64_t band) const { return std::min(rows, height - first_row(band)); }
};

/// One band, for a hologram that is computed whole. Otherwise `rows` is a multiple of 16, as TIFF's tiles must be.
Bands plan_bands(const Settings& settings);

/// One band's part of a sum, and its first row in the field, which flip-y does not turn over as it does the frame.
struct BandSum {
  Sum sum;
  int64_t field_row;
};
BandSum band_sum(const Sum& whole, const Bands& bands, int64_t band, bool flip_y);

inline bool is_banded(const Settings& settings) { return plan_bands(settings).count() > 1; }

}  // namespace holosum
