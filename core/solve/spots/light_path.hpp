// From the spots' weights through a frame to the light at each spot.
//
// In free space the sum's waves fade out towards their band limit, and real light does not. So there the sum is taken
// on a grid of half the pitch, where that limit lies far out, and the iris alone cuts the waves off. That
// grid has a margin about the hologram, for the light that the iris spreads beyond it.
#pragma once

#include <functional>

#include "core/base/random.hpp"
#include "core/optics/encoding.hpp"
#include "core/optics/geometry.hpp"
#include "core/optics/lens_wave.hpp"
#include "core/solve/spots/discs.hpp"
#include "core/solve/spots/solver.hpp"

namespace holosum::spots {

/// See WaveSum::set_rough(). Any sum that is near the spots' waves can make a frame, so only its measure has to be
/// exact.
enum class Care { kRough, kExact };

template <class Executor>
class LightPath {
 public:
  LightPath(const Executor& executor, SpotParts parts)
      : executor_(executor),
        optics_(&parts.optics),
        modulator_(parts.optics.make_modulator()),
        lens_(parts.lens.get()),
        waves_(parts.kernels, *parts.optics.propagator, std::move(parts.lens)) {}

  void set(const Setup& setup, const EngineOptions& options) {
    setup_ = setup;
    options_ = options;
    modulator_->set(setup, DigitalLens::kTakenOut);
    sum_ = setup.modulation.sum(0);
    if (const Pair& iris = setup.modulation.channels.front().passband; iris != kNoAperture) {
      const BandLimit limit = sum_.band_limit.value_or(BandLimit{});
      sum_.band_limit = {std::min(limit.x, 2 * iris[0]), std::min(limit.y, 2 * iris[1])};
    }
    field_.resize(sum_.grid.texels());
    framed_.resize(is_far_field() ? 0 : framed_grid().texels());
    fine_.resize(4 * framed_.size());
    beam_.resize(field_.size());
    spreading_.resize(0);
    modulator_->illuminate(beam_.span());
    beam_total_ = static_cast<float>(setup.benches.front().mean_amplitude(sum_.grid) * sum_.grid.texels());
  }

  /// Spots that are switched off have their values found too, where they are in reach.
  void set_points(const SpotList& list, bool moved = false) {
    const std::span<const Source> spots = list.spots;
    if (std::ranges::count(spots, 0.0F, &Source::amplitude) > 0) {
      const Reach reach = geometry_of(sum_).reach(sum_);
      all_on_.assign(spots.begin(), spots.end());
      for (Source& spot : all_on_) spot.amplitude = spot.amplitude != 0 || reach.holds(spot) ? 1 : 0;
    } else {
      all_on_.clear();
    }
    Sum planned = sum_;
    if (!is_far_field()) {
      const Pair iris = setup_.modulation.channels.front().passband;
      planned = {fine_grid(framed_grid()), sum_.wavelength, BandLimit{0.1 + 1.8 * iris[0], 0.1 + 1.8 * iris[1]}};
    }
    const bool shaped = std::ranges::count(list.shapes, Shape{}) < std::ssize(list.shapes);
    if (shaped && spreading_.size() == 0) {
      const std::vector<float> beam = beam_.to_host();
      spreading_.assign(spreading_phases(beam, sum_));
      rim_ = rim_width(beam, sum_);
    }
    shapes_.assign(list.shapes.begin(), shaped ? list.shapes.end() : list.shapes.begin());
    for (Shape& shape : shapes_) shape.radius += shape.radius > 0 ? rim_ : 0;
    waves_.copy_points(all_on_.empty() ? spots : all_on_, planned, options_,
                       {moved, shapes_, shaped ? spreading_.data() : nullptr});
    per_value_ = 1 / beam_total_;
    responses_.resize(is_far_field() ? 0 : spots.size());
    if (!is_far_field()) find_responses(spots);
  }

