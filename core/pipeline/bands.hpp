// How a large hologram is cut up. The cut changes the field's last bits, so it follows from the settings alone: not
// from free memory, the outputs or the number of processes.
#pragma once

#include <algorithm>

#include "core/device/span.hpp"
#include "core/settings/settings.hpp"

namespace holosum {

/// One channel of one band of one frame: what is summed, and encoded, at a time.
struct Piece {
  int64_t number = 0, band = 0;
  int channel = 0;
  auto operator<=>(const Piece&) const = default;
};

/// Rows of the frame, from the top, in bands of equal height but for the last.
struct Bands {
  int64_t width = 1, height = 1, rows = 1;
  bool flipped = false;  ///< By flip-y, which turns the frame over but not the field.

  [[nodiscard]] int64_t count() const { return ceil_div(height, rows); }
  [[nodiscard]] int64_t first_row(int64_t band) const { return band * rows; }
  [[nodiscard]] int64_t rows_of(int64_t band) const { return std::min(rows, height - first_row(band)); }
  /// The band's first row in the field.
  [[nodiscard]] int64_t field_row(int64_t band) const {
    return flipped ? height - first_row(band) - rows_of(band) : first_row(band);
  }
  /// These three are of a piece's place in a whole field.
  [[nodiscard]] int64_t texels_of(const Piece& piece) const { return rows_of(piece.band) * width; }
  [[nodiscard]] int64_t first_texel_of(const Piece& piece) const {
    return (piece.channel * height + field_row(piece.band)) * width;
  }
  template <class Value>
  [[nodiscard]] DeviceSpan<Value> part_of(DeviceSpan<Value> whole, const Piece& piece) const {
    return whole.subspan(first_texel_of(piece), texels_of(piece));
  }
  bool operator==(const Bands&) const = default;
};

/// One band, for a hologram that is computed whole. Otherwise `rows` is a multiple of 16, as TIFF's tiles must be.
Bands plan_bands(const Settings& settings);

/// One band's part of a sum.
Sum band_sum(const Sum& whole, const Bands& bands, int64_t band);

inline bool is_banded(const Settings& settings) { return plan_bands(settings).count() > 1; }

}  // namespace holosum
