#pragma once

#include "core/engine/run/kernels.hpp"

namespace holosum {

/// Runs work of `lanes` lanes, which together do about as much as adding to `texels` texels. It is no part of a sum's
/// progress.
inline void run_lanes(engine::Kernels& kernels, engine::Scheduler& scheduler, const engine::Work& work, int64_t lanes,
                      int64_t texels) {
  const engine::UnitRun cost{ceil_div<int64_t>(lanes, engine::kLanes),
                             static_cast<double>(texels) * kernels.machine().field_texel};
  if (lanes > 0) scheduler.run(work, {&cost, 1}, {0, 0});
}

inline void add(engine::Kernels& kernels, engine::Scheduler& scheduler, DeviceSpan<const Complex> from,
                DeviceSpan<Complex> to) {
  run_lanes(kernels, scheduler, engine::AddWork{from, to.data(), 1}, std::ssize(from), std::ssize(from));
}

/// part = whole - part.
inline void subtract_from(engine::Kernels& kernels, engine::Scheduler& scheduler, DeviceSpan<const Complex> whole,
                          DeviceSpan<Complex> part) {
  run_lanes(kernels, scheduler, engine::AddWork{whole, part.data(), -1}, std::ssize(whole), std::ssize(whole));
}

template <class T>
void clear(Memory& memory, DeviceSpan<T> values) {
  memory.fill(values.data(), std::byte{0}, values.size_bytes());
}

}  // namespace holosum
