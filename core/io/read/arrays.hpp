// Fields and maps, from whichever format holds them. `variable` is FileSettings::variable. All throw InputError.
#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

#include "core/data/complex_array.hpp"
#include "core/io/read/float_picture.hpp"

namespace holosum {

class MatFile;
struct MatVariable;

/// From NPY or MAT.
ComplexArray read_field(const std::filesystem::path& path, std::string_view variable);

/// H x W, or H x W x colours. MATLAB stores a field that has no imaginary part as real.
ComplexArray field_of(MatFile& file, const MatVariable& variable);

/// A value or three for each pixel, from NPY, MAT or a picture of floats; nothing for any other file. Of a complex
/// array it is the phase, and `is_phase` is set, unless that is null: then one is refused.
std::optional<FloatPicture> decode_map(std::string_view bytes, const std::filesystem::path& path,
                                       std::string_view variable, bool* is_phase = nullptr);

}  // namespace holosum
