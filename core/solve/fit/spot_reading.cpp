#include "core/solve/fit/spot_reading.hpp"

#include "core/io/read/input.hpp"

namespace holosum::fit {
namespace {

constexpr double kPerRadius = 0.8, kLeastPixels = 0.7, kUnknown = std::numeric_limits<double>::quiet_NaN();

/// Spots leave most of a picture dark.
double black_of(std::vector<uint16_t> counts) {
  const auto middle = counts.begin() + std::ssize(counts) / 2;
  std::ranges::nth_element(counts, middle);
  return *middle;
}

/// Of a spot, along x and y.
Pair radius_of(const FittedBench& fitted, int channel) {
  const Measurement& measured = fitted.measurements.at(channel);
  Pair radius;
  for (const int axis : {0, 1}) {
    const double diffraction = fitted.wavelengths[channel] *
                               std::abs(measured.fourier_lens.value_or(measured.camera_z)) /
                               (fitted.size[axis] * fitted.pitch[axis]);
    radius[axis] =
        measured.fourier_lens ? diffraction : std::max(diffraction, fitted.pitch[axis] / measured.aperture[axis]);
  }
  return radius;
}

}  // namespace

// Each is a mean over the pixels about it, weighted by a Gaussian as wide as the spot or a pixel, whichever is wider.
std::vector<double> read_spots(const FittedBench& fitted, int channel, std::span<const Source> spots,
                               const Photograph& photograph, std::array<bool, 2> flips) {
  constexpr double kReach = 3;
  const Measurement& measured = fitted.measurements.at(channel);
  const CameraMap& camera = measured.camera;
  camera.require_size(photograph.width, photograph.height);
  const double wavelength = fitted.wavelengths[channel], black = black_of(photograph.counts);
  const Pair radius = radius_of(fitted, channel);
  const auto read = [&](const Source& spot) {
    if (std::abs(spot.z - measured.camera_z) > 2 * radius[0] * radius[1] / wavelength) return kUnknown;
    const Pair place{flips[0] ? -spot.x : spot.x, flips[1] ? -spot.y : spot.y};
    const auto [x, y] = camera.pixel(place);
    const Pair across = camera.pixel({place[0] + radius[0], place[1]}),
               up = camera.pixel({place[0], place[1] + radius[1]});
    const Pair width{std::max(kLeastPixels, kPerRadius * std::hypot(across[0] - x, up[0] - x)),
                     std::max(kLeastPixels, kPerRadius * std::hypot(across[1] - y, up[1] - y))};
    const double left = x - kReach * width[0], right = x + kReach * width[0];
    const double top = y - kReach * width[1], bottom = y + kReach * width[1];
    if (!(left > -1 && top > -1 && right < photograph.width && bottom < photograph.height)) return kUnknown;
    double sum = 0, total = 0;
    for (auto row = static_cast<int64_t>(std::ceil(top)); row <= bottom; ++row) {
      for (auto column = static_cast<int64_t>(std::ceil(left)); column <= right; ++column) {
        const int count = photograph.counts[row * photograph.width + column];
        if (count >= photograph.full_scale) return kUnknown;
        const double weight = std::exp(-(square((column - x) / width[0]) + square((row - y) / width[1])) / 2);
        sum += weight * (count - black);
        total += weight;
      }
    }
    return std::max(0.0, sum / total);
  };
  std::vector<double> intensities(spots.size());
  std::ranges::transform(spots, intensities.begin(), read);
  return intensities;
}

void refer_to_peaks(const FittedBench& fitted, int channel, SpotSolver& solver, std::span<double> readings) {
  constexpr int kSide = 7, kWindow = kSide * kSide, kEach = kWindow + 4;
  constexpr double kApart = 0.9, kBeside = 0.25;
  // In the window's widths: a grid over it, and then the places on either side of its middle, along x and along y.
  const auto offset = [](int sample) -> Pair {
    constexpr int kMiddle = kSide / 2;
    const double beside = sample % 2 == 0 ? kBeside : -kBeside;
    if (sample >= kWindow) return sample < kWindow + 2 ? Pair{beside, 0} : Pair{0, beside};
    const int column = sample % kSide, row = sample / kSide;
    return {kApart * (column - kMiddle), kApart * (row - kMiddle)};
  };
  // A pixel's own width adds a twelfth of its square to the window's variance.
  const CameraMap& camera = fitted.measurements.at(channel).camera;
  Pair window = radius_of(fitted, channel);
  const Pair origin = camera.pixel({}), beside = camera.pixel({window[0], 0});
  const double pixel = window[0] / std::hypot(beside[0] - origin[0], beside[1] - origin[1]);
  for (double& width : window)
    width = std::sqrt(square(std::max(kLeastPixels * pixel, kPerRadius * width)) + square(pixel) / 12);
  SpotList places;
  for (const Source& spot : std::span(solver.list().spots).first(readings.size())) {
    for (int k = 0; k < kEach; ++k) {
      const auto [x, y] = offset(k);
      places.spots.push_back(
          {spot.x + x * window[0], spot.y + y * window[1], spot.z, spot.amplitude != 0 ? 1.0F : 0.0F});
    }
  }
  const std::vector<Complex> about = solver.light_at(places);
  std::vector<double> factors(readings.size()), ranked;
  for (size_t i = 0; i < readings.size(); ++i) {
    const auto light = [&](int sample) -> double { return intensity(about[i * kEach + sample]); };
    double mean = 0;
    for (int k = 0; k < kWindow; ++k) mean += light(k) * std::exp(-(square(offset(k)[0]) + square(offset(k)[1])) / 2);
    // The rings of its neighbours push a spot's peak aside. It is that of a parabola along each axis.
    const double centre = light(kWindow / 2);
    double peak = centre;
    for (const int k : {kWindow, kWindow + 2}) {
      const double slope = (light(k) - light(k + 1)) / 2, bend = 2 * centre - light(k) - light(k + 1);
      if (bend > std::abs(slope) / 2) peak += square(slope) / (2 * bend);
    }
    if (solver.list().spots[i].amplitude != 0 && mean > 0) ranked.push_back(factors[i] = peak / mean);
  }
  const auto middle = ranked.begin() + std::ssize(ranked) / 2;
  std::ranges::nth_element(ranked, middle);
  for (size_t i = 0; i < readings.size(); ++i) {
    if (factors[i] > 0) readings[i] *= factors[i] / *middle;
    if (!solver.list().shapes.empty() && solver.list().shapes[i].charge != 0) readings[i] = kUnknown;
  }
}

}  // namespace holosum::fit
