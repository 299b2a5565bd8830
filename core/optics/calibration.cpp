#include "core/optics/calibration.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/error.hpp"
#include "core/io/read/input.hpp"
#include "core/io/write/packing.hpp"
#include "core/optics/correction.hpp"
#include "core/optics/response.hpp"
#include "core/optics/zernike.hpp"

namespace holosum {
namespace {

/// Gives every channel the one item, or each its own.
template <class Item, class Member>
void deal_out(const std::vector<Item>& items, Member member, std::string_view what, Calibration& calibration) {
  const size_t channels = calibration.channels.size();
  if (items.size() != 1) require_one_each(items.size(), channels, what);
  for (size_t i = 0; i < channels; ++i) calibration.channels[i].*member = items[i % items.size()];
}

std::vector<std::shared_ptr<const Response>> load_responses(const std::filesystem::path& path, Encoding encoding,
                                                            int bits) {
  const NumberTable table = read_number_table(path);
  std::vector<std::shared_ptr<const Response>> shared;
  try {
    if (lower_case(path.extension().string()) == ".lut" && holds_drive_levels(table, bits)) {
      refuse(
          "it maps grey levels to drive levels, as Meadowlark's do, and is not for frames. It is loaded into the "
          "modulator, with its maker's software: leave out --lut");
    }
    for (Response& response : responses_from_table(table, encoding, bits)) {
      shared.push_back(std::make_shared<const Response>(std::move(response)));
    }
  } catch (const InputError& error) {
    throw InputError(fmt::format("look-up table {}: {}", path_text(path), error.what()));
  }
  return shared;
}

int phase_levels(int64_t wanted, Encoding encoding, const Calibration& calibration) {
  if (!modulates_phase(encoding)) refuse("--levels are steps of phase, and an amplitude frame has none: leave it out");
  if (wanted > 1 << calibration.bits) refuse("--levels {} needs more than --bits {}", wanted, calibration.bits);
  for (const ChannelCalibration& channel : calibration.channels) {
    if (channel.two_pi < wanted) refuse("--levels {} needs a --two-pi of at least as much", wanted);
  }
  return static_cast<int>(wanted);
}

/// From the phase of each grey level, in turns.
template <class Real>
std::shared_ptr<const Response> response_of(const std::vector<Real>& turns, int bits) {
  NumberTable curve{.names = {"grey", "phase"}, .rows = std::ssize(turns), .columns = 2};
  for (int64_t level = 0; level < curve.rows; ++level) {
    curve.values.insert(curve.values.end(), {static_cast<double>(level), kTwoPi * turns[level]});
  }
  return std::make_shared<const Response>(responses_from_table(curve, Encoding::kPhase, bits).front());
}

/// A height h delays the light by (index - 1) h.
void measure_in_nanometres(const Settings& settings, double index, Calibration& calibration) {
  for (size_t channel = 0; channel < calibration.channels.size(); ++channel) {
    const double turn = calibration.channels[channel].two_pi =
        1e9 * settings.hologram.wavelengths[channel] / (index - 1);
    if (turn >= 1 << calibration.bits || turn < kFewLevels) {
      refuse("material: a turn of phase is {:.0f} nm high, and a frame of --bits {} holds from {} to {} nm", turn,
             calibration.bits, kFewLevels, (1 << calibration.bits) - 1);
    }
  }
}

/// The table and the correction that undo a bench's response and wavefront.
void undo(const Bench& bench, const Settings& settings, Calibration& calibration, size_t channel) {
  calibration.channels[channel].response = response_of(*bench.response, calibration.bits);
  const int64_t width = settings.hologram.size[0];
  add_phase(settings, calibration, channel,
            [&](int64_t column, int64_t row) { return -(*bench.wavefront)[row * width + column]; });
}

void read_tables(const Settings& settings, Encoding encoding, Calibration& calibration) {
  const CalibrationSettings& wanted = settings.calibration;
  const int bits = calibration.bits;
  if (!wanted.two_pi.empty() && modulates_phase(encoding)) {
    if (!wanted.lut.empty()) throw InputError("--lut already says which grey level is 2 pi: leave out --two-pi");
    for (const double level : wanted.two_pi) {
      if (!(level >= 2 && level <= 4 << bits)) {
        throw InputError(fmt::format("--two-pi must be from 2 to {} at {} bits, not {}", 4 << bits, bits, level));
      }
    }
    deal_out(wanted.two_pi, &ChannelCalibration::two_pi, "--two-pi", calibration);
  }
  if (!wanted.lut.empty()) {
    deal_out(load_responses(wanted.lut, encoding, calibration.bits), &ChannelCalibration::response,
             "look-up table " + path_text(wanted.lut), calibration);
  }
  const std::vector<double> phases =
      wanted.level_phases.empty() ? usual_level_phases(settings.controller) : wanted.level_phases;
  if (!phases.empty()) deal_out(std::vector{response_of(phases, bits)}, &ChannelCalibration::response, "", calibration);
  if (wanted.material) measure_in_nanometres(settings, *wanted.material, calibration);
  if (wanted.correction.empty()) return;
  const Corrections maps = load_corrections(settings, calibration.notes);
  deal_out(maps.channels, &ChannelCalibration::correction, "--correction", calibration);
  for (size_t channel = 0; maps.are_phases && channel < calibration.channels.size(); ++channel) {
    const std::shared_ptr<const Correction> map = std::move(calibration.channels[channel].correction);
    const int64_t width = settings.hologram.size[0];
    add_phase(settings, calibration, channel,
              [&](int64_t column, int64_t row) { return map->levels[row * width + column] / map->two_pi; });
  }
}

}  // namespace

void add_phase(const Settings& settings, Calibration& calibration, size_t channel,
               const std::function<double(int64_t, int64_t)>& turns) {
  constexpr double kTurn = 65536;
  const auto [width, height] = settings.hologram.size;
  ChannelCalibration& own = calibration.channels[channel];
  // A correction raises the grey level, which on some modulators lowers the phase.
  const bool lowers =
      modulates_phase(usual_encoding(settings)) && calibration.invert != (own.response && own.response->falls);
  Correction sum{std::vector<uint16_t>(width * height), kTurn};
  for (int64_t row = 0, i = 0; row < height; ++row) {
    for (int64_t column = 0; column < width; ++column, ++i) {
      const double flatness = own.correction ? own.correction->levels[i] / own.correction->two_pi : 0;
      const double all = flatness + (lowers ? -1 : 1) * turns(column, row);
      sum.levels[i] = static_cast<uint16_t>(std::lround(kTurn * (all - std::floor(all))));
    }
  }
  own.correction = std::make_shared<const Correction>(std::move(sum));
}

void require_one_each(size_t items, size_t channels, std::string_view what) {
  if (items != channels) refuse("{} is for {} wavelengths, but the hologram has {}", what, items, channels);
}

Calibration load_calibration(const Settings& settings, std::span<const Bench> fitted) {
  const CalibrationSettings& wanted = settings.calibration;
  const Encoding encoding = usual_encoding(settings);
  const int64_t bits = frame_bits(settings);
  if (bits != 1 && bits != 8 && bits != 10 && bits != 12 && bits != 16) {
    throw InputError(fmt::format("--bits must be 1, 8, 10, 12 or 16, not {}", bits));
  }
  if (bits == 1 && encoding == Encoding::kOffAxisAmplitude) {
    throw InputError("off-axis amplitude needs more than 1 bit: use --encoding binary-amplitude");
  }
  Calibration calibration{static_cast<int>(bits), wanted.invert, wanted.flip_x, wanted.flip_y};
  calibration.channels.assign(settings.hologram.wavelengths.size(), {.two_pi = std::ldexp(1.0, calibration.bits)});

  if (fitted.empty()) read_tables(settings, encoding, calibration);
  if (wanted.levels) calibration.phase_levels = phase_levels(*wanted.levels, encoding, calibration);
  calibration.invert = wanted.invert && fitted.empty();
  for (size_t channel = 0; channel < fitted.size(); ++channel) undo(fitted[channel], settings, calibration, channel);
  if (!wanted.zernike.empty()) add_zernike(settings, fitted, calibration);
  return calibration;
}

}  // namespace holosum
