#pragma once

#include <nanobind/nanobind.h>

namespace holosum::python {

/// Bench and calibrate().
void bind_calibration(nanobind::module_& module);

}  // namespace holosum::python
