// Following a sum while it runs, and what is known of it afterwards.
#pragma once

#include <functional>
#include <limits>
#include <optional>
#include <stop_token>
#include <vector>

#include "core/base/complex.hpp"
#include "core/device/description.hpp"
#include "core/device/memory.hpp"
#include "core/engine/sum.hpp"

namespace holosum {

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
  int64_t near_sources = 0;     ///< They go by way of the stand-off plane.
  bool checked = false;         ///< The sources acted together, so the result's error was measured.
  int64_t repeats = 0;          ///< How often it was then summed again, more exactly.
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
  /// The caller orders its later work after the back end's stream, so the call may return with its last launches still
  /// queued. Those are not timed, and are in neither `Evaluation::launches` nor its time.
  bool queue = false;
};

enum class Start { kFromZero, kFromField };

/// Three steps, in metres and the grid's own coordinates, that derivatives by position are taken along.
struct SlopeAxes {
  float steps[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
};

/// Where the adjoint's results go.
struct Receivers {
  DeviceSpan<Complex> values;  ///< One per source.
  DeviceSpan<Complex> slopes;  ///< Empty, or three per source: how its value changes along each of the axes.
  SlopeAxes axes;
};

/// Where a loss's derivatives by the sources are added. Each may be empty.
struct SourceGradients {
  DeviceSpan<float> positions;  ///< Three per source, along the axes.
  DeviceSpan<float> amplitudes, phases;
  SlopeAxes axes;
};

/// The squared norms in an error, which add up over the bands of a hologram.
struct Misfit {
  double wrong = 0;       ///< Of the result less the exact one.
  double coherent = 0;    ///< Of the exact result.
  double incoherent = 0;  ///< Of all its terms, each by itself.

  Misfit operator+(const Misfit& other) const {
    return {wrong + other.wrong, coherent + other.coherent, incoherent + other.incoherent};
  }
  /// What the tolerance bounds. Infinite for a result that is not finite.
  [[nodiscard]] double error() const {
    if (!std::isfinite(wrong)) return std::numeric_limits<double>::infinity();
    return wrong == 0 ? 0 : std::sqrt(wrong / std::max(coherent, incoherent));
  }
};

}  // namespace holosum
