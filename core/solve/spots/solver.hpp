// A list of spots -> a frame that gives each its share of the light. docs/spots.md has the method.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include "core/optics/optics.hpp"
#include "core/solve/operator.hpp"
#include "core/solve/spots/spots.hpp"

namespace holosum {

class CpuExecutor;

/// When a search ends: at the first frame that is so even, or with the most even one of so many.
struct SpotGoal {
  int steps = kUsualSpotSteps;
  double uniformity = 2;
  // The rest is for a move.
  double slack = 0;  ///< How far each phase may stray in a frame, in radians, before it is pulled back.
  /// Holds the spots' depth at this share of the last frame's, and scatters the light that is left over.
  std::optional<double> depth;
  /// Of the way to the end that steer() was given. The caller then vouches for the list.
  std::optional<double> progress;
};

struct SpotMonitor {
  std::stop_token stop;
  std::function<void(double done)> on_step;
};

/// How a frame's weights and its spots' values are scaled. Each is for the spot of this amplitude in the list.
struct SpotScales {
  float amplitude = 1, weight = 1, value = 1;
  float held = 0;     ///< The value that is held, or 0.
  float ceiling = 0;  ///< While it is: see LightPath::show().
};

/// All that a solver needs to go on from a frame.
struct SpotMemory {
  SpotList list;
  std::vector<Complex> weights, phases, values;
  SpotScales scales;
};

/// It keeps its spots, their frame and its allocations. After InputError they are as they were. After any other
/// exception, only set_up(), solve(), judge() and recall() may come next.
class SpotSolver {
 public:
  virtual ~SpotSolver() = default;

  /// Of one channel. It forgets the spots and the camera's corrections.
  virtual void set_up(const Setup& setup, const EngineOptions& options) = 0;

  /// Starts afresh. Each `variant` starts from other phases, and only 0 from those that suit a lattice.
  virtual SpotScore solve(SpotList list, int steps, uint64_t seed, int64_t variant, const SpotMonitor& monitor) = 0;
  /// The same spots in other places, or with other amplitudes. Each keeps its phase, as far as the goal asks.
  virtual SpotScore move(SpotList list, const SpotGoal& goal, const SpotMonitor& monitor) = 0;
  /// See spots::Corrections::learn(). The score is against the new aims.
  virtual SpotScore correct(std::span<const double> measured, double gain, int steps, const SpotMonitor& monitor,
                            std::vector<std::string>& notes) = 0;
  /// Takes a frame that was made elsewhere, for the calls that only look.
  virtual SpotScore judge(SpotList list, Levels frame) = 0;

  /// With the same setup, recall() makes ready for move(). It leaves frame() as it is.
  [[nodiscard]] virtual SpotMemory memory() const = 0;
  virtual void recall(const SpotMemory& memory) = 0;
  /// What solve() would come to. The solver stays as it was.
  virtual SpotMemory try_out(SpotList list, int steps, uint64_t seed, const SpotMonitor& monitor) = 0;
  /// Moves that have a `progress` turn the first spots' phases steadily to those of `end`.
  virtual void steer(const SpotMemory& end) = 0;
  /// Forgets the other spots.
  virtual void keep_first(int64_t count) = 0;

  /// Its band limit is within the iris.
  [[nodiscard]] virtual const Sum& sum() const = 0;
  /// From a spot's peak to its edge along x and y under the beam, and its depth of focus.
  [[nodiscard]] virtual Triple spot_size() const = 0;
  [[nodiscard]] virtual std::optional<Triple> zero_order() const = 0;
  [[nodiscard]] virtual const SpotList& list() const = 0;
  [[nodiscard]] virtual const DeviceFrame& frame() const = 0;
  /// The frame's light at each spot. Its squared magnitude is the spot's intensity.
  [[nodiscard]] virtual std::vector<Complex> values() const = 0;
  /// The same at other places, on a scale of its own.
  virtual std::vector<Complex> light_at(const SpotList& places) = 0;
  /// In the spots' planes or, if they have many, in a few that span them.
  virtual Ghost worst_ghost(const std::stop_token& stop) = 0;
};

/// What a solver is made from. The kernels and the optics must outlive it.
struct SpotParts {
  engine::Kernels& kernels;
  Optics& optics;
  std::unique_ptr<WaveSum> lens;
};

std::unique_ptr<SpotSolver> make_cpu_spot_solver(const CpuExecutor& executor, SpotParts parts);

}  // namespace holosum
