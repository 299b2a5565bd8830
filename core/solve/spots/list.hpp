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

/// Multiplies each spot's `trim` by what would bring its measured intensity `gain` of the way to its share.
/// Throws InputError, and then leaves the trims as they were.
void trim_by(std::span<const double> measured, double gain, const SpotList& list, std::span<float> trims);

}  // namespace holosum::spots
