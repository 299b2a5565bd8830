#pragma once

#include <functional>
#include <memory>

#include "core/optics/encoder.hpp"
#include "core/optics/modulator.hpp"
#include "core/optics/painter.hpp"
#include "core/optics/propagator.hpp"

namespace holosum {

class CpuExecutor;

/// One back end's optics.
struct Optics {
  Memory* memory;
  std::unique_ptr<Encoder> encoder;
  std::unique_ptr<Propagator> propagator;
  std::unique_ptr<Painter> painter;
  std::function<std::unique_ptr<Modulator>()> make_modulator;
};

Optics make_cpu_optics(const CpuExecutor& executor);

}  // namespace holosum
