#pragma once

#include "core/engine/work/gauge.hpp"
#include "cuda/runtime/context.hpp"

namespace holosum::cuda {

/// Runs the scans of core/engine/work/gauge.hpp.
class Scanner {
 public:
  /// All zeros between scans.
  struct Tally {
    engine::Exponents counts;
    unsigned finished_blocks;
  };

  explicit Scanner(Context& context);

  void run(const engine::Scan& scan, engine::Gauge* gauge);

 private:
  Context& context_;
  Buffer<Tally> tally_;
};

}  // namespace holosum::cuda
