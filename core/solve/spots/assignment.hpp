// Which atom goes to which place.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace holosum::spots {

using Site = std::array<float, 3>;

/// For each place, the number of its atom. There are at least as many atoms as places.
///
/// No two places could lower the sum of the squared distances by exchanging their atoms. So if all set out and arrive
/// together, on straight paths, two atoms never come nearer than 1 / sqrt(2) of the lesser of their first and their
/// last distance.
std::vector<uint32_t> assign_atoms(std::span<const Site> atoms, std::span<const Site> places);

}  // namespace holosum::spots
