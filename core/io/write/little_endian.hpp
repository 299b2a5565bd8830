#pragma once

#include <cstdint>
#include <string>

namespace holosum {

/// Appends the lowest `bytes` bytes of a number to a file's header.
inline void append_little_endian(std::string& header, std::uint64_t number, int bytes) {
  for (int i = 0; i < bytes; ++i) header += static_cast<char>(number >> (8 * i));
}

}  // namespace holosum