  /// Sends the spots' sum to the modulator, and finds their `values`. With no `frame`, it shows any phase exactly.
  /// With a `ceiling`, a texel passes on only the share of its light that the sum's magnitude has of that.
  void show(DeviceSpan<const Complex> weights, float ceiling, DeviceFrame* frame, DeviceSpan<Complex> values, Care care,
            const std::stop_token& stop) {
    // Behind a lens every texel lights every spot, so none is too dark to keep its phase.
    constexpr double kFaint = 1e-6;
    forward(weights, field_.span(), stop, Care::kRough);
    if (ceiling > 0) scatter_surplus(ceiling);
    if (frame != nullptr) {
      frame->reshape(setup_.frame_shape());
      const double rms = keeps_every_phase() ? kFaint
                         : ceiling > 0       ? ceiling / kFullScale
                                             : optics_->encoder->add_up(field_.span()).rms();
      optics_->encoder->encode(field_.span(), rms, setup_.modulation, setup_.calibration, 0, *frame);
      light_of(*frame);
    } else {
      Complex* const field = field_.data();
      const float* const beam = beam_.data();
      executor_.for_each("keep phase", std::ssize(field_), [=] HOLOSUM_HD(int64_t i) {
        field[i] = field[i] * (beam[i] / sqrtf(intensity(field[i]) + 1e-30F));
      });
    }
    adjoint(field_.span(), values, stop, care);
  }

  /// The ceiling that goes with these weights: for a phase frame, so many times the rms of their sum.
  float ceiling_for(DeviceSpan<const Complex> weights, double rms_values, const std::stop_token& stop) {
    forward(weights, field_.span(), stop, Care::kRough);
    return static_cast<float>((is_phase() ? rms_values : kFullScale) * optics_->encoder->add_up(field_.span()).rms());
  }
  /// After show() with a ceiling: the share of the spots' amplitude that grows with their weights.
  [[nodiscard]] float headroom() const {
    Complex sums{};
    for (const Complex part : surplus_.to_host()) sums = sums + part;
    return sums.im > 0 ? sums.re / sums.im : 0;
  }

  /// The light that leaves a frame, without the carrier and the digital lens. It lasts until the next show().
  DeviceSpan<Complex> light_of(const DeviceFrame& frame) {
    modulator_->light(frame.channel(0), field_.span());
    return field_.span();
  }

  void forward(DeviceSpan<const Complex> weights, DeviceSpan<Complex> field, const std::stop_token& stop,
               Care care = Care::kExact) {
    lens_->set_rough(care == Care::kRough);
    waves_.forward(weights, is_far_field() ? field : fine_.span(), {.stop = stop, .queue = true});
    if (is_far_field()) return;
    const BandLimit limit = sum_.band_limit.value_or(BandLimit{});
    propagator().coarsen(fine_.span(), {framed_grid(), sum_.wavelength, {limit.x / 2, limit.y / 2}}, framed_.span());
    const int64_t width = sum_.grid.width;
    const Complex* const framed = framed_.data();
    executor_.for_each("drop margin", width, sum_.grid.height, [=] HOLOSUM_HD(int64_t column, int64_t row) {
      field[row * width + column] = framed[(row + kMargin) * (width + 2 * kMargin) + column + kMargin];
    });
  }
  void adjoint(DeviceSpan<const Complex> field, DeviceSpan<Complex> values, const std::stop_token& stop,
               Care care = Care::kExact) {
    lens_->set_rough(care == Care::kRough);
    const Grid grid = sum_.grid, outer = framed_grid();
    Complex* const framed = framed_.data();
    const auto add_margin = [=] HOLOSUM_HD(int64_t column, int64_t row) {
      const int64_t x = column - kMargin, y = row - kMargin;
      const bool inside = x >= 0 && x < grid.width && y >= 0 && y < grid.height;
      framed[row * outer.width + column] = inside ? field[y * grid.width + x] : Complex{};
    };
    if (!is_far_field()) {
      executor_.for_each("add margin", outer.width, outer.height, add_margin);
      propagator().refine(framed_.span(), {outer, sum_.wavelength, light().passband}, fine_.span());
    }
    waves_.adjoint(is_far_field() ? field : fine_.span(), {values}, {.stop = stop, .queue = true});
  }

