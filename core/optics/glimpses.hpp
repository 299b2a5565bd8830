// An eye's view of any size, in tiles. The rays from a tile to the pupil cross a small part of the hologram, so a
// glimpse needs no more of it, and its transforms are only as large as the tile and the pupil together.
#pragma once

#include <vector>

#include "core/optics/propagator.hpp"
#include "core/optics/setup.hpp"

namespace holosum {

/// The pixels of the settings' field of view, for an eye. They are texels, or squares of them where there would be more
/// than 4096 times `oversample` along a side.
Grid eye_pixels(const Settings& settings);

/// Those that any light reaches, of each plane of focus. Throws InputError if none reaches the pupil.
std::vector<Glimpse> plan_glimpses(const Beam& beam, const Views& views);

/// The bytes of the arrays that the largest of them needs.
double glimpse_bytes(const Beam& beam, const Views& views);

Grid part_of(const Grid& whole, const Region& texels);

/// One channel of some of a hologram's texels, as a hologram of their own.
struct FramePart {
  Region in_frame;  ///< Where the calibration's flips put them.
  Setup setup;
};
FramePart part_of(const Setup& setup, int channel, const Region& texels);

}  // namespace holosum
