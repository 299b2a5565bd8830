// A bench that was fitted to photographs, and the file that keeps it.
#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <vector>

#include "core/optics/bench.hpp"

namespace holosum {

/// Where the camera sees a place: a cubic in x and y for the column, and one for the row. Places are in metres, on the
/// axes of a frame that is not flipped. Pixels are counted from the centre of the first one.
struct CameraMap {
  static constexpr int kTerms = 10;
  std::array<int64_t, 2> size{};                      ///< Columns and rows.
  std::array<std::array<double, kTerms>, 2> cubic{};  ///< Of 1, x, y, x^2, x y, y^2, x^3, x^2 y, x y^2 and y^3.
  double black = 0;                                   ///< The count of an unlit pixel, as a share of the full scale.

  [[nodiscard]] static std::array<double, kTerms> terms(const Pair& place);
  [[nodiscard]] Pair pixel(const Pair& place) const;
  /// Throws InputError unless a picture has this camera's size.
  void require_size(int64_t width, int64_t height) const;
};

/// How one wavelength was measured.
struct Measurement {
  std::optional<double> fourier_lens;  ///< With one, the camera lay in its back focal plane.
  double camera_z = 0;                 ///< Otherwise it was focused here: negative is behind the modulator.
  Pair aperture{1, 1};                 ///< Of the iris, as shares of the grid's highest frequency.
  CameraMap camera;
  /// The rms error of the predicted amplitude over the rms amplitude, on the photographs that were fitted and on those
  /// that were kept back.
  double seen_error = 0, held_out_error = 0;
};

/// Each channel has every table and a fill factor. Its response may fall as the level rises.
struct FittedBench {
  std::array<int64_t, 2> size{};
  Pair pitch{};
  int bits = 8;
  std::vector<double> wavelengths;
  std::vector<Bench> channels;            ///< One for each wavelength,
  std::vector<Measurement> measurements;  ///< and likewise.

  /// The channel within half a nanometre of this wavelength, if there is one.
  [[nodiscard]] std::optional<int> channel_at(double wavelength) const;
  /// Throws InputError unless it is for such a modulator.
  void require_modulator(const std::array<int64_t, 2>& other_size, const Pair& other_pitch, int other_bits) const;
  /// Takes the channels of another fit of this modulator, each in place of any that has its wavelength.
  void add(const FittedBench& other);
};

/// Scales the amplitudes to a mean square of 1.
std::shared_ptr<const MeasuredBeam> normalised_beam(std::vector<float> amplitudes);

/// Throws InputError.
FittedBench read_bench_file(const std::filesystem::path& path);
/// The same. Every call of a library looks at the file again, so the latest is kept for as long as it is unchanged.
std::shared_ptr<const FittedBench> kept_bench_file(const std::filesystem::path& file);
/// The bench in a file with these channels added, or they alone if the file is missing or empty. Throws InputError.
FittedBench added_to_file(const FittedBench& fitted, const std::filesystem::path& path);
/// It replaces the file whole or not at all. Throws InputError if the path cannot be written.
void write_bench_file(const FittedBench& fitted, const std::filesystem::path& path);

}  // namespace holosum
