// Work that runs without the GIL and still obeys Ctrl-C. Python runs its signal handlers only when its main thread
// asks, so the calling thread asks every so often, and throws what a handler raised.
#pragma once

#include <nanobind/nanobind.h>

#include <chrono>
#include <future>

#include "include/holosum/holosum.hpp"

namespace holosum::python {

inline constexpr std::chrono::milliseconds kBetweenSignalChecks{50};

inline void check_signals() {
  const nanobind::gil_scoped_acquire gil;
  if (PyErr_CheckSignals() != 0) throw nanobind::python_error();
}

/// Runs work(control) here, and checks between its launches. This costs nothing, which a call on GPU arrays needs.
template <class Work>
auto run_between_checks(Work work) {
  const nanobind::gil_scoped_release no_gil;
  auto due = std::chrono::steady_clock::now() + kBetweenSignalChecks;
  return work(api::Control{.on_progress = [&](double /*done*/) {
    if (std::chrono::steady_clock::now() < due) return;
    check_signals();
    due = std::chrono::steady_clock::now() + kBetweenSignalChecks;
  }});
}

/// Runs work(control) on another thread, and so can also stop stages that report no progress, such as reading a file.
template <class Work>
auto run_beside_checks(Work work) {
  const nanobind::gil_scoped_release no_gil;
  const std::stop_source stop;
  auto result = std::async(std::launch::async, work, api::Control{.stop = stop.get_token()});
  try {
    while (result.wait_for(kBetweenSignalChecks) != std::future_status::ready) check_signals();
  } catch (const nanobind::python_error&) {
    stop.request_stop();
    throw;  // The future waits for the work as it is destroyed.
  }
  return result.get();
}

}  // namespace holosum::python
