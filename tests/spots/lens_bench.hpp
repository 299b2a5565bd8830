// A bench with a Fourier lens, and its light in double by the formula alone.
#pragma once

#include <complex>

#include "core/base/random.hpp"
#include "tests/scene/staged.hpp"

namespace holosum::test {

using Wave = std::complex<double>;

inline Wave wave_of(Complex value) { return {value.re, value.im}; }

/// The x and y of a texel, by its index.
inline Pair place_of(const Grid& grid, int64_t index) {
  const int64_t row = index / grid.width;
  return {grid.x(index % grid.width), grid.y(row)};
}

/// visit(texel, K) for each texel within the pupil.
template <class Visit>
void for_each_wave(const Sum& sum, const Source& spot, Visit visit) {
  const double f = *sum.fourier_lens, k = kTwoPi / sum.wavelength, n = sum.objective.index;
  for (int64_t i = 0; i < sum.grid.texels(); ++i) {
    const auto [x, y] = place_of(sum.grid, i);
    const double squared = (x * x + y * y) / (f * f);
    if (squared > square(sum.objective.na.value_or(n))) continue;
    const double depth = sum.objective.paraxial ? squared / (2 * n) : n - std::sqrt(n * n - squared);
    visit(i, std::polar(1.0, k * ((x * spot.x + y * spot.y) / f + spot.z * depth)));
  }
}

/// The sum over the texels of conj(K) light.
inline Wave received(const Sum& sum, const Source& spot, std::span<const Wave> light) {
  Wave total;
  for_each_wave(sum, spot, [&](int64_t i, Wave wave) { total += std::conj(wave) * light[i]; });
  return total;
}

inline double uniformity_of(std::span<const double> shares) {
  const auto [least, most] = std::ranges::minmax(shares);
  return 1 - (most - least) / (most + least);
}

/// The field is 5 mm wide, and a spot 20 um by 26 um.
class LensBench : public Staged {
 protected:
  static constexpr int64_t kWidth = 250, kHeight = 192;
  static constexpr double kBeam = 2e-3;

  LensBench() {
    settings.hologram.size = {kWidth, kHeight};
    settings.hologram.pitch = {20e-6, 20e-6};
    settings.hologram.wavelengths = {1e-6};
    settings.hologram.fourier_lens = 0.1;
    settings.encoding.beam = kBeam;
  }

  void stage_spots(const std::vector<Cloud::Position>& positions, const std::vector<float>& amplitudes = {}) {
    Cloud cloud{.metres_per_unit = 1};
    cloud.positions.assign(positions.begin(), positions.end());
    cloud.amplitudes.assign(amplitudes.begin(), amplitudes.end());
    stage(std::move(cloud));
  }

  static std::vector<Cloud::Position> square_array(int side, double spacing = 100e-6) {
    std::vector<Cloud::Position> positions;
    for (int row = 0; row < side; ++row) {
      for (int column = 0; column < side; ++column) {
        positions.push_back({0.3e-3 + spacing * column, 0.2e-3 + spacing * row, 0});
      }
    }
    return positions;
  }

  /// The light that leaves a plain 8-bit phase frame, scaled so that a perfect spot receives 1.
  std::vector<Wave> light_of(const Frame& frame, const std::function<double(double x, double y)>& beam = {}) {
    const Grid grid = pipeline().modulation().grid;
    std::vector<Wave> light;
    double total = 0;
    for (int64_t i = 0; i < grid.texels(); ++i) {
      const auto [x, y] = place_of(grid, i);
      const double amplitude = beam ? beam(x, y) : std::exp(-(x * x + y * y) / square(kBeam));
      light.push_back(std::polar(amplitude, frame.bytes[i] * kPi / 128));
      total += amplitude;
    }
    for (Wave& value : light) value /= total;
    return light;
  }

  std::vector<Wave> at_spots(std::span<const Wave> light) {
    const Sum sum = pipeline().modulation().sum(0);
    std::vector<Wave> values;
    for (const Source& spot : sources()) values.push_back(received(sum, spot, light));
    return values;
  }

  /// The intensities at places in free space, by the angular spectrum within an iris, one frequency at a time.
  std::vector<double> in_free_space(const std::vector<Cloud::Position>& places, double iris = 1) {
    constexpr int kSteps = 640;
    const Sum sum = pipeline().modulation().sum(0);
    const Grid& grid = sum.grid;
    const auto even = [](double, double) { return 1.0; };
    const Frame frame = maker().frame().to_host();
    const std::vector<Wave> light = settings.encoding.beam ? light_of(frame) : light_of(frame, even);
    const auto frequency = [&](int step) { return iris * ((step + 0.5) / kSteps - 0.5) / grid.pitch_x; };
    std::vector<Wave> rows(grid.height * kSteps), spectrum(size_t{kSteps} * kSteps), wave(grid.width);
    for (int u = 0; u < kSteps; ++u) {
      for (int64_t column = 0; column < grid.width; ++column)
        wave[column] = std::polar(1.0, -kTwoPi * frequency(u) * grid.x(column));
      for (int64_t i = 0; i < grid.texels(); ++i) rows[i / grid.width * kSteps + u] += light[i] * wave[i % grid.width];
    }
    for (int v = 0; v < kSteps; ++v) {
      for (int64_t row = 0; row < grid.height; ++row) {
        const Wave down = std::polar(1.0, -kTwoPi * frequency(v) * grid.y(row));
        for (int u = 0; u < kSteps; ++u) spectrum[v * kSteps + u] += rows[row * kSteps + u] * down;
      }
    }
    std::vector<double> peaks;
    for (const auto& [x, y, z] : places) {
      Wave total;
      for (int i = 0; i < kSteps * kSteps; ++i) {
        const double u = frequency(i % kSteps), v = frequency(i / kSteps);
        total += spectrum[i] *
                 std::polar(1.0, kTwoPi * (u * x + v * y + z * std::sqrt(1 / square(sum.wavelength) - u * u - v * v)));
      }
      peaks.push_back(std::norm(total));
    }
    return peaks;
  }

  SpotScore score_of(std::span<const Wave> light) {
    const std::vector<Source> spots = sources();
    std::vector<double> shares;
    double efficiency = 0;
    for (size_t i = 0; const Wave value : at_spots(light)) {
      if (const double amplitude = spots[i++].amplitude; amplitude != 0) {
        shares.push_back(std::norm(value) / square(amplitude));
        efficiency += std::norm(value);
      }
    }
    return {uniformity_of(shares), efficiency};
  }
  SpotScore true_score() { return score_of(light_of(maker().frame().to_host())); }
};

}  // namespace holosum::test
