// Gaussian splats: what their formats share.
#pragma once

#include <array>
#include <numbers>

#include "core/io/read/formats.hpp"
#include "core/io/read/ply_body.hpp"

namespace holosum {

/// A colour is mid-grey plus its harmonic of degree 0 times this.
inline constexpr double kConstantHarmonic = std::numbers::inv_sqrtpi / 2;

/// The highest degree, up to 3, that this many coefficients to a channel make up.
constexpr int harmonic_degree_of(int64_t count) { return count >= 15 ? 3 : count >= 8 ? 2 : count >= 3 ? 1 : 0; }

/// What Cloud promises of a splat, from any numbers at all.
Cloud::Splat valid_splat(Cloud::Splat splat);

/// A unit quaternion from the three components that are not its `largest`, which is positive.
std::array<float, 4> from_smallest_three(const std::array<float, 3>& three, uint32_t largest);

/// SuperSplat's compressed PLY: each run of 256 splats has bounds, and each splat its place within them.
class CompressedSplats {
 public:
  void read_chunks(PlyBody& body, const PlyElement& element);
  Cloud read_splats(PlyBody& body, const PlyElement& element) const;
  static void read_harmonics(PlyBody& body, const PlyElement& element, Cloud& cloud);

 private:
  /// Of x, y and z, of red, green and blue, and of the logarithms of the three radii.
  struct Bounds {
    std::array<double, 9> least, greatest;
  };
  std::vector<Bounds> chunks_;
};

}  // namespace holosum
