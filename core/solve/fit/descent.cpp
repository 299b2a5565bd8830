#include "core/solve/fit/descent.hpp"

#include <numeric>

namespace holosum::fit {
namespace {

/// Calls link(fine, coarse, weight) for the weights with which a spline's knots stand for those twice as far apart.
template <class Link>
void subdivide(const Knots& fine, const Knots& coarse, Link link) {
  const auto weights = [](int64_t knot) {
    return knot % 2 == 0 ? Sums<3>{{0.5F, 0.5F, 0}} : Sums<3>{{0.125F, 0.75F, 0.125F}};
  };
  for (int64_t row = 0; row < fine.rows; ++row) {
    for (int64_t column = 0; column < fine.columns; ++column) {
      const Sums<3> across = weights(column), down = weights(row);
      for (int y = 0; y < 2 + row % 2; ++y) {
        for (int x = 0; x < 2 + column % 2; ++x) {
          link(row * fine.columns + column, (row / 2 + y) * coarse.columns + column / 2 + x, across[x] * down[y]);
        }
      }
    }
  }
}

void move(std::span<float> values, std::span<float> slopes, Adam& adam, float rate) {
  adam.step(slopes, rate);
  std::ranges::transform(values, slopes, values.begin(), std::plus{});
}

/// Keeps a sum as it is.
void remove_mean(std::span<float> values) {
  const float mean = std::reduce(values.begin(), values.end()) / values.size();
  for (float& value : values) value -= mean;
}

}  // namespace

// An unknown that the photographs hardly see takes short steps, and does not wander with the noise.
void Adam::step(std::span<float> slopes, float rate) {
  constexpr float kMemory = 0.8F, kPowerMemory = 0.95F, kFloor = 0.001F;
  mean_.resize(slopes.size());
  power_.resize(slopes.size());
  ++steps_;
  float total = 0;
  for (size_t i = 0; i < slopes.size(); ++i) {
    mean_[i] += (1 - kMemory) * (slopes[i] - mean_[i]);
    power_[i] += (square(slopes[i]) - power_[i]) * std::max(1 - kPowerMemory, 1.0F / steps_);
    total += power_[i];
  }
  const float floor = kFloor * total / slopes.size() + 1e-36F;
  for (size_t i = 0; i < slopes.size(); ++i) slopes[i] = -rate * mean_[i] / std::sqrt(power_[i] + floor);
}

MapDescent::MapDescent(Knots finest) : knots_{finest} {
  while (std::max(knots_.back().columns, knots_.back().rows) > 5) {
    knots_.push_back({knots_.back().columns / 2 + 2, knots_.back().rows / 2 + 2});
  }
  levels_.resize(knots_.size());
}

void MapDescent::step(std::vector<float>& map, std::vector<float> slopes, const std::function<float(double)>& rate) {
  std::ranges::transform(map, step_from(0, std::move(slopes), rate), map.begin(), std::plus{});
}

std::vector<float> MapDescent::step_from(size_t level, std::vector<float> slopes,
                                         const std::function<float(double)>& rate) {
  const bool last = level + 1 == knots_.size();
  std::vector<float> coarser(last ? 0 : knots_[level + 1].count());
  if (!last)
    subdivide(knots_[level], knots_[level + 1],
              [&](int64_t from, int64_t to, float weight) { coarser[to] += weight * slopes[from]; });
  levels_[level].step(slopes, rate(Knots::kSpacing << level));
  if (last) return slopes;
  coarser = step_from(level + 1, std::move(coarser), rate);
  subdivide(knots_[level], knots_[level + 1],
            [&](int64_t to, int64_t from, float weight) { slopes[to] += weight * coarser[from]; });
  return slopes;
}

Descent::Descent(const Rig& rig)
    : side_(std::sqrt(rig.grid.texels())),
      lens_(rig.geometry.fourier_lens),
      wavefront_(Knots::over(rig.grid.width, rig.grid.height)),
      beam_(wavefront_) {}

void Descent::step(Light& light, Light slopes, const Pace& pace) {
  // The longest steps, in turns or as logarithms. A map's are those of knots as far apart as the modulator is wide.
  constexpr float kWavefront = 0.2F, kBeam = 0.015F, kResponse = 0.005F, kZeroOrder = 0.02F, kCrosstalk = 0.003F;
  constexpr float kRelayPhase = 0.01F, kRelayAmplitude = 0.004F;
  const auto of_map = [&](float longest, float power) {
    return [=, this](double spacing) {
      const double seen = std::min(1.0, square(spacing / (4 << pace.halvings)));
      return static_cast<float>(pace.rate * longest * seen * std::pow(std::min(1.0, spacing / side_), power));
    };
  };
  wavefront_.step(light.wavefront, std::move(slopes.wavefront), of_map(kWavefront, 1));
  beam_.step(light.beam, std::move(slopes.beam), of_map(kBeam, 0.5F));
  move(light.response.values, slopes.response.values, response_, kResponse * pace.rate);
  if (pace.zero_order) {
    float parts[2] = {slopes.zero_order.re, slopes.zero_order.im};
    zero_order_.step(parts, kZeroOrder * pace.rate);
    light.zero_order = light.zero_order + Complex{parts[0], parts[1]};
  }
  // A tilt of the relay's phase is a shift of the camera, and behind a lens none of that phase is seen.
  if (!lens_)
    move(std::span(light.relay_phase.values).subspan(2), std::span(slopes.relay_phase.values).subspan(2), relay_phase_,
         kRelayPhase * pace.rate);
  move(light.relay_amplitude.values, slopes.relay_amplitude.values, relay_amplitude_, kRelayAmplitude * pace.rate);
  const std::span<float> taps(&slopes.crosstalk.taps[0][0][0], sizeof(Crosstalk) / sizeof(float));
  const auto keep_sums = [&] {
    for (size_t first = 0; first < taps.size(); first += Crosstalk::kTaps)
      remove_mean(taps.subspan(first, Crosstalk::kTaps));
  };
  keep_sums();
  crosstalk_.step(taps, kCrosstalk * pace.rate / (1 + pace.halvings));
  keep_sums();
  float* const own = &light.crosstalk.taps[0][0][0];
  std::transform(taps.begin(), taps.end(), own, own, std::plus{});
}

}  // namespace holosum::fit
