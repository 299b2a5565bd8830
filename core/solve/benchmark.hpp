#pragma once

#include "core/solve/operator.hpp"

namespace holosum {

struct Measurement {
  double median_ms = 0, error = 0;
  int64_t sources = 0;    ///< That were summed. If there were more, the time has been scaled up to all of them.
  Evaluation evaluation;  ///< The median run's.
};

/// Times one set of sources, which are already on the device, by any engine.
class Benchmark {
 public:
  Benchmark(engine::Kernels& kernels, Operator& sums, DeviceSpan<const Source> sources, const Sum& sum);

  /// The median of nine runs, or of as many as fit in two seconds.
  Measurement measure(const EngineOptions& options, const Monitor& monitor = {});

  /// For engines whose time is proportional to the sources: from the first few, if all would take long.
  Measurement measure_scaled(const EngineOptions& options);
  /// Its error is against the sum with no band limit, which is all that it knows.
  Measurement measure_textbook();

 private:
  using Run = std::function<Evaluation(DeviceSpan<const Source>)>;

  Measurement median(const Run& run, size_t count, const Sum& sum);
  Measurement scaled(const Run& run, const Sum& sum);

  engine::Kernels& kernels_;
  Operator& sums_;
  DeviceSpan<const Source> sources_;
  Sum sum_;
  Buffer<Complex> field_;
};

}  // namespace holosum
