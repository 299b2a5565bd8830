#include "core/solve/fit/rig.hpp"

#include "core/io/read/input.hpp"
#include "core/optics/encoding.hpp"
#include "core/settings/validate.hpp"

namespace holosum::fit {
namespace {

/// Takes the jumps of whole turns out of rows of phases, and out of their first column.
void unwrap(std::vector<float>& turns, int64_t width) {
  for (int64_t i = 1; i < std::ssize(turns); ++i) turns[i] -= std::round(turns[i] - turns[i - (i % width ? 1 : width)]);
}

void start_from(const Calibration& calibration, Rig& rig) {
  const ChannelCalibration& own = calibration.channels.front();
  const float sign = calibration.invert ? -1 : 1;
  std::vector<float> response(size_t{1} << rig.bits), wavefront(rig.grid.texels());
  for (size_t level = 0; level < response.size(); ++level) {
    response[level] = sign * (own.response ? own.response->value[level] : static_cast<float>(level / own.two_pi));
  }
  unwrap(response, std::ssize(response));
  if (own.correction) {
    const double per_level = (own.response && own.response->falls ? sign : -sign) / own.correction->two_pi;
    std::ranges::transform(own.correction->levels, wavefront.begin(), [=](int level) { return level * per_level; });
    unwrap(wavefront, rig.grid.width);
  }
  rig.start.response = std::make_shared<const std::vector<float>>(std::move(response));
  rig.start.wavefront = std::make_shared<const std::vector<float>>(std::move(wavefront));
}

}  // namespace

Rig Rig::of(const Settings& settings, std::optional<double> camera_pitch) {
  constexpr int64_t kShortestSide = 64, kLongestSide = 8192;
  constexpr double kUsualCrosstalk = 0.2, kLeastTravel = 4;
  validate(settings);
  const HologramSettings& hologram = settings.hologram;
  if (hologram.wavelengths.size() != 1) {
    refuse("a calibration measures one wavelength at a time, and {} are given", hologram.wavelengths.size());
  }
  if (!modulates_phase(usual_encoding(settings)) || frame_bits(settings) < 8) {
    refuse("only a phase modulator of 8 bits or more can be calibrated");
  }
  if (std::ranges::min(hologram.size) < kShortestSide || std::ranges::max(hologram.size) > kLongestSide) {
    refuse("a modulator needs {} to {} pixels along each side to be calibrated", kShortestSide, kLongestSide);
  }
  if (camera_pitch && !(*camera_pitch >= 1e-8 && *camera_pitch <= 1e-2)) {
    refuse("the camera's pitch must be from 10 nm to 10 mm, not {} m", *camera_pitch);
  }
  const Pair half = given_aperture(settings).value_or(kNoAperture);
  const double z = settings.scene.side == Side::kBehind ? -settings.scene.distance : settings.scene.distance;
  Rig rig{{hologram.size[0], hologram.size[1], hologram.pitch[0], hologram.pitch[1]},
          frame_bits(settings),
          hologram.wavelengths.front(),
          {hologram.fourier_lens, hologram.fourier_lens ? 0 : z, {2 * half[0], 2 * half[1]}},
          camera_pitch};
  // Phase shows only where light from different pixels has met.
  if (const double pixels = std::abs(rig.travel(0)) * 2 * half[0]; !hologram.fourier_lens && pixels < kLeastTravel) {
    refuse("the camera is focused too near to the modulator to see its phase: --distance must be at least {:.2g} mm",
           1e3 * kLeastTravel * square(rig.pitch(0)) / (2 * half[0] * rig.wavelength));
  }
  std::vector<std::string> notes;
  const Bench believed = described_bench(settings, rig.grid, notes);
  rig.start = {.fill_factor = believed.fill_factor.value_or(1),
               .crosstalk = believed.crosstalk.value_or(Crosstalk::of({kUsualCrosstalk, kUsualCrosstalk})),
               .round_iris = believed.round_iris};
  start_from(load_calibration(settings), rig);
  return rig;
}

Rig Rig::inverted() const {
  Rig other = *this;
  for (auto* const table : {&other.start.response, &other.start.wavefront}) {
    std::vector<float> turns = **table;
    for (float& own : turns) own = -own;
    *table = std::make_shared<const std::vector<float>>(std::move(turns));
  }
  return other;
}

}  // namespace holosum::fit
