#include "core/optics/response.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/error.hpp"
#include "core/io/read/input.hpp"

namespace holosum {
namespace {

using Column = std::vector<double>;

constexpr int kCurveSteps = 1 << 16;

Column column_of(const NumberTable& table, int64_t index, double scale = 1) {
  Column column(table.rows);
  for (int64_t row = 0; row < table.rows; ++row) column[row] = table.at(row, index) * scale;
  return column;
}

/// What turns a column's numbers into values, if its heading says that it holds phase or transmission.
std::optional<double> value_scale(const std::string& heading, bool cyclic) {
  std::string words = lower_case(heading);
  std::erase_if(words, [](char letter) { return letter == ' ' || letter == '*'; });
  const auto has = [&](std::string_view word) { return words.find(word) != std::string::npos; };
  if (has("grey") || has("gray") || has("level") || has("index")) return std::nullopt;
  const bool degrees = has("deg") || has("°"), is_phase = has("phase") || degrees || (has("rad") && !has("grad"));
  if (!is_phase && !has("transmission")) return std::nullopt;
  if (has("transmission") ? cyclic && !has("phase") : !cyclic) {
    throw InputError(fmt::format("its column {} does not suit the encoding, which modulates {}", excerpt(heading),
                                 cyclic ? "phase" : "transmission"));
  }
  if (!cyclic) return 1;
  if (degrees) return 1.0 / 360;
  if (has("turn") || (has("wave") && !has("wavelength"))) return 1;
  // "2 pi" is the unit where it stands first, and otherwise the end of a range.
  for (const std::string opening : {"/", "(", "[", "_", "phase"}) {
    if (has(opening + "2pi") || has(opening + "2π")) return 1;
  }
  return (has("pi") || has("π")) && !has("2pi") && !has("2π") && !has("pixel") ? 0.5 : 1 / kTwoPi;
}

bool counts_rows(const Column& column) {
  for (size_t row = 1; row < column.size(); ++row) {
    if (column[row] != column[row - 1] + 1) return false;
  }
  return column[0] == 0 || column[0] == 1;
}

void require_greys(const Column& greys, int max_level, bool whole) {
  for (size_t row = 0; row < greys.size(); ++row) {
    if (greys[row] < 0 || greys[row] > max_level) {
      throw InputError(
          fmt::format("the grey level {} in data row {} is outside 0 to {}. Check --bits; but if these are drive "
                      "levels, the table belongs in the modulator's controller: leave out --lut",
                      greys[row], row + 1, max_level));
    }
    if (whole && greys[row] != std::round(greys[row])) {
      throw InputError(
          fmt::format("{} in data row {} is not a whole grey level. If that column is a measurement, "
                      "head it 'phase' or 'transmission', and the other 'grey'",
                      greys[row], row + 1));
    }
  }
  if (std::ranges::min(greys) == std::ranges::max(greys)) throw InputError("it needs at least two grey levels");
}

/// `count` samples of the line through the points (x, y), at x = i * step, and level beyond its ends.
Column resample(const Column& x, const Column& y, int count, double step) {
  std::vector<std::pair<double, double>> points(x.size());
  for (size_t i = 0; i < x.size(); ++i) points[i] = {x[i], y[i]};
  std::ranges::stable_sort(points, {}, &std::pair<double, double>::first);
  Column samples(count);
  size_t next = 1;
  for (int i = 0; i < count; ++i) {
    while (next + 1 < points.size() && points[next].first < i * step) ++next;
    const auto [x0, y0] = points[next - 1];
    const auto [x1, y1] = points[next];
    samples[i] = x1 > x0 ? std::lerp(y0, y1, std::clamp((i * step - x0) / (x1 - x0), 0.0, 1.0)) : y0;
  }
  return samples;
}

/// A cyclic table may wrap once, so the steps are counted rather than summed.
void set_inverse(Response& response, const Column& inverse) {
  response.value.assign(inverse.begin(), inverse.end());
  int64_t falling = 0;
  for (size_t i = 1; i < inverse.size(); ++i) falling += (inverse[i] < inverse[i - 1]) - (inverse[i] > inverse[i - 1]);
  response.falls = falling > 0;
}

/// Each grey level's value is the mean of the steps that use it; levels that none uses lie between their neighbours.
Response from_steps(const Column& greys, bool cyclic, int max_level) {
  const double step = 1.0 / (greys.size() - (cyclic ? 0 : 1));
  Response response;
  Column first(max_level + 1), offsets(max_level + 1), uses(max_level + 1);
  for (size_t i = 0; i < greys.size(); ++i) {
    const auto grey = static_cast<uint16_t>(std::lround(greys[i]));
    response.grey.push_back(grey);
    if (uses[grey]++ == 0) first[grey] = i * step;
    const double offset = i * step - first[grey];
    offsets[grey] += cyclic ? offset - std::round(offset) : offset;
  }
  Column used, values;
  for (int grey = 0; grey <= max_level; ++grey) {
    if (uses[grey] == 0) continue;
    used.push_back(grey);
    values.push_back(first[grey] + offsets[grey] / uses[grey]);
  }
  if (used.size() < 2) throw InputError("it needs at least two grey levels");
  set_inverse(response, resample(used, values, max_level + 1, 1));
  return response;
}

/// A curve that turns back by more than noise would give two grey levels for one value.
void require_steady(const Column& samples, double range) {
  constexpr double kNoise = 0.05;
  double lowest = samples[0], highest = samples[0], rise = 0, fall = 0;
  for (const double sample : samples) {
    lowest = std::min(lowest, sample);
    highest = std::max(highest, sample);
    rise = std::max(rise, sample - lowest);
    fall = std::max(fall, highest - sample);
  }
  if (std::min(rise, fall) > kNoise * range) {
    throw InputError("its curve both rises and falls: unwrap the phase, or keep only the rows up to the turn");
  }
}

/// A measured curve. Its lowest phase counts as 0, since a constant phase changes nothing.
Response from_curve(Column values, const Column& greys, bool cyclic, int max_level) {
  const auto [lowest, highest] = std::ranges::minmax(values);
  if (lowest == highest) throw InputError("its phase or transmission never changes");
  if (cyclic && highest - lowest > 8) {
    throw InputError("its phase spans over 16 pi radians; if it is in degrees, head the column 'phase_deg'");
  }
  for (double& value : values) value = (value - lowest) / (cyclic ? 1 : highest - lowest);
  Column steps = resample(values, greys, kCurveSteps, 1.0 / (kCurveSteps - (cyclic ? 0 : 1)));
  // Where the modulator falls short of a turn, the far half of the gap is nearer to phase 0.
  for (int i = 0; cyclic && i < kCurveSteps; ++i) {
    if (i > kCurveSteps * (1 + highest - lowest) / 2) steps[i] = steps[0];
  }
  const Column inverse = resample(greys, values, max_level + 1, 1);
  require_steady(inverse, std::ranges::max(values));
  Response response;
  for (const double grey : steps) response.grey.push_back(static_cast<uint16_t>(std::lround(grey)));
  set_inverse(response, inverse);
  return response;
}

}  // namespace

std::vector<Response> responses_from_table(const NumberTable& table, Encoding encoding, int bits) {
  const bool cyclic = modulates_phase(encoding);
  const int max_level = (1 << bits) - 1;
  for (const std::string& name : table.left_out) {
    if (value_scale(name, cyclic)) throw InputError(fmt::format("its column {} holds no numbers", excerpt(name)));
  }
  std::vector<Column> greys, measured;
  for (int64_t index = 0; index < table.columns; ++index) {
    const auto scale = index < std::ssize(table.names) ? value_scale(table.names[index], cyclic) : std::nullopt;
    (scale ? measured : greys).push_back(column_of(table, index, scale.value_or(1)));
  }
  if (table.rows == 1) greys = {Column(table.values.begin(), table.values.end())};  // A list written on one line.
  // A column headed "phase" that only counts the rows is an index, not hundreds of radians.
  if (measured.size() == 1 && table.rows > 64 && counts_rows(column_of(table, 0)) && !greys.empty() &&
      value_scale(table.names[0], cyclic) == (cyclic ? 1 / kTwoPi : 1)) {
    measured.clear();
  } else if (measured.empty() && greys.size() > 1 && counts_rows(greys[0])) {
    greys.erase(greys.begin());
  }
  if (greys.empty() || (greys.size() > 1 && measured.size() > 1)) {
    throw InputError("it needs one column of grey levels, or one of phase or transmission");
  }
  if (table.rows == 1 && !measured.empty()) throw InputError("a measured curve needs at least two rows");

  std::vector<Response> responses;
  for (const Column& column : greys) {
    require_greys(column, max_level, measured.empty());
    if (measured.empty()) responses.push_back(from_steps(column, cyclic, max_level));
    for (const Column& values : measured) responses.push_back(from_curve(values, column, cyclic, max_level));
  }
  return responses;
}

bool holds_drive_levels(const NumberTable& table, int bits) {
  constexpr int kDriveLevels = 1 << 12;
  if (table.columns != 2 || table.rows < 256 || !counts_rows(column_of(table, 0))) return false;
  const double top = std::ranges::max(column_of(table, 1));
  return top < kDriveLevels && (top >= 1 << bits || (bits == 16 && top >= 256));
}

}  // namespace holosum
