// Numbers in half a float's room, for the arrays that fill the optimiser's memory.
#pragma once

#include <bit>

#include "core/base/complex.hpp"

namespace holosum::picture {

/// The upper half of a float: all of its range, and an error 55 dB under the value.
struct Brief {
  uint16_t bits;

  HOLOSUM_HD static Brief of(float value) {
    return {static_cast<uint16_t>((std::bit_cast<uint32_t>(value) + 0x8000) >> 16)};
  }
  [[nodiscard]] HOLOSUM_HD float value() const { return std::bit_cast<float>(uint32_t{bits} << 16); }
};

struct alignas(4) BriefComplex {
  Brief re, im;

  HOLOSUM_HD static BriefComplex of(Complex value) { return {Brief::of(value.re), Brief::of(value.im)}; }
  [[nodiscard]] HOLOSUM_HD Complex value() const { return {re.value(), im.value()}; }
};

}  // namespace holosum::picture
