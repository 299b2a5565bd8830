// Which sum is wanted, and how it is to be evaluated.
#pragma once

#include <optional>

#include "core/engine/geometry.hpp"
#include "core/engine/visibility.hpp"

namespace holosum {

/// What a Fourier lens focuses into. It keeps the sine condition.
struct Objective {
  double index = 1;          ///< Of the medium about the focus.
  std::optional<double> na;  ///< Light further than this many focal lengths from the axis is blocked.
  bool paraxial = false;     ///< Depth is a quadratic phase, whatever the angle.
  bool operator==(const Objective&) const = default;
};

struct Sum {
  Grid grid;
  double wavelength = 532e-9;
  std::optional<BandLimit> band_limit = BandLimit{};
  /// The hologram that `grid` is a band of, if it is one. The tolerance then holds over all its bands together, which
  /// is much cheaper: a band that a source only grazes need not get that faint light right by itself.
  std::optional<Grid> whole;
  /// The focal length of a lens with the grid in its front focal plane. Positions are then from its back focus.
  std::optional<double> fourier_lens;
  Visibility visibility;  ///< Of the sources that it is asked for.
  Objective objective;    ///< Of that lens.

  /// For the sources from `first` on.
  [[nodiscard]] Sum from(size_t first) const {
    Sum rest = *this;
    rest.visibility = visibility.from(first);
    return rest;
  }
  bool operator==(const Sum&) const = default;
};

enum class Engine { kAuto, kDirect, kEnvelope };

/// How to evaluate it. Only the engine, the tolerance and the workspace can change the field's bytes.
struct EngineOptions {
  Engine engine = Engine::kAuto;
  double tolerance = 1e-3;
  double launch_budget = 50e-3;       ///< Seconds.
  int64_t workspace = 2'000'000'000;  ///< Bytes, beyond the sources and the field.
  int block_size = 256;               ///< Threads per block of the direct kernel: 32, 64, 128, 256 or 512.
  bool operator==(const EngineOptions&) const = default;
};

}  // namespace holosum
