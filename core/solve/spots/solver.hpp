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

namespace holosum {

class CpuExecutor;

inline constexpr int kUsualSpotSteps = 30;
inline constexpr int64_t kMostSpots = 4'000'000;

/// A spot is a Source, whose amplitude is the square root of the intensity that it should have, in any unit. With 0,
/// it is switched off. Its phase does not count.
struct SpotList {
  std::vector<Source> spots;
  std::string name;  ///< For messages.
};

struct SpotScore {
  double uniformity = 0;  ///< 1 - (max - min) / (max + min), of each spot's intensity over the one that it should have.
  double efficiency = 0;  ///< The sum of the spots' intensities, with the light of any that overlap counted once.
};

/// The brightest light that is no spot's.
struct Ghost {
  double intensity = 0;  ///< Over the mean of the spots'.
  Triple position{};
};

/// When a search ends: at the first frame that is so even, or with the most even one of so many.
struct SpotGoal {
  int steps = kUsualSpotSteps;
  double uniformity = 2;
  /// Of a move: how far each phase may stray, in radians, before it is pulled back. With none given, the phases are
  /// held exactly if that leaves the spots even; a lattice that is stretched needs some slack.
  std::optional<double> slack = 0;
};

struct SpotMonitor {
  std::stop_token stop;
  std::function<void(double done)> on_step;
};

/// All that a solver needs to go on from a frame.
struct SpotMemory {
  SpotList list;
  std::vector<Complex> weights, phases;
  std::vector<float> trims;
  float weight_per_amplitude = 1;
};

/// It keeps its spots, their frame and its allocations. After InputError they are as they were. After any other
/// exception, only set_up(), solve(), judge() and recall() may come next.
class SpotSolver {
 public:
  virtual ~SpotSolver() = default;

  /// Of one channel. It forgets the spots.
  virtual void set_up(const Setup& setup, const EngineOptions& options) = 0;

  /// Starts afresh. Each `variant` starts from other phases, and only 0 from those that suit a lattice.
  virtual SpotScore solve(SpotList list, int steps, uint64_t seed, int64_t variant, const SpotMonitor& monitor) = 0;
  /// The same spots in other places, or with other amplitudes. Each keeps the phase that solve() or correct() gave it.
  virtual SpotScore move(SpotList list, const SpotGoal& goal, const SpotMonitor& monitor) = 0;
  /// From now on, aims higher for each spot that was measured as too dim, and lower for the others, by `gain` of the
  /// way. A value that is NaN was not measured. The score is against the new aims.
  virtual SpotScore correct(std::span<const double> measured, double gain, int steps, const SpotMonitor& monitor) = 0;
  /// Takes a frame that was made elsewhere, for the calls that only look.
  virtual SpotScore judge(SpotList list, Levels frame) = 0;

  /// After solve(). With the same setup, recall() then makes ready for move().
  [[nodiscard]] virtual SpotMemory memory() const = 0;
  virtual void recall(const SpotMemory& memory) = 0;

  [[nodiscard]] virtual const SpotList& list() const = 0;
  [[nodiscard]] virtual const DeviceFrame& frame() const = 0;
  /// The frame's light at each spot. Its squared magnitude is the spot's intensity.
  [[nodiscard]] virtual std::vector<Complex> values() const = 0;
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
