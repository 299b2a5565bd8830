// Fields and maps, from whichever format holds them. `variable` is FileSettings::variable. All throw InputError.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string_view>

#include "core/data/complex_array.hpp"
#include "core/io/read/float_picture.hpp"
#include "core/io/read/scalar.hpp"

namespace holosum {

class MatFile;
struct MatVariable;

/// An array of real numbers where its file holds it.
struct RealValues {
  std::span<const int64_t> shape;
  Strided values;
  bool first_runs_fastest = false;
};

/// What an array of real numbers stands for, where a field is wanted.
enum class RealField {
  kUnknown,   ///< So it is refused.
  kPhase,     ///< In radians, of a field of amplitude 1.
  kAmplitude  ///< Of a field without an imaginary part, which MATLAB stores as real. A wrapped phase is refused.
};

/// From NPY or MAT.
ComplexArray read_field(const std::filesystem::path& path, std::string_view variable,
                        RealField real = RealField::kAmplitude);

/// H x W, or H x W x colours.
ComplexArray field_of(MatFile& file, const MatVariable& variable);
ComplexArray field_of(const RealValues& array);

FloatPicture map_of(const RealValues& array);
/// Of three axes, the planes are the first or the last, whichever is shorter. They lie one under another.
FloatPicture stack_of(const RealValues& array, int& planes);

/// Throws if values from `least` to `greatest` span one turn of radians, as a wrapped phase does.
void require_no_phase(double least, double greatest);

/// A value or three for each pixel, from NPY, MAT or a picture of floats; nothing for any other file. Of a complex
/// array it is the phase, and `is_phase` is set, unless that is null: then one is refused.
std::optional<FloatPicture> decode_map(std::string_view bytes, const std::filesystem::path& path,
                                       std::string_view variable, bool* is_phase = nullptr);

}  // namespace holosum
