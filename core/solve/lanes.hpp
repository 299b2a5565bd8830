#pragma once

#include "core/engine/run/lanes.hpp"

namespace holosum {

inline void add(engine::Kernels& kernels, engine::Scheduler& scheduler, DeviceSpan<const Complex> from,
                DeviceSpan<Complex> to) {
  run_lanes(kernels, scheduler, engine::AddWork{from, to.data(), 1}, std::ssize(from), std::ssize(from));
}

/// part = whole - part.
inline void subtract_from(engine::Kernels& kernels, engine::Scheduler& scheduler, DeviceSpan<const Complex> whole,
                          DeviceSpan<Complex> part) {
  run_lanes(kernels, scheduler, engine::AddWork{whole, part.data(), -1}, std::ssize(whole), std::ssize(whole));
}

}  // namespace holosum
