#include "core/pipeline/bands.hpp"

#include <bit>

#include "core/optics/calibration.hpp"

namespace holosum {
namespace {

constexpr int64_t kFewestTexels = int64_t{1} << 24;  // More than any modulator has.
constexpr int64_t kBandTexels = int64_t{1} << 26;    // Half a gigabyte of field.
constexpr int64_t kRowMultiple = 16;
constexpr int64_t kBandsToShare = 16;
constexpr int64_t kLowestEfficientRows = 512;  // A lower band cuts the envelope engine's tiles short.

int64_t rows_per_band(const Settings& settings) {
  const auto [width, height] = settings.hologram.size;
  if (settings.band_rows) return kRowMultiple * ceil_div(*settings.band_rows, kRowMultiple);
  if (width * height < kFewestTexels) return height;
  // The host holds a band of every channel at once, and has room for three.
  const int64_t most = kBandTexels / width / ceil_div<int64_t>(std::ssize(settings.hologram.wavelengths), 3);
  const int64_t rows = std::min(std::max(height / kBandsToShare, kLowestEfficientRows), most);
  return static_cast<int64_t>(std::bit_floor<uint64_t>(std::max(rows, kRowMultiple)));
}

}  // namespace

Bands plan_bands(const Settings& settings) {
  Bands bands{settings.hologram.size[0], settings.hologram.size[1], rows_per_band(settings)};
  bands.flipped = settings.calibration.flip_y && bands.count() > 1;
  return bands;
}

Sum band_sum(const Sum& whole, const Bands& bands, int64_t band) {
  if (bands.count() == 1) return whole;
  Sum part = whole;
  part.grid = band_grid(whole.grid, {.flip_y = bands.flipped}, bands.first_row(band), bands.rows_of(band));
  part.whole = whole.grid;
  return part;
}

}  // namespace holosum
