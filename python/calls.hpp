#pragma once

#include <nanobind/nanobind.h>

namespace holosum::python {

/// Evaluator, Plan, SpotSolver and the calibration.
void bind_calls(nanobind::module_& module);

}  // namespace holosum::python