  /// By how much the values' intensities add up to more than the light in the spots, because they overlap. It spoils
  /// light_of().
  double overlap(DeviceSpan<const Complex> values, const float* aims, const std::stop_token& stop) {
    shares_.resize(values.size());
    Complex *const shares = shares_.data(), *const field = field_.data();
    const float *const beam = beam_.data(), *const answers = responses();
    const auto share_out = [=] HOLOSUM_HD(int64_t i) {
      shares[i] = values[i] * (aims[i] == 0 ? 0 : answers != nullptr ? 1 / answers[i] : 1);
      return (shares[i] * conjugate(values[i])).re;
    };
    const double apart = executor_.reduce("spots apart", std::ssize(values), 0.0F, share_out, std::plus{});
    forward(shares_.span(), field_.span(), stop, Care::kRough);
    const float per_value = per_value_;
    const auto of_texel = [=] HOLOSUM_HD(int64_t i) { return beam[i] * intensity(field[i] * per_value); };
    const double together = executor_.reduce("spots together", std::ssize(field_), 0.0F, of_texel, std::plus{});
    return apart > 0 ? together * beam_total_ / apart : 1;
  }

  [[nodiscard]] bool is_far_field() const { return geometry_of(sum_).traits().is_far_field; }
  [[nodiscard]] bool is_phase() const { return setup_.modulation.encoding == Encoding::kPhase; }
  [[nodiscard]] bool keeps_every_phase() const { return is_far_field() && is_phase(); }
  [[nodiscard]] bool can_be_ideal() const {
    return keeps_every_phase() && !setup_.benches.front().fill_factor && few_levels() == 0;
  }
  /// How many levels there are, or 0 if they are many.
  [[nodiscard]] int64_t few_levels() const { return std::ssize(setup_.calibration.channels.front().few_greys); }
  [[nodiscard]] bool has_coarse_phases() const {
    return is_phase() && few_levels() > 0 && few_levels() <= kCoarseLevels;
  }
  /// Its band limit is within the iris.
  [[nodiscard]] const Sum& sum() const { return sum_; }
  [[nodiscard]] const Modulation& modulation() const { return setup_.modulation; }
  /// How many times as wide a spot is under the beam as under an even one.
  [[nodiscard]] double widening() const {
    if (!is_far_field()) return 1;
    const Grid& grid = sum_.grid;
    const double pupil = kPi * square(rim_of(sum_.objective) * *sum_.fourier_lens) / (grid.pitch_x * grid.pitch_y);
    return std::max(1.0, std::sqrt(std::min<double>(pupil, grid.texels()) * grid.texels()) / beam_total_);
  }
  [[nodiscard]] Beam light() const { return modulator_->beam(); }
  [[nodiscard]] FrameShape frame_shape() const { return setup_.frame_shape(); }
  [[nodiscard]] Propagator& propagator() const { return *optics_->propagator; }
  [[nodiscard]] const float* beam() const { return beam_.data(); }
  /// The adjoint's values times this are the amplitudes of the spots, where a perfect single one has 1.
  [[nodiscard]] float per_value() const { return per_value_; }
  /// The same for the amplitudes of a reconstruction.
  [[nodiscard]] double per_amplitude() const {
    return per_value_ * geometry_of(sum_).value_per_amplitude(sum_) * (is_far_field() ? 1 : kSamplesPerTexel);
  }
  /// How strongly each spot's value answers to its weight, with a mean of 1. Null where all do alike.
  [[nodiscard]] const float* responses() const { return responses_.size() > 0 ? responses_.data() : nullptr; }

  // These two are public only because CUDA allows no device lambda in a private function.

  /// A phase frame turns neighbours opposite ways, as double phase does. Each square of four starts with a random sign,
  /// so that the light becomes a haze far from the spots, and no copy of them.
  void scatter_surplus(float ceiling) {
    Complex* const field = field_.data();
    const float* const beam = beam_.data();
    const auto width = static_cast<uint32_t>(sum_.grid.width);
    const bool turns = is_phase();
    const auto of_texel = [=] HOLOSUM_HD(int64_t i) {
      const float share = sqrtf(intensity(field[i])) / ceiling, lit = beam[i] * share;
      if (share >= 1) return Complex{0, lit};
      const uint32_t row = static_cast<uint32_t>(i) / width, column = static_cast<uint32_t>(i) - row * width;
      const bool odd = ((random_bits(row / 2, column / 2) ^ row ^ column) & 1) != 0;
      if (turns) field[i] = field[i] * Complex{share, odd ? -sqrtf(1 - share * share) : sqrtf(1 - share * share)};
      return Complex{lit * share, lit * share};
    };
    executor_.reduce_to_parts("scatter surplus", std::ssize(field_), Complex{}, of_texel, std::plus{}, surplus_);
  }

