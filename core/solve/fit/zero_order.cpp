#include "core/solve/fit/zero_order.hpp"

#include "core/optics/encoding.hpp"

namespace holosum::fit {
namespace {

std::vector<Quartic> terms_at_knots(const Rig& rig) {
  const Knots knots = Knots::over(rig.grid.width, rig.grid.height);
  const auto place = [&](int64_t knot, int axis) {
    return 2.0F * (knot - 1) * Knots::kSpacing / (rig.texels(axis) - 1) - 1;
  };
  std::vector<Quartic> terms;
  terms.reserve(knots.count());
  for (int64_t i = 0; i < knots.count(); ++i) {
    terms.push_back(quartic_terms(place(i % knots.columns, 0), place(i / knots.columns, 1)));
  }
  return terms;
}

/// The wave's phase from that between its neighbouring knots, which needs no unwrapping.
Quartic phase_from_steps(const Knots& knots, std::span<const Quartic> terms, std::span<const Complex> wave) {
  LeastSquares<kQuarticTerms> equations;
  for (int64_t i = 0; i < knots.count() - knots.columns; ++i) {
    if ((i + 1) % knots.columns == 0) continue;
    for (const int64_t next : {i + 1, i + knots.columns}) {
      const Complex step = wave[next] * conjugate(wave[i]);
      LeastSquares<kQuarticTerms>::Vector rises;
      for (int term = 0; term < kQuarticTerms; ++term) rises[term] = terms[next][term] - terms[i][term];
      equations.add(rises, argument_turns(step), std::pow(intensity(step), 0.25));
    }
  }
  Quartic turns;
  std::ranges::copy(equations.solve(), turns.values);
  return turns;
}

Complex flattened_sum(std::span<const Quartic> terms, const Quartic& turns, std::span<const Complex> wave) {
  Complex sum{};
  for (size_t i = 0; i < wave.size(); ++i) sum = sum + wave[i] * phasor(-turns.dot(terms[i]));
  return sum;
}

/// In the window's unit, an excess moves the light at (u, v) by `length` times its gradient there.
struct Lever {
  float length;
  float per_half[2];  ///< How many halves of the modulator make that unit.

