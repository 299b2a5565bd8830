#pragma once

#include <span>

#include "core/base/complex.hpp"
#include "core/io/write/output_file.hpp"

namespace holosum {

/// The most that a variable may have in the version that MATLAB, Octave and SciPy all read.
inline constexpr int64_t kMostMatBytes = (int64_t{1} << 31) - 1024;

/// One variable in single precision, H x W or H x W x channels: `field` of Complex values, or `intensity` of floats.
/// They come as [channel][row][column].
template <class Value>
void write_mat(OutputFile& file, std::span<const Value> values, int64_t height, int64_t width);

}  // namespace holosum
