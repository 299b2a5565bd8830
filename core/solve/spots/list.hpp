// What is found out about a list of spots on the host. Messages count its spots from 1.
#pragma once

#include "core/solve/spots/solver.hpp"

namespace holosum::spots {

/// Throws InputError for the first spot that is not finite, or that the hologram can send no light to.
void require_reach(const SpotList& list, const Sum& sum);

/// Throws InputError for the first two spots that lie within a thousandth of a spot's size.
void require_apart(const SpotList& list, const Sum& sum);

/// Sentences for the user, on spots that overlap one another or the zero order.
std::vector<std::string> notes_on(const SpotList& list, const Modulation& modulation, int channel);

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

/// Multiplies each spot's `trim` by what would bring its measured intensity `gain` of the way to its share.
/// Throws InputError, and then leaves the trims as they were.
void trim_by(std::span<const double> measured, double gain, const SpotList& list, std::span<float> trims);

}  // namespace holosum::spots
