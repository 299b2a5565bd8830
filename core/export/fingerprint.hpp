// All that a frame's bytes depend on. Bands belong in one file only if their fingerprints are equal.
#pragma once

#include <string>

#include "core/pipeline/pipeline.hpp"

namespace holosum {

/// The CRC-32 of a file. That of none is an empty one's.
uint32_t file_checksum(const std::filesystem::path& path);

/// A line for the build, each setting that matters, the kind of device, and checksums of the sources and the other
/// inputs.
std::string fingerprint(Pipeline& pipeline, int64_t number);

/// The first difference between two fingerprints, as "pitch is 8um, not 6um".
std::string first_difference(const std::string& found, const std::string& expected);

}  // namespace holosum
