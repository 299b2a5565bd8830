#include "core/export/strength.hpp"

#include <cmath>

#include "core/base/random.hpp"
#include "core/engine/run/reference.hpp"

namespace holosum {
namespace {

constexpr int64_t kFewestSamples = 2048, kMostSamples = 1 << 16;
constexpr int64_t kParts = 16;  // Fixed, because a texel's rounding depends on what it is sampled with.
/// A sample is trusted while the standard error of its rms is under this share.
constexpr double kLargestError = 0.03;

/// One texel from each of `count` equal stretches of the hologram.
std::vector<int64_t> sampled_texels(int64_t texels, int64_t count, uint64_t seed) {
  std::vector<int64_t> picks(count);
  for (int64_t i = 0; i < count; ++i) {
    const int64_t first = texels * i / count, last = texels * (i + 1) / count;
    picks[i] = first + static_cast<int64_t>(random_bits(seed, i) % (last - first));
  }
  return picks;
}

/// False where a few texels hold most of the sample's light, as they do when small footprints cover little.
bool is_trusted(const std::vector<Complex>& sample) {
  double power = 0, power_squared = 0;
  for (const Complex value : sample) {
    power += intensity(value);
    power_squared += square<double>(intensity(value));
  }
  return power > 0 && 0.5 * std::sqrt(power_squared / square(power) - 1.0 / sample.size() + 1e-12) < kLargestError;
}

std::optional<FieldStrength> from_sample(Pipeline& pipeline, int64_t number, int channel, Team& team,
                                         const std::stop_token& stop) {
  const Sum sum = pipeline.modulation().sum(channel);
  const Placement& placement = pipeline.placement(number);
  const double near = near_depth(sum.grid, light_cone(sum.grid, sum.wavelength, sum.band_limit));
  // The exact sum knows nothing of near sources, nor of a field to add to.
  if ((placement.min[2] < near && placement.max[2] > -near) || !pipeline.settings().hologram.add_to.empty()) return {};

  // A term of the exact sum for every eight texels of the hologram is little beside computing it.
  const int64_t texels = sum.grid.texels();
  const int64_t count = std::min(std::clamp(texels / 8 / placement.points, kFewestSamples, kMostSamples), texels);
  const std::vector<int64_t> picks = sampled_texels(texels, count, pipeline.settings().scene.seed);
  const DeviceSpan<const Source> sources = pipeline.sources(channel, number);
  Backend& backend = pipeline.backend();
  const auto sample_part = [&](int64_t part) {
    const std::span some(picks.data() + count * part / kParts, picks.data() + count * (part + 1) / kParts);
    return as_note(engine::Reference(backend.engine()).sample(sources, sum, some, stop));
  };
  std::string joined;
  for (const std::string& part : team.share(kParts, sample_part, stop)) joined += part;
  const std::vector<Complex> sample = from_note<Complex>(joined);
  if (!is_trusted(sample)) return {};

  Buffer<Complex> on_device(backend.memory());
  on_device.assign(sample);
  return backend.encoder().measure(on_device.span(), pipeline.modulation().encoding);
}

FieldStrength from_bands(BandRenderer& renderer, int64_t number, int channel, Team& team, const std::stop_token& stop) {
  const Bands& bands = renderer.bands();
  const auto measure = [&](int64_t band) {
    renderer.sum(number, band, channel, {.stop = stop});
    return as_note(std::vector{renderer.strength()});
  };
  const std::vector<std::string> notes = team.share(bands.count(), measure, stop);
  double mean_square = 0, laser_power = 0;
  for (int64_t band = 0; band < bands.count(); ++band) {
    const FieldStrength own = from_note<FieldStrength>(notes[band]).front();
    const double share = static_cast<double>(bands.rows_of(band)) / bands.height;
    mean_square += share * square(own.rms);
    laser_power += share * own.laser_power;
  }
  return {std::sqrt(mean_square), laser_power};
}

}  // namespace

std::vector<FieldStrength> estimate_strengths(BandRenderer& renderer, int64_t number, Team& team,
                                              const std::stop_token& stop) {
  Pipeline& pipeline = renderer.pipeline();
  std::vector<FieldStrength> strengths(pipeline.modulation().channels.size());
  if (pipeline.settings().encoding.pattern != Pattern::kNone) return strengths;
  for (int channel = 0; channel < std::ssize(strengths); ++channel) {
    const std::optional<FieldStrength> sampled = from_sample(pipeline, number, channel, team, stop);
    strengths[channel] = sampled ? *sampled : from_bands(renderer, number, channel, team, stop);
  }
  return strengths;
}

}  // namespace holosum
