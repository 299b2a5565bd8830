#pragma once

#include <libdeflate.h>

#include <cstdint>
#include <span>

namespace holosum {

/// The CRC-32 of what `before` is the CRC-32 of, followed by these values.
template <class Values>
uint32_t checksum(uint32_t before, const Values& values) {
  const std::span<const std::byte> bytes = std::as_bytes(std::span(values));
  return bytes.empty() ? before : libdeflate_crc32(before, bytes.data(), bytes.size());
}

}  // namespace holosum
