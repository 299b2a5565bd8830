#include "core/optics/correction.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/io/read/arrays.hpp"
#include "core/io/read/input.hpp"
#include "core/io/read/level_table.hpp"
#include "core/io/read/picture.hpp"

namespace holosum {
namespace {

constexpr int kTenBits = 1 << 10, kSixteenBits = 1 << 16;

/// Texels of one level, side by side.
struct Run {
  int level;
  int64_t length;
};

/// The jumps of over half the range along a map's lines.
struct Jumps {
  int top;
  int64_t steps = 0, count = 0;  ///< The changes of level, and how many of them are jumps.
  std::vector<double> heights;   ///< Less the slope, for the jumps with a slope to be seen on both sides.

  void add_line(const uint16_t* first, int64_t texels, int64_t stride) {
    std::vector<Run> runs;
    for (int64_t i = 0; i < texels; ++i) {
      if (runs.empty() || runs.back().level != first[i * stride]) runs.push_back({first[i * stride], 0});
      ++runs.back().length;
    }
    const auto step = [&](size_t from) { return runs[from + 1].level - runs[from].level; };
    for (size_t i = 0; i + 1 < runs.size(); ++i) {
      ++steps;
      if (2 * std::abs(step(i)) <= top) continue;
      ++count;
      if (i == 0 || i + 2 == runs.size()) continue;
      const double before = std::remainder(step(i - 1), top + 1) / static_cast<double>(runs[i].length);
      const double after = std::remainder(step(i + 1), top + 1) / static_cast<double>(runs[i + 1].length);
      heights.push_back(std::abs(step(i) - (before + after) / 2));
    }
  }
};

struct CorrectionFile {
  Picture picture;
  bool is_text = false, santec = false;
  bool is_phase = false;   ///< It was not in whole levels, and has been put on 16 bits to a turn.
  bool in_levels = false;  ///< But its unit is a grey level.
};

bool is_level(double value) { return value >= 0 && value < kSixteenBits && value == std::round(value); }

/// An array holds whole grey levels, or else a phase: radians, or what `two_pi` says. That may be unwrapped.
CorrectionFile correction_of(const FloatPicture& map, bool radians, std::span<const double> two_pi,
                             std::vector<std::string>& notes) {
  CorrectionFile file{{map.width, map.height, map.channels, map.bits == 8 ? 8 : 16}, map.bits == 0};
  float largest = 0;
  for (int64_t i = 0; i < std::ssize(map.samples); ++i) {
    if (!std::isfinite(map.samples[i])) {
      refuse("the value in row {}, column {} is not finite", i / map.channels / map.width + 1,
             i / map.channels % map.width + 1);
    }
    largest = std::max(largest, std::abs(map.samples[i]));
  }
  if (!radians && std::ranges::all_of(map.samples, is_level)) {
    file.picture.samples.assign(map.samples.begin(), map.samples.end());
    return file;
  }
  if (!radians && std::ranges::adjacent_find(two_pi, std::not_equal_to()) != two_pi.end()) {
    refuse("its values are not whole levels, so --correction-two-pi must be one number, their unit's");
  }
  if (!radians && two_pi.empty()) {
    if (largest <= 1 || largest > 1.001 * kTwoPi) {
      refuse(
          "its values are not whole levels, and reach {:g}. Say what 2 pi is in them with --correction-two-pi: "
          "6.283185 for radians, 1 for waves, or a grey level",
          largest);
    }
    notes.emplace_back(
        "The correction lies within a turn of radians, and is taken as those. --correction-two-pi changes that.");
  }
  const double turn = radians || two_pi.empty() ? kTwoPi : two_pi[0];
  file.is_phase = true;
  file.in_levels = turn >= 16 && turn != 360;
  file.picture.samples.resize(map.samples.size());
  std::ranges::transform(map.samples, file.picture.samples.begin(), [&](double phase) {
    return static_cast<uint16_t>(std::lround(kSixteenBits * std::remainder(phase / turn, 1.0)));
  });
  return file;
}

CorrectionFile decode_correction(std::string_view bytes, const Settings& settings, std::vector<std::string>& notes) {
  bool radians = false;
  if (const auto map = decode_map(bytes, settings.calibration.correction, settings.file.variable, &radians)) {
    return correction_of(*map, radians, settings.calibration.correction_two_pi, notes);
  }
  if (is_picture(bytes)) return {decode_picture(bytes)};
  const LevelTable table = decode_level_table(bytes);
  CorrectionFile file{{.width = table.columns, .height = table.rows, .bits = 16}, true, table.santec};
  file.picture.samples.resize(table.values.size());
  for (int64_t i = 0; i < std::ssize(table.values); ++i) {
    const double level = table.values[i];
    if (!is_level(level)) {
      refuse("{} in row {}, column {} is not a whole grey level from 0 to 65535, which a correction is made of", level,
             i / table.columns + 1, i % table.columns + 1);
    }
    file.picture.samples[i] = static_cast<uint16_t>(level);
  }
  return file;
}

/// Text and 16-bit pictures also carry the levels of modulators with fewer bits.
int whole_range(const CorrectionFile& file, int top, int frame_bits) {
  if (file.picture.bits < 16) return 1 << file.picture.bits;
  if (file.santec && top < kTenBits) return kTenBits;
  if (frame_bits >= 8 && top < 1 << frame_bits) return 1 << frame_bits;
  return top < kTenBits ? kTenBits : kSixteenBits;
}

/// The level for 2 pi where the user has named none. `modulator` is the modulator's own, if that was given.
double infer_two_pi(const CorrectionFile& file, std::span<const uint16_t> levels, int frame_bits,
                    std::optional<double> modulator, std::vector<std::string>& notes) {
  const int top = std::ranges::max(levels), range = whole_range(file, top, frame_bits);
  const auto note = [&](const std::string& text) {
    if (std::ranges::count(notes, text) == 0) notes.push_back(text);
  };
  if (const std::optional<double> wrap = wrap_level(levels, file.picture.width)) {
    // A map may or may not use the level at which it wraps, so that level is only known to within one or so.
    const auto miss = [&](double level) { return level >= top ? std::abs(level - *wrap) : *wrap; };
    const double nearest = modulator && miss(*modulator) < miss(range) ? *modulator : range;
    const double level = miss(nearest) <= std::max(1.0, 0.002 * nearest) ? nearest : *wrap;
    if (level != range) note(fmt::format("The correction wraps at {}, so that level is taken as its 2 pi.", level));
    return level;
  }
  const bool range_is_stated = file.santec || (!file.is_text && range == 1 << file.picture.bits);
  if (top > 0 && (!range_is_stated || (modulator && *modulator != range && top <= *modulator))) {
    note(
        fmt::format("The correction does not show where it wraps, so {} is taken as its 2 pi. If it is in other "
                    "levels, give --correction-two-pi.",
                    range));
  }
  return range;
}

}  // namespace

// Where a surface wraps, the slope carries on across the jump, and all jumps less that slope are of one height, which
// spans the map's whole range. Noise, steps and the rim of a mask each fail one of these.
std::optional<double> wrap_level(std::span<const uint16_t> levels, int64_t width) {
  constexpr int64_t kFewestJumps = 4;
  constexpr double kScatter = 0.02;
  const int64_t height = std::ssize(levels) / width;
  Jumps jumps{std::ranges::max(levels)};
  for (int64_t row = 0; row < height; ++row) jumps.add_line(&levels[row * width], width, 1);
  for (int64_t column = 0; column < width; ++column) jumps.add_line(&levels[column], height, width);
  std::vector<double>& heights = jumps.heights;
  if (std::ssize(heights) < kFewestJumps || jumps.steps < 3 * jumps.count) return std::nullopt;

  const auto middle = heights.begin() + std::ssize(heights) / 2;
  std::ranges::nth_element(heights, middle);
  std::erase_if(heights, [median = *middle](double jump) { return std::abs(jump - median) > 1 + kScatter * median; });
  if (2 * std::ssize(heights) < jumps.count) return std::nullopt;
  const double mean = std::reduce(heights.begin(), heights.end()) / static_cast<double>(heights.size());
  if (mean < jumps.top - 1) return std::nullopt;
  return std::max(std::round(mean), jumps.top + 1.0);
}

// As in an exported frame, red is the longest wavelength.
Corrections load_corrections(const Settings& settings, std::vector<std::string>& notes) {
  const CalibrationSettings& wanted = settings.calibration;
  const std::vector<double>& wavelengths = settings.hologram.wavelengths;
  const auto [width, height] = settings.hologram.size;
  const CorrectionFile file = decoded_file(
      wanted.correction, [&](std::string_view bytes) { return decode_correction(bytes, settings, notes); });
  const Picture& picture = file.picture;
  if (picture.width != width || picture.height != height) {
    refuse("the correction {} is {}x{}, but the hologram is {}x{}", path_text(wanted.correction), picture.width,
           picture.height, width, height);
  }
  const std::vector<double>& named = wanted.correction_two_pi;
  if (named.size() > 1) require_one_each(named.size(), wavelengths.size(), "--correction-two-pi");
  if (picture.channels > 1) {
    require_one_each(picture.channels, wavelengths.size(), "the colour correction " + path_text(wanted.correction));
  }

  std::vector<std::shared_ptr<const Correction>> shared;
  for (size_t channel = 0; channel < std::max<size_t>(picture.channels, named.size()); ++channel) {
    const int64_t colour = std::ranges::count_if(wavelengths, [&](double w) { return w > wavelengths[channel]; });
    Correction correction{std::vector<uint16_t>(width * height)};
    for (int64_t i = 0; i < width * height; ++i) {
      correction.levels[i] = picture.samples[i * picture.channels + colour % picture.channels];
    }
    std::optional<double> modulator;
    if (!wanted.two_pi.empty()) modulator = wanted.two_pi[channel % wanted.two_pi.size()];
    correction.two_pi = file.is_phase   ? kSixteenBits
                        : named.empty() ? infer_two_pi(file, correction.levels, frame_bits(settings), modulator, notes)
                                        : named[channel % named.size()];
    shared.push_back(std::make_shared<const Correction>(std::move(correction)));
  }
  const CorrectionKind kind = wanted.correction_kind;
  return {shared, kind == CorrectionKind::kAuto ? file.is_phase && !file.in_levels : kind == CorrectionKind::kPhase};
}

}  // namespace holosum
