#include "app/viewer/model/numbers.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/error.hpp"

namespace holosum::viewer {

double round_down_125(double value) {
  const double decade = std::pow(10.0, std::floor(std::log10(value)));
  const double digit = value / decade;
  return decade * (digit >= 5 ? 5 : digit >= 2 ? 2 : 1);
}

double snap(double value, double step, Quantity quantity, std::string_view unit) {
  const double shown = std::round(value / unit_size(unit) / step) * step + 0.0;  // Adding 0 turns -0 into 0.
  return parse_quantity(fmt::format("{:.15g}{}", shown, unit), quantity);
}

std::string show_number(const Setting& setting, double value) {
  if (setting.kind() == SettingKind::kIntegers) return fmt::format("{:.0f}", value / unit_size(setting.unit));
  return fmt::format("{:.9g}", value / unit_size(setting.unit));
}

double read_number(const Setting& setting, const std::string& text) {
  const size_t last = text.find_last_not_of(' ');
  const bool bare = last != std::string::npos && std::string_view("0123456789.").find(text[last]) != std::string::npos;
  try {
    return parse_quantity(bare ? text + std::string(setting.unit) : text, setting.quantity, setting.unit);
  } catch (const InputError& failure) {
    throw InputError(fmt::format("{}: {}", setting.name, failure.what()));
  }
}

// A positive number moves in proportion to itself. One that can pass through zero takes its scale from the example.
double drag_number(const Setting& setting, double start, double pixels, bool fine) {
  double size = std::abs(start) / 400;
  if (setting.range.least < 0 || size == 0) {
    for (const double typical : example_numbers(setting)) size = std::max(size, std::abs(typical) / 100);
  }
  const double unit = unit_size(setting.unit);
  double step = round_down_125(size / unit) / (fine ? 10 : 1);
  const bool whole = setting.kind() == SettingKind::kIntegers;
  if (whole) step = std::max(step, 0.1);

  const double moved =
      snap(start + pixels * step * unit, whole ? std::ceil(step) : step, setting.quantity, setting.unit);
  return std::clamp(moved, setting.range.least, setting.range.most);
}

std::vector<double> example_numbers(const Setting& setting) {
  Settings scratch;
  setting.parse(scratch, setting.example);
  return setting.get(scratch).numbers;
}

}  // namespace holosum::viewer
