#include "core/optics/bench.hpp"

#include <numeric>
#include <span>

#include "core/io/read/input.hpp"
#include "core/optics/measured_beam.hpp"
#include "core/optics/modulation.hpp"
#include "core/settings/quantity.hpp"

namespace holosum {
namespace {

Illumination gaussian_over(const Grid& grid, std::optional<double> radius) {
  Illumination light;
  for (int axis = 0; axis < 2 && radius; ++axis) {
    const auto texels = static_cast<double>(axis == 0 ? grid.width : grid.height);
    const double step = (axis == 0 ? grid.pitch_x : grid.pitch_y) / *radius, radii = texels * step;
    light.middle[axis] = static_cast<float>((texels - 1) / 2);
    light.per_radius[axis] = static_cast<float>(step);
    light.peak /= static_cast<float>(std::sqrt(std::sqrt(kPi / 2) * std::erf(radii / std::sqrt(2)) / radii));
  }
  return light;
}

}  // namespace

// Halves of texels hold frequencies up to one cycle per texel. A texel is two of them, which gives the cosine.
Crosstalk Crosstalk::of(const Pair& lengths) {
  constexpr double kPower = 1.2;
  constexpr int kSamples = 256;
  Crosstalk blur{};
  for (const int axis : {0, 1}) {
    for (const int half : {0, 1}) {
      const std::span<float> taps(blur.taps[axis][half]);
      for (int tap = 0; tap < kTaps; ++tap) {
        for (int i = 0; i < kSamples; ++i) {
          const double f = (i + 0.5) / kSamples, apart = tap - kReach - (half - 0.5) / 2;
          taps[tap] += static_cast<float>(std::exp(-std::pow(kPi * f * lengths[axis], kPower)) * std::cos(kPi * f / 2) *
                                          std::cos(kTwoPi * f * apart));
        }
      }
      const float total = std::reduce(taps.begin(), taps.end());
      for (float& tap : taps) tap /= total;
    }
  }
  return blur;
}

float Crosstalk::contrast(int axis) const {
  float sum = 0;
  for (int tap = 0; tap < kTaps; ++tap)
    sum += (tap % 2 == kReach % 2 ? 0.5F : -0.5F) * (taps[axis][0][tap] + taps[axis][1][tap]);
  return sum;
}

// A Gaussian is the product of its middle row and its middle column.
double Bench::mean_amplitude(const Grid& grid) const {
  if (beam) return beam->mean;
  double mean = gaussian.peak;
  for (const int axis : {0, 1}) {
    const int64_t texels = axis == 0 ? grid.width : grid.height;
    double total = 0;
    for (int64_t i = 0; i < texels; ++i)
      total += std::exp(-square((i - double{gaussian.middle[axis]}) * gaussian.per_radius[axis]));
    mean *= total / texels;
  }
  return mean;
}

Bench described_bench(const Settings& settings, const Grid& grid, std::vector<std::string>& notes) {
  const BenchSettings& wanted = settings.bench;
  Bench bench{.gaussian = gaussian_over(grid, settings.encoding.beam)};
  if (!settings.encoding.beam_image.empty()) bench.beam = load_beam(settings, notes);
  if (wanted.ideal) return bench;
  bench.fill_factor = wanted.fill_factor;
  bench.round_iris = wanted.iris == IrisShape::kRound;
  if (!modulates_phase(usual_encoding(settings))) return bench;
  if (wanted.crosstalk > std::min(grid.pitch_x, grid.pitch_y)) {
    refuse("crosstalk: the model holds up to one pitch, which is {}",
           describe_quantity(std::min(grid.pitch_x, grid.pitch_y), Quantity::kLength));
  }
  if (wanted.crosstalk > 0)
    bench.crosstalk = Crosstalk::of({wanted.crosstalk / grid.pitch_x, wanted.crosstalk / grid.pitch_y});
  // The relay dims it by the fill factor, as it does the pixels' own light.
  bench.zero_order = {static_cast<float>(std::sqrt(wanted.zero_order) / wanted.fill_factor), 0};
  return bench;
}

}  // namespace holosum
