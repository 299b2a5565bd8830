#pragma once

#include <algorithm>
#include <stop_token>

#include "core/base/error.hpp"
#include "core/base/portable.hpp"

namespace holosum {

/// An executor's for_each() for a costly body: in launches of at most `batch` indices, which a display's watchdog
/// lets pass and between which it can stop.
template <class Executor, class Body>
void for_each_in_batches(const Executor& executor, const char* name, int64_t count, int64_t batch,
                         const std::stop_token& stop, Body body) {
  for (int64_t first = 0; first < count; first += batch) {
    if (first > 0) executor.memory().finish();
    if (stop.stop_requested()) throw Cancelled();
    executor.for_each(name, std::min(batch, count - first), [=] HOLOSUM_HD(int64_t i) { body(first + i); });
  }
}

}  // namespace holosum
