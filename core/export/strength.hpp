#pragma once

#include "core/export/team.hpp"
#include "core/pipeline/band_renderer.hpp"

namespace holosum {

/// Each channel's strength, which the first band's encoding already needs. It comes from the exact sum at a seeded
/// sample of texels or, where a sample cannot tell, from summing every band. It is the same for a team of any size.
std::vector<FieldStrength> estimate_strengths(BandRenderer& renderer, int64_t number, Team& team,
                                              const std::stop_token& stop);

}  // namespace holosum
