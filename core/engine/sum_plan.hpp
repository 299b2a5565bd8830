// The engine: plan for some points, then run the sum or its adjoint.
#pragma once

#include <functional>
#include <map>
#include <variant>

#include "core/engine/run/envelope_runner.hpp"
#include "core/engine/run/tile_runner.hpp"

namespace holosum::engine {

/// A second opinion takes tiles whose rims, and so whose errors, lie elsewhere.
enum class Tiles { kBest, kShifted };

/// They hold the device's copy of the lists that run, so the plans of one sum's batches share them.
struct Runners {
  explicit Runners(Memory& memory) : tiles(memory), envelopes(memory) {}

  TileRunner tiles;
  EnvelopeRunner envelopes;
  EnvelopeLists listed;
};

/// A plan for one batch of sources, of at most batch_sources(). It depends on their positions and not on their
/// amplitudes, except that a source of amplitude 0 is switched off and is no part of it. It keeps its allocations.
class SumPlan {
 public:
  SumPlan(Kernels& kernels, Runners& runners);

  /// Surveys, partitions and sorts. A plan for Use::kOnce must run forward next, on the sources' own amplitudes, and
  /// lists its jobs as they run. `meanwhile` may queue work for the time that the host plans. Throws InputError.
  void set_points(DeviceSpan<const Source> sources, const Sum& sum, const EngineOptions& options, Use use, Tiles tiles,
                  Scheduler& scheduler, const std::function<void()>& meanwhile = {});

  /// Replaces the sources' amplitudes and phases.
  void set_weights(DeviceSpan<const Complex> weights);

  /// Adds the sum to the field. If it is the `first` to do so, the field must be 0, unless the plan fills_field().
  void forward(DeviceSpan<Complex> field, bool first, Scheduler& scheduler, Share share);

  /// Whether a kept plan's first pass writes every texel.
  [[nodiscard]] bool fills_field() const;

  /// Writes the values, and any slopes, of the sources that light the grid and are not near. It leaves the others.
  void adjoint(DeviceSpan<const Complex> field, const Receivers& receivers, Scheduler& scheduler, Share share = {});

  /// Adds a field's power to the readings. The adjoint does that for its values by itself.
  void measure_result(DeviceSpan<const Complex> result, Scheduler& scheduler);

  /// Of the latest run, which must be the latest on the device. It waits for the launches that write them.
  [[nodiscard]] Readings readings() const;

  /// Adds what the plan does with its sources.
  void describe(Evaluation& evaluation, std::map<int, int64_t>& sources_by_tile) const;

  /// Whether only readings() can tell that a run holds the tolerance.
  [[nodiscard]] bool needs_watching() const;

 private:
  using KeptJobs = std::variant<std::vector<TileLists>, std::vector<EnvelopeLists>>;

  [[nodiscard]] double cost_ms() const;
  [[nodiscard]] Crowds clear_meters(size_t sources);
  [[nodiscard]] SlabView view(const Slab& slab) const;
  [[nodiscard]] SortedWaves sorted() const;
  [[nodiscard]] KeptJobs list_jobs(const SlabView& view);
  void run_slabs(Complex* field, bool first, const std::optional<Totals>& totals, Scheduler& scheduler, Share share);
  void list_and_run(const SlabRun& run);
  void run_kept(const SlabRun& run, const KeptJobs& kept);

  Kernels& kernels_;
  Runners& runners_;
  Space space_{};
  Machine machine_{};  ///< With the costs of these sources.
  EngineOptions options_;
  Use use_ = Use::kOnce;
  int64_t missing_ = 0, near_ = 0;
  double source_texels_ = 0;
  // These two are known unless the plan runs once.
  bool crowded_ = false;
  int64_t pencils_ = 0;
  Partition partition_;
  std::vector<uint32_t> listed_starts_;  ///< Of the partition's listed cells.
  Census census_;
  std::vector<KeptJobs> kept_;  ///< Per slab, unless the plan runs once.

  Buffer<BinLayers> bins_;
  Buffer<Layer> layers_;
  Buffer<uint32_t> cell_starts_;
  Buffer<Origin> origins_;
  Buffer<Wave> waves_;
  Buffer<uint32_t> entries_;
  Buffer<Meters> meters_;
  bool ran_adjoint_ = false;
};

}  // namespace holosum::engine
