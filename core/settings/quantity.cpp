#include "core/settings/quantity.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <charconv>
#include <cmath>
#include <optional>

#include "core/base/error.hpp"
#include "core/base/portable.hpp"
#include "core/settings/text.hpp"

namespace holosum {
namespace {

/// factor * 10^power of the SI unit. The power is applied to the digits, so that it rounds nothing.
struct Unit {
  std::string_view name;
  Quantity quantity;
  int power = 0;
  double factor = 1;
  bool usual = true;
};

// Ascending within each quantity.
constexpr std::array kUnits{
    Unit{"", Quantity::kNone},
    Unit{"nm", Quantity::kLength, -9},
    Unit{"um", Quantity::kLength, -6},
    Unit{"\u00B5m", Quantity::kLength, -6, 1, false},  // The micro sign.
    Unit{"\u03BCm", Quantity::kLength, -6, 1, false},  // The Greek letter.
    Unit{"mm", Quantity::kLength, -3},
    Unit{"cm", Quantity::kLength, -2, 1, false},
    Unit{"m", Quantity::kLength},
    Unit{"mrad", Quantity::kAngle, -3, 1, false},
    Unit{"deg", Quantity::kAngle, 0, kPi / 180},
    Unit{"\u00B0", Quantity::kAngle, 0, kPi / 180, false},
    Unit{"rad", Quantity::kAngle, 0, 1, false},
    Unit{"us", Quantity::kTime, -6},
    Unit{"\u00B5s", Quantity::kTime, -6, 1, false},
    Unit{"ms", Quantity::kTime, -3},
    Unit{"s", Quantity::kTime},
    Unit{"B", Quantity::kBytes},
    Unit{"kB", Quantity::kBytes, 3},
    Unit{"MB", Quantity::kBytes, 6},
    Unit{"MiB", Quantity::kBytes, 0, 0x1p20, false},
    Unit{"GB", Quantity::kBytes, 9},
    Unit{"GiB", Quantity::kBytes, 0, 0x1p30, false},
    Unit{"TB", Quantity::kBytes, 12},
};

const Unit* find_unit(std::string_view name) {
  const auto* unit =
      std::ranges::find(kUnits, typed::keyword(name), [](const Unit& u) { return typed::keyword(u.name); });
  return unit == kUnits.end() ? nullptr : unit;
}

/// The double nearest to the shortest decimal spelling of `value`, times 10^power.
double shift_decimal_point(double value, int power) {
  std::array<char, 32> buffer{};
  const std::string shortest(buffer.data(),
                             std::to_chars(buffer.data(), &buffer.back(), value, std::chars_format::scientific).ptr);
  const size_t e = shortest.find('e');
  const std::string shifted = fmt::format("{}e{}", shortest.substr(0, e), std::stoi(shortest.substr(e + 1)) + power);
  std::from_chars(shifted.data(), shifted.data() + shifted.size(), value);
  return value;
}

double to_si(double number, const Unit& unit) { return shift_decimal_point(number, unit.power) * unit.factor; }

std::string unit_names(Quantity quantity) {
  std::vector<std::string_view> names;
  for (const Unit& unit : kUnits) {
    if (unit.quantity == quantity && (unit.name.front() & 0x80) == 0) names.push_back(unit.name);
  }
  return fmt::to_string(fmt::join(names, ", "));
}

/// How a bare number was most likely meant: in the usual unit, unless it is as small as SI makes such numbers.
std::string with_unit(double number, Quantity quantity, std::string_view usual_unit) {
  const bool looks_like_si = quantity == Quantity::kLength && number != 0 && std::abs(number) < 0.01;
  return looks_like_si ? format_quantity(number, usual_unit) : fmt::format("{}{}", number, usual_unit);
}

}  // namespace

double unit_size(std::string_view unit) { return to_si(1, *find_unit(unit)); }

double parse_quantity(std::string_view text, Quantity quantity, std::string_view usual_unit) {
  text = typed::trimmed(text);
  const char* const end = text.data() + text.size();
  double number = 0;
  const auto [rest, failure] = std::from_chars(text.data() + (text.starts_with('+') ? 1 : 0), end, number);
  const std::string_view suffix = typed::trimmed({rest, end});
  if (failure != std::errc{} || !std::isfinite(number) || (quantity == Quantity::kNone && !suffix.empty())) {
    throw InputError(fmt::format("\"{}\" is not a number", text));
  }
  if (suffix.empty() && quantity != Quantity::kNone) {
    throw InputError(fmt::format("\"{}\" needs a unit, as in {}", text, with_unit(number, quantity, usual_unit)));
  }
  const Unit* unit = find_unit(suffix);
  if (unit == nullptr || unit->quantity != quantity) {
    throw InputError(fmt::format("the unit of \"{}\" must be one of {}", text, unit_names(quantity)));
  }
  return to_si(number, *unit);
}

std::string format_quantity(double value, std::string_view unit_name) {
  if (!std::isfinite(value)) return fmt::to_string(value);
  const Unit& unit = *find_unit(unit_name);
  const double number = shift_decimal_point(value / unit.factor, -unit.power);
  // Dividing by a factor leaves noise in the last digit, which fifteen digits leave out.
  for (const std::string& digits : {fmt::format("{:.15g}", number), fmt::to_string(number)}) {
    if (to_si(parse_quantity(digits, Quantity::kNone), unit) == value) return digits + std::string(unit.name);
  }
  const auto is_si = [&](const Unit& u) { return u.quantity == unit.quantity && u.power == 0 && u.factor == 1; };
  return fmt::format("{}{}", value, std::ranges::find_if(kUnits, is_si)->name);
}

std::string describe_quantity(double value, Quantity quantity) {
  const Unit* best = nullptr;
  for (const Unit& unit : kUnits) {
    if (unit.quantity != quantity || !unit.usual) continue;
    const bool fits = value == 0 ? unit.power <= -3 : std::abs(value) >= 0.9995 * to_si(1, unit);
    if (best == nullptr || fits) best = &unit;
  }
  const double number = value / to_si(1, *best);
  const std::string digits = std::abs(number) < 999.5 ? fmt::format("{:.3g}", number) : fmt::format("{:.0f}", number);
  return best->name.empty() ? digits : fmt::format("{} {}", digits, best->name);
}

}  // namespace holosum
