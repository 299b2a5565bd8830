// Numbers as a field shows, reads and drags them. Values are in SI; steps are in the unit that is shown.
#pragma once

#include <string>

#include "core/settings/table.hpp"

namespace holosum::viewer {

/// The largest of 1, 2 and 5 times a power of ten that is not over `value`.
double round_down_125(double value);

/// The nearest multiple of `step`, as exactly the double that typing it would give.
double snap(double value, double step, Quantity quantity, std::string_view unit);

/// Without the unit.
std::string show_number(const Setting& setting, double value);

/// A bare number is in the setting's unit, and any other unit may be typed. Throws InputError.
double read_number(const Setting& setting, const std::string& text);

/// `start`, dragged by `pixels` at a speed that suits its size, and kept within the setting's range.
double drag_number(const Setting& setting, double start, double pixels, bool fine);

/// The setting's example.
std::vector<double> example_numbers(const Setting& setting);

}  // namespace holosum::viewer