  /// The sum of beam |K|^2 for each spot, from a few samples of its footprint.
  void find_responses(std::span<const Source> spots) {
    constexpr int kSamples = 16;
    const Grid grid = sum_.grid;
    const BandLimit limit = sum_.band_limit.value_or(BandLimit{});
    const Cone cone = light_cone(grid, sum_.wavelength, limit);
    const double nearest = std::max(near_depth(grid, sum_.wavelength, limit), sum_.wavelength);
    sources_.assign(spots);
    const Source* const sources = sources_.data();
    const float* const beam = beam_.data();
    float* const responses = responses_.data();
    const auto respond = [=] HOLOSUM_HD(int64_t i) {
      const double depth = std::max(fabs(sources[i].z), +nearest);
      struct Run {
        float centre, first, step;
        HOLOSUM_HD Run(double at, double reach, int64_t texels) : centre(static_cast<float>(at)) {
          first = static_cast<float>(std::min(std::max(at - reach, 0.0), texels - 1.0));
          step = (static_cast<float>(std::min(std::max(at + reach, 0.0), texels - 1.0)) - first + 1) / kSamples;
        }
        HOLOSUM_HD float operator()(int sample) const { return first + (sample + 0.5F) * step; }
      };
      const Run x(grid.column(sources[i].x), depth * cone.tan_x / grid.pitch_x, grid.width);
      const Run y(grid.row(sources[i].y), depth * cone.tan_y / grid.pitch_y, grid.height);
      const auto pitch_x = static_cast<float>(grid.pitch_x), pitch_y = static_cast<float>(grid.pitch_y);
      float total = 0;
      for (int sample = 0; sample < kSamples * kSamples; ++sample) {
        const float column = x(sample % kSamples), row = y(sample / kSamples);
        total += beam[static_cast<int64_t>(row) * grid.width + static_cast<int64_t>(column)] /
                 (square(static_cast<float>(depth)) + square((column - x.centre) * pitch_x) +
                  square((row - y.centre) * pitch_y));
      }
      responses[i] = total * x.step * y.step;
      return sources[i].amplitude != 0 ? Complex{responses[i], 1} : Complex{};
    };
    const Complex sums = executor_.reduce("responses", std::ssize(responses_), Complex{}, respond, std::plus{});
    constexpr float kWeakest = 1e-6F;
    const float mean = sums.re / sums.im;
    executor_.for_each("scale responses", std::ssize(responses_),
                       [=] HOLOSUM_HD(int64_t i) { responses[i] = std::max(responses[i] / mean, +kWeakest); });
    per_value_ = 1 / (kSamplesPerTexel * std::sqrt(beam_total_ * mean));
  }

 private:
  static constexpr float kSamplesPerTexel = 4;  ///< Of the fine grid.
  static constexpr int64_t kMargin = 64;

  [[nodiscard]] Grid framed_grid() const {
    Grid grid = sum_.grid;
    grid.width += 2 * kMargin;
    grid.height += 2 * kMargin;
    return grid;
  }

  Executor executor_;
  Optics* optics_;
  std::unique_ptr<Modulator> modulator_;
  WaveSum* lens_;  ///< The operator owns it.
  Operator waves_;
  Setup setup_;
  EngineOptions options_;
  Sum sum_;
  float beam_total_ = 1, per_value_ = 1;
  std::vector<Source> all_on_;
  Buffer<Source> sources_{executor_.memory()};
  Buffer<Complex> field_{executor_.memory()}, framed_{executor_.memory()}, fine_{executor_.memory()};
  Buffer<Complex> shares_{executor_.memory()}, surplus_{executor_.memory()};
  std::vector<Shape> shapes_;  ///< With each disc's rim.
  float rim_ = 0;
  Buffer<float> beam_{executor_.memory()}, responses_{executor_.memory()}, spreading_{executor_.memory()};
};

}  // namespace holosum::spots
