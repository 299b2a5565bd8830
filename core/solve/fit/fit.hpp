// Fits a bench to photographs of the frames that it showed.
#pragma once

#include <functional>
#include <stop_token>

#include "core/solve/fit/model.hpp"

namespace holosum::fit {

struct Watch {
  std::stop_token stop;
  std::function<void(double done)> progress;  ///< From 0 to 1. It may be empty.
};

struct Fitted {
  FittedBench bench;               ///< Of one wavelength.
  std::vector<std::string> notes;  ///< For the user: what the photographs left open.
};

/// The camera is found from the first two captures, and the smoothest frames should come first. Some captures are kept
/// back to check the fit. Throws InputError, with the cause, rather than return a bad one; and Cancelled.
Fitted fit_bench(Model& model, const Rig& rig, std::span<const Capture> captures, const Watch& watch = {});

}  // namespace holosum::fit
