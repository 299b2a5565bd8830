// How a large hologram is cut up. The cut changes the field's last bits, so it follows from the settings alone: not
// from free memory, the outputs or the number of processes.
#pragma once

#include <algorithm>

#include "core/settings/settings.hpp"

namespace holosum {

/// Rows of the frame, from the top, in bands of equal height but for the last.
struct Bands {
  int64_t height = 1, rows = 1;
  bool flipped = false;  ///< By flip-y, which turns the frame over but not the field.

  [[nodiscard]] int64_t count() const { return ceil_div(height, rows); }
  [[nodiscard]] int64_t first_row(int64_t band) const { return band * rows; }
  [[nodiscard]] int64_t rows_of(int64_t band) const { return std::min(rows, height - first_row(band)); }
  /// The band's first row in the field.
  [[nodiscard]] int64_t field_row(int64_t band) const {
    return flipped ? height - first_row(band) - rows_of(band) : first_row(band);
  }
  bool operator==(const Bands&) const = default;
};

/// One band, for a hologram that is computed whole. Otherwise `rows` is a multiple of 16, as TIFF's tiles must be.
Bands plan_bands(const Settings& settings);

/// One band's part of a sum.
Sum band_sum(const Sum& whole, const Bands& bands, int64_t band);

/// One channel of one band of one frame: what is summed, and encoded, at a time.
struct Piece {
  int64_t number = 0, band = 0;
  int channel = 0;
  auto operator<=>(const Piece&) const = default;
};

inline bool is_banded(const Settings& settings) { return plan_bands(settings).count() > 1; }

}  // namespace holosum
