// Numbers with units, to and from text. Inside the program they are metres, radians, seconds and bytes.
#pragma once

#include <string>
#include <string_view>

namespace holosum {

enum class Quantity { kNone, kLength, kAngle, kTime, kBytes };

/// One `unit`, such as "um", "deg", "ms" or "GB", in SI. 1 for no unit.
double unit_size(std::string_view unit);

/// Reads "8um" or "8 µm" as exactly the double 8e-6. Throws InputError, whose message spells a bare number in
/// `usual_unit`.
double parse_quantity(std::string_view text, Quantity quantity, std::string_view usual_unit = {});

/// The shortest text, in `unit` where that is exact, that parse_quantity reads back as the same double.
std::string format_quantity(double value, std::string_view unit = {});

/// Three digits in the unit that suits the value, for people: "15.4 mm".
std::string describe_quantity(double value, Quantity quantity);

}  // namespace holosum