  explicit Lever(const Rig& rig) {
    const double unit = Window::of(rig).unit();
    length =
        static_cast<float>(rig.wavelength * rig.geometry.fourier_lens.value_or(rig.geometry.camera_z) / square(unit));
    for (const int axis : {0, 1})
      per_half[axis] = static_cast<float>(2 * unit / ((rig.texels(axis) - 1) * rig.pitch(axis)));
  }
};

}  // namespace

Quartic excess_against_wave(const Rig& rig, std::span<const Complex> slopes) {
  constexpr int kRefinements = 6;
  const std::vector<Quartic> terms = terms_at_knots(rig);
  Quartic excess = phase_from_steps(Knots::over(rig.grid.width, rig.grid.height), terms, slopes);
  for (int refinement = 0; refinement < kRefinements; ++refinement) {
    const float mean = argument_turns(flattened_sum(terms, excess, slopes));
    LeastSquares<kQuarticTerms + 1> equations;
    for (size_t i = 0; i < slopes.size(); ++i) {
      LeastSquares<kQuarticTerms + 1>::Vector own{1};
      std::ranges::copy(terms[i].values, own.begin() + 1);
      const float left = argument_turns(slopes[i]) - excess.dot(terms[i]) - mean;
      equations.add(own, phasor(left).im / kTwoPi, std::sqrt(intensity(slopes[i])));
    }
    const auto step = equations.solve();
    for (int term = 0; term < kQuarticTerms; ++term) excess[term] += static_cast<float>(step[term + 1]);
  }
  return excess;
}

// A phase of k x^2 / 2 turns moves the light at x by travel k x. Legendre's x^2 has the second derivative 3.
Quartic excess_of_scale(const Rig& rig, double magnification) {
  Quartic excess;
  for (const int axis : {0, 1}) {
    excess[2 + 2 * axis] =
        static_cast<float>((magnification - 1) / rig.travel(axis) * square(rig.texels(axis) / 2.0) / 3);
  }
  return excess;
}

// The spot may be saturated in every photograph, so its place is the centroid of all that comes near its peak.
Quartic excess_against_spot(const Rig& rig, const Camera& camera, std::span<const Capture> captures) {
  constexpr int kReach = 80;  // In steps of half a turn across the modulator, which is half a spot's radius.
  constexpr float kStep = 0.25F, kNearPeak = 0.3F;
  const Lever lever(rig);
  const Photograph& first = captures.front().photograph;
  std::vector<std::pair<Complex, float>> tilts;
  float peak = 0;
  for (int y = -kReach; y <= kReach; ++y) {
    for (int x = -kReach; x <= kReach; ++x) {
      const Complex tilt{x * kStep, y * kStep};
      const Complex pixel = camera.pixel(
          camera.unbent(tilt.re * lever.length * lever.per_half[0], tilt.im * lever.length * lever.per_half[1]));
      if (!(pixel.re >= 0 && pixel.im >= 0 && pixel.re < first.width - 1 && pixel.im < first.height - 1)) continue;
      float total = 0;
      for (const Capture& capture : captures)
        total += capture.photograph.counts[std::lround(pixel.im) * first.width + std::lround(pixel.re)];
      tilts.emplace_back(tilt, total);
      peak = std::max(peak, total);
    }
  }
  Sums<3> moments{{0, 0, 1e-9F}};
  for (const auto& [tilt, total] : tilts) {
    moments = moments + Sums<3>{{tilt.re, tilt.im, 1}} * std::max(0.0F, total - peak + kNearPeak * first.full_scale);
  }
  return {{moments[0] / moments[2], moments[1] / moments[2]}};
}

Complex slope_without(const Rig& rig, const Quartic& excess, std::span<const Complex> slopes) {
  return flattened_sum(terms_at_knots(rig), excess, slopes);
}

Sums<2> slopes_by_tilt(const Rig& rig, Complex zero_order, std::span<const Complex> slopes) {
  const std::vector<Quartic> terms = terms_at_knots(rig);
  Sums<2> sum;
  for (size_t i = 0; i < terms.size(); ++i)
    sum = sum + Sums<2>{{terms[i][0], terms[i][1]}} * (slopes[i] * conjugate(zero_order)).im;
  return sum * static_cast<float>(kTwoPi);
}

// Curved light at one distance is flat light at another, magnified: the relay's phase gains (travel f)^2 k / 2.
void remove_excess(const Rig& rig, const Quartic& excess, Light& light, Camera& camera) {
  const std::vector<Quartic> terms = terms_at_knots(rig);
  for (size_t i = 0; i < terms.size(); ++i) light.wavefront[i] -= excess.dot(terms[i]);
  const auto reach = [&](int axis) {
    return static_cast<float>(rig.travel(axis) * rig.geometry.aperture[axis] / rig.texels(axis));
  };
  light.relay_phase[2] += excess[2] * square(reach(0));
  light.relay_phase[3] += excess[3] * reach(0) * reach(1);
  light.relay_phase[4] += excess[4] * square(reach(1));

  const Lever lever(rig);
  const auto [x, y] = lever.per_half;
  const Sums<3> by_u{{excess[0] * x, 3 * excess[2] * x * x, excess[3] * x * y}},
      by_v{{excess[1] * y, excess[3] * x * y, 3 * excess[4] * y * y}};
  for (float* const row : {&camera.values[0], &camera.values[3]}) {
    const Sums<3> change = (by_u * row[1] + by_v * row[2]) * lever.length;
    for (int i = 0; i < 3; ++i) row[i] += change[i];
  }
}

}  // namespace holosum::fit
