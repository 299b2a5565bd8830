// Sources -> Field.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <vector>

#include "core/base/complex.hpp"
#include "core/device/description.hpp"
#include "core/device/memory.hpp"
#include "core/engine/geometry.hpp"

namespace holosum {

/// Which sum is wanted.
struct Sum {
  Grid grid;
  double wavelength = 532e-9;
  std::optional<BandLimit> band_limit = BandLimit{};
  /// The hologram that `grid` is a band of, if it is one. The tolerance then holds over all its bands together, which
  /// is much cheaper: a band that a source only grazes need not get that faint light right by itself.
  std::optional<Grid> whole;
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

struct Launch {
  const char* kernel = "";
  double start_ms = 0, duration_ms = 0;      ///< From the start of the evaluation.
  std::optional<double> achieved_occupancy;  ///< GPU only.
  Region region;                             ///< Holds every texel that it added to.
};

struct Evaluation {
  Engine engine = Engine::kDirect;  ///< kEnvelope if any source went through it. Never kAuto.
  int64_t direct_sources = 0, envelope_sources = 0;
  int64_t missing_sources = 0;  ///< Their footprints miss the grid.
  int64_t near_sources = 0;     ///< Left out of the field: they belong to the stand-off plane.
  double source_texels = 0;     ///< The terms in the sum: texels in footprints, over all sources.
  double evaluate_ms = 0;       ///< Without allocation and module loading.
  std::vector<Launch> launches;
  std::vector<int> tile_sizes;        ///< In texels; the one that most sources used comes first.
  std::vector<KernelReport> kernels;  ///< Those that ran. None on the CPU.
};

struct Monitor {
  std::stop_token stop;
  /// Called on the evaluating thread after each launch, with the share of the work that is done. It may use the
  /// back end's memory and optics, on the unfinished field too.
  std::function<void(const Launch&, double done)> on_launch;
};

enum class Start { kFromZero, kFromField };

/// Sums sources on one device. It keeps its allocations from call to call, and nothing else.
class Evaluator {
 public:
  virtual ~Evaluator() = default;

  /// Returns when the field is finished. Throws Cancelled, which leaves the field partly summed, or InputError for
  /// a source that is not finite or, with no band limit, lies within a wavelength of the plane.
  virtual Evaluation evaluate(DeviceSpan<const Source> sources, const Sum& sum, DeviceSpan<Complex> field,
                              const EngineOptions& options = {}, Start start = Start::kFromZero,
                              const Monitor& monitor = {}) = 0;

  /// The error of `field` against the sum in double, at seeded texels. Near sources are left out of that sum.
  virtual double measure_error(DeviceSpan<const Source> sources, const Sum& sum, DeviceSpan<const Complex> field,
                               const std::stop_token& stop = {}) = 0;

  /// The sum in double at chosen texels, each given as row * width + column. Near sources are left out.
  virtual std::vector<Complex> sample(DeviceSpan<const Source> sources, const Sum& sum, std::span<const int64_t> texels,
                                      const std::stop_token& stop = {}) = 0;

  /// The baseline for benchmarks: every source at every texel, all in float, with no band limit. Returns its ms.
  virtual double evaluate_textbook(DeviceSpan<const Source> sources, const Sum& sum, DeviceSpan<Complex> field) = 0;
};

}  // namespace holosum
