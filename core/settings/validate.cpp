#include "core/settings/validate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/base/error.hpp"
#include "core/settings/table.hpp"

namespace holosum {
namespace {

/// Several settings say what phase a grey level has, and only one may.
void validate_levels(const Settings& settings) {
  const CalibrationSettings& own = settings.calibration;
  const bool plm = drives_plm(settings.controller);
  std::vector<std::string_view> given;
  if (plm || !own.level_phases.empty()) given.emplace_back(plm ? "a PLM's --controller" : "--level-phases");
  if (own.material) given.emplace_back("--material");
  const Encoding encoding = usual_encoding(settings);
  if (!given.empty() && encoding != Encoding::kPhase && encoding != Encoding::kDoublePhase) {
    throw InputError(fmt::format("encoding: {} is for a phase, and not for an amplitude", given.front()));
  }
  if (!given.empty() && !own.lut.empty()) given.emplace_back("--lut");
  if (!given.empty() && !own.two_pi.empty()) given.emplace_back("--two-pi");
  if (!given.empty() && !settings.bench.file.empty()) given.emplace_back("a fitted --bench");
  if (given.size() > 1) {
    throw InputError(fmt::format("{} and {} both say what phase each level has: leave one out", given[0], given[1]));
  }
  if (own.level_phases.size() == 1 ||
      std::ranges::adjacent_find(own.level_phases, std::greater_equal{}) != own.level_phases.end()) {
    throw InputError("level-phases: give two or more that rise, in turns. --invert is for a phase that falls");
  }
  if (std::ssize(own.level_phases) > 1 << frame_bits(settings)) {
    throw InputError(fmt::format("level-phases: {} levels need more --bits", own.level_phases.size()));
  }
  if (plm && (frame_bits(settings) != 8 || (!own.level_phases.empty() && own.level_phases.size() != kFewLevels))) {
    throw InputError("controller: a PLM has 16 levels, in frames of --bits 8");
  }
  if (!own.level_codes.empty() && std::set(own.level_codes.begin(), own.level_codes.end()).size() != kFewLevels) {
    throw InputError("level-codes: give each number from 0 to 15 once");
  }
  if (drives_dmd(settings.controller) && (encoding != Encoding::kBinaryAmplitude || frame_bits(settings) != 1)) {
    throw InputError("controller: a DMD shows --encoding binary-amplitude, in frames of --bits 1");
  }
}

}  // namespace

void validate(const Settings& settings) {
  Settings scratch;
  for (const Setting& setting : all_settings()) setting.set(scratch, setting.get(settings));

  const auto [width, height] = settings.hologram.size;
  if (width * height > kMostTexels) {
    throw InputError(fmt::format("size: {}x{} is over the limit of {} texels", width, height, kMostTexels));
  }
  if (const auto& range = settings.scene.depth_range; range && (*range)[0] > (*range)[1]) {
    throw InputError("depth-range: give the nearer distance first. --depth-kind turns a depth map inside out");
  }
  if (settings.reconstruction.focus.size() > 1 && !settings.reconstruction.further_eyes.empty()) {
    throw InputError("eye: a sweep of the eye takes one --focus, not several");
  }
  if (const Objective& objective = settings.hologram.objective; objective.na > objective.index) {
    throw InputError(fmt::format("na: {:g} passes the --index of {:g}. Water has 1.33, and oil 1.52", *objective.na,
                                 objective.index));
  }
  if (settings.hologram.wall && (settings.hologram.fourier_lens || settings.hologram.plane != PlaneSettings{})) {
    throw InputError(
        "wall: it faces the modulator, with no lens between. Leave out --fourier-lens, --position, --tilt and "
        "--corners");
  }
  if (settings.hologram.fourier_lens && settings.hologram.plane.corners) {
    throw InputError(
        "corners: behind --fourier-lens the modulator lies in the front focal plane, and has its own pitch");
  }
  validate_levels(settings);
  const std::vector<double>& wavelengths = settings.hologram.wavelengths;
  for (const double wavelength : wavelengths) {
    if (std::ranges::count(wavelengths, wavelength) > 1) {
      throw InputError(fmt::format("wavelength: {} is given twice", format_quantity(wavelength, "nm")));
    }
  }
}

}  // namespace holosum
