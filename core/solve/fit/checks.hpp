// What can be wrong with photographs. Each check throws InputError, with the cause and what to do.
#pragma once

#include <span>

#include "core/solve/fit/rig.hpp"

namespace holosum::fit {

/// In counts.
struct Exposure {
  int black = 0;         ///< Of the darkest pixels.
  int bright = 0;        ///< Of the brightest fiftieth of what is lit.
  int peak = 0;          ///< Of the brightest few.
  double saturated = 0;  ///< The share of the bright pixels that are.

  /// `lit` is the share of the pixels that the frame should light. With 0, `bright` is that of one spot.
  static Exposure of(const Photograph& photograph, double lit = 1);
};

void require_exposed(const Capture& capture);

/// Two photographs must have one size, and differ if their frames do.
void require_fresh(const Capture& earlier, const Capture& later);

/// Two photographs of one frame must agree. It returns how many pixels the later has moved by.
double drift(const Capture& earlier, const Capture& later);
[[noreturn]] void refuse_moved(const Capture& earlier, const Capture& later);

/// The sizes and the exposure of all, and that each follows its frame.
void require_usable(const Rig& rig, std::span<const Capture> captures);

}  // namespace holosum::fit
