#pragma once

#include <nanobind/nanobind.h>

namespace holosum::python {

/// Evaluator and Plan.
void bind_calls(nanobind::module_& module);

}  // namespace holosum::python
