// What is found out about a list of spots on the host. Messages count its spots from 1.
#pragma once

#include "core/optics/modulation.hpp"
#include "core/solve/spots/spots.hpp"

namespace holosum::spots {

/// A frame of a move is named to the user if it is less even than this, or turns a phase by more radians.
inline constexpr double kLeastUniformity = 0.9, kMostTurn = 0.3;

/// From a spot's peak to its first zero along x and y under an even beam, and its depth of focus. In free space, the
/// least of any spot's.
Triple spot_size(std::span<const Source> spots, const Sum& sum);

/// Throws InputError unless the solver can take so many spots, all are in reach, and some are on.
void require_spots(const SpotList& list, const Sum& sum);

/// Throws InputError for the first spot that is not finite, or that the hologram can send no light to.
void require_reach(const SpotList& list, const Sum& sum);

/// Throws InputError for the first two spots that lie within a thousandth of a spot's size.
void require_apart(const SpotList& list, const Sum& sum);

/// A flag for each spot that is switched off, and can be darkened because it lies clear of the others. None if all are
/// on.
std::vector<uint8_t> find_dark(const SpotList& list, const Triple& size);

/// Sentences for the user, on spots that overlap one another or the zero order.
std::vector<std::string> notes_on(const SpotList& list, const Modulation& modulation, int channel);

/// The greatest amplitude, and the sum of the intensities.
float brightest(const SpotList& list);
double power_of(const SpotList& list);

/// Phases to start from, in turns. They are random; but with `lattice`, spots in evenly spaced rows get a chirp.
std::vector<float> first_phases(std::span<const Source> spots, uint64_t seed, bool lattice);

/// The distinct depths of the spots or, if there are more than `most`, that many from the least to the greatest.
std::vector<double> planes_of(std::span<const Source> spots, int most);

/// How far a spot went in one move.
using Stride = std::array<float, 3>;

struct Motion {
  float onward = 0;  ///< How much of the move before this one repeats: 1 at a steady speed, and 0 after a sharp turn.
  bool amplitudes_change = false;
};

/// Of the same spots in two lists. It fills `strides`; `earlier` are those of the move before, or none.
Motion compare_lists(std::span<const Source> from, std::span<const Source> to, std::span<const Stride> earlier,
                     std::vector<Stride>& strides);

}  // namespace holosum::spots
