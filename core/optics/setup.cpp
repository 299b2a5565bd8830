#include "core/optics/setup.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "core/io/read/input.hpp"
#include "core/optics/bench_file.hpp"
#include "core/optics/encoding.hpp"
#include "core/optics/lens_wave.hpp"
#include "core/settings/table.hpp"

namespace holosum {
namespace {

namespace fs = std::filesystem;

std::vector<Bench> fitted_channels(const Settings& settings, const Modulation& modulation) {
  const std::shared_ptr<const FittedBench> fitted = kept_bench_file(settings.bench.file);
  std::vector<Bench> benches;
  naming_file(settings.bench.file, {}, [&] {
    const Grid& grid = modulation.grid;
    fitted->require_modulator({grid.width, grid.height}, {grid.pitch_x, grid.pitch_y}, frame_bits(settings));
    if (!modulates_phase(modulation.encoding))
      refuse("the bench has a phase modulator, and --encoding is for amplitude");
    for (const Channel& channel : modulation.channels) {
      const std::optional<int> own = fitted->channel_at(channel.wavelength);
      if (!own) {
        refuse("the bench was fitted at {}, and not at the wavelength {}",
               find_setting("wavelength").format({.hologram = {.wavelengths = fitted->wavelengths}}),
               format_quantity(channel.wavelength, "nm"));
      }
      benches.push_back(fitted->channels[*own]);
      benches.back().round_iris = settings.bench.iris == IrisShape::kRound;
    }
  });
  return benches;
}

/// It works on the host, and adds no correction.
GreyScale scale_of(const Calibration& calibration, const ChannelCalibration& own, bool cyclic) {
  GreyScale scale{cyclic, calibration.invert, (1 << calibration.bits) - 1, static_cast<float>(own.two_pi)};
  scale.phase_levels = static_cast<float>(calibration.phase_levels);
  if (!own.response) return scale;
  scale.steps = static_cast<int>(own.response->grey.size());
  scale.greys = own.response->grey.data();
  scale.values = own.response->value.data();
  return scale;
}

std::vector<uint16_t> few_greys(const GreyScale& scale, Encoding encoding) {
  constexpr int kTrials = 4096;
  std::set<uint16_t> greys;
  if (encoding == Encoding::kBinaryAmplitude)
    greys.insert(
        {static_cast<uint16_t>(scale.transmission_grey(0)), static_cast<uint16_t>(scale.transmission_grey(1))});
  for (int i = 0; scale.cyclic && i < kTrials && std::ssize(greys) <= kFewLevels; ++i) {
    greys.insert(static_cast<uint16_t>(scale.phase_grey(static_cast<float>(i) / kTrials, 0)));
  }
  if (greys.size() < 2 || std::ssize(greys) > kFewLevels) return {};
  return {greys.begin(), greys.end()};
}

/// The phases that a calibration takes the grey levels to have. Crosstalk needs them without any wrap of its table.
std::shared_ptr<const std::vector<float>> believed_response(const Calibration& calibration,
                                                            const ChannelCalibration& own) {
  const GreyScale scale = scale_of(calibration, own, true);
  std::vector<float> turns{scale.value(0)};
  for (int level = 1; level <= scale.max_level; ++level) {
    const float step = scale.value(level) - scale.value(level - 1);
    turns.push_back(turns.back() + step - (own.response ? std::round(step) : 0));
  }
  return std::make_shared<const std::vector<float>>(std::move(turns));
}

/// An objective's pupil is an image of a stop on the modulator. Every figure is then of the light that passes it.
void stop_down(Bench& bench, const Sum& sum) {
  constexpr int64_t kMostTexels = int64_t{1} << 28;
  if (!sum.fourier_lens) return;
  const LensAxes axes(sum);
  if (!axes.is_cut) return;
  const Grid& grid = sum.grid;
  if (grid.texels() > kMostTexels) refuse("na: a pupil that cuts the hologram serves up to {} texels", kMostTexels);
  MeasuredBeam beam{std::vector<float>(grid.texels())};
  // A Gaussian is the product of its profiles along the two axes.
  Illumination across = bench.gaussian, down = bench.gaussian;
  across.per_radius[1] = down.per_radius[0] = 0;
  down.peak = 1;
  std::vector<float> profile(grid.width);
  for (int64_t column = 0; column < grid.width; ++column) profile[column] = across.at(column, 0);
  double total = 0, power = 0;
  for (int64_t row = 0, i = 0; row < grid.height; ++row) {
    const float of_row = down.at(0, row);
    for (int64_t column = 0; column < grid.width; ++column, ++i) {
      if (!axes.passes(axes.squared_sine(column, row))) continue;
      const float own = beam.amplitudes[i] = bench.beam ? bench.beam->amplitudes[i] : profile[column] * of_row;
      total += own;
      power += square(own);
    }
  }
  if (power == 0) refuse("na: no light passes the pupil. Its radius on the modulator is --na times --fourier-lens");
  const double gain = std::sqrt(grid.texels() / power);
  for (float& amplitude : beam.amplitudes) amplitude *= static_cast<float>(gain);
  beam.mean = gain * total / grid.texels();
  bench.beam = std::make_shared<const MeasuredBeam>(std::move(beam));
}

}  // namespace

Setup Setup::load(const Settings& settings, const Modulation& modulation) {
  Setup setup{modulation};
  if (!settings.bench.file.empty()) setup.benches = fitted_channels(settings, modulation);
  setup.calibration = load_calibration(settings, setup.benches);
  if (setup.benches.empty()) {
    setup.benches.assign(modulation.channels.size(),
                         described_bench(settings, modulation.grid, setup.calibration.notes));
  }
  for (int channel = 0; channel < setup.channels(); ++channel) {
    Bench& bench = setup.benches[channel];
    ChannelCalibration& own = setup.calibration.channels[channel];
    stop_down(bench, modulation.sum(channel));
    own.few_greys =
        few_greys(scale_of(setup.calibration, own, modulates_phase(modulation.encoding)), modulation.encoding);
    if (!bench.crosstalk) continue;
    if (!bench.response) bench.response = believed_response(setup.calibration, own);
    // The lines' own light must fall beyond the iris.
    const Pair& iris = modulation.channels[channel].passband;
    const int axis = iris[0] < 0.9 * iris[1] ? 0 : 1;
    own.pairing = {axis, 1 / std::clamp(bench.crosstalk->contrast(axis), 0.5F, 1.0F)};
  }
  return setup;
}

void use_bench(Settings& settings, const fs::path& file) {
  const std::shared_ptr<const FittedBench> fitted = kept_bench_file(file);
  find_setting("bench").parse(settings, file.string());
  HologramSettings& hologram = settings.hologram;
  hologram.size = fitted->size;
  hologram.pitch = fitted->pitch;
  settings.calibration.bits = fitted->bits;
  const auto is_fitted = [&](double wavelength) { return fitted->channel_at(wavelength).has_value(); };
  if (hologram.wavelengths.empty() || !std::ranges::all_of(hologram.wavelengths, is_fitted)) {
    hologram.wavelengths = fitted->wavelengths;
    std::ranges::sort(hologram.wavelengths, std::greater{});
  }
  const int first = fitted->channel_at(hologram.wavelengths.front()).value();
  const Measurement& measured = fitted->measurements[first];
  hologram.fourier_lens = measured.fourier_lens;
  settings.bench.iris = fitted->channels[first].round_iris ? IrisShape::kRound : IrisShape::kSquare;
  if (measured.aperture == Pair{1, 1}) return;
  settings.reconstruction.aperture = {BandLimitSetting::Kind::kGiven, {measured.aperture[0], measured.aperture[1]}};
}

}  // namespace holosum
