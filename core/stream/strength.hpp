#pragma once

#include "core/stream/band_renderer.hpp"
#include "core/stream/team.hpp"

namespace holosum {

/// Each channel's strength, which the first band's encoding already needs. It comes from the exact sum at a seeded
/// sample of texels or, where a sample cannot tell, from summing every band. It is the same for a team of any size.
std::vector<FieldStrength> estimate_strengths(BandRenderer& renderer, int64_t number, Team& team,
                                              const std::stop_token& stop);

}  // namespace holosum
