// The pipeline's stages after the sources: field, frame and image.
#include <cmath>
#include <utility>

#include "core/base/error.hpp"
#include "core/pipeline/field_shape.hpp"
#include "core/pipeline/stages.hpp"
#include "core/solve/operator.hpp"

namespace holosum {
namespace {

DeviceSpan<Complex> channel_of(const Buffer<Complex>& field, const Grid& grid, int channel) {
  return field.span().subspan(channel * grid.texels(), grid.texels());
}

/// Spreads the progress of one channel over its share of them all.
Monitor channel_monitor(const Monitor& whole, int channel, int channels) {
  if (!whole.on_launch) return whole;
  return {whole.stop, [&whole, channel, channels](const Launch& launch, double done) {
            whole.on_launch(launch, (channel + done) / channels);
          }};
}

void require_running(const Monitor& monitor) {
  if (monitor.stop.stop_requested()) throw Cancelled();
}

}  // namespace

DeviceSpan<const Complex> Pipeline::field(int64_t number) {
  Stages& s = *stages_;
  const Grid& grid = modulation().grid;
  if (s.settings.encoding.pattern != Pattern::kNone) {
    throw InputError("a test pattern is a frame and has no field. Write an image, or give --pattern none.");
  }
  if (s.summed_frame == number) return s.field.span();
  if (const auto& path = s.settings.hologram.add_to; !path.empty()) {
    if (!s.start_field) s.start_field = read_complex_npy(path);
    require_shape(*s.start_field, s.modulation, "add-to: the field");
  }
  placement(number);

  const Stopwatch watch;
  const int channels = static_cast<int>(s.sums.size());
  s.summed_frame.reset();
  s.field.resize(channels * grid.texels());
  if (s.start_field) s.field.assign(s.start_field->values);
  std::vector<Evaluation> evaluations;
  for (int channel = 0; channel < channels; ++channel) {
    require_running(s.monitor);
    s.channel_in_progress = channel;
    evaluations.push_back(s.backend.sums().evaluate(
        sources(channel, number), s.sums[channel], channel_of(s.field, grid, channel), s.settings.engine,
        s.start_field ? Start::kFromField : Start::kFromZero, channel_monitor(s.monitor, channel, channels)));
  }
  s.times.sum_ms = s.lap_ms(watch);
  s.evaluations = std::move(evaluations);
  s.summed_frame = number;
  return s.field.span();
}

int Pipeline::channel_in_progress() const { return stages_->channel_in_progress; }

DeviceSpan<const Complex> Pipeline::field_in_progress() const {
  return channel_of(stages_->field, stages_->modulation.grid, stages_->channel_in_progress);
}

const std::vector<FieldStrength>& Pipeline::strengths(int64_t number) {
  Stages& s = *stages_;
  modulation();
  if (s.measured_frame == number) return s.strengths;
  field(number);
  s.measured_frame.reset();
  s.strengths.resize(s.sums.size());
  for (int channel = 0; channel < std::ssize(s.sums); ++channel) {
    s.strengths[channel] =
        s.backend.encoder().measure(channel_of(s.field, s.modulation.grid, channel), s.modulation.encoding);
  }
  s.measured_frame = number;
  return s.strengths;
}

double Pipeline::verify(int64_t number) {
  Stages& s = *stages_;
  field(number);
  Operator& sums = s.backend.sums();
  Buffer<Complex> bare_sum(s.backend.memory());
  double worst = 0;
  for (int channel = 0; channel < std::ssize(s.sums); ++channel) {
    const Sum& sum = s.sums[channel];
    const DeviceSpan<const Source> summed = sources(channel, number);
    DeviceSpan<Complex> result = channel_of(s.field, sum.grid, channel);
    if (s.start_field) {
      bare_sum.resize(result.size());
      result = bare_sum.span();
      sums.evaluate(summed, sum, result, s.settings.engine, Start::kFromZero, {.stop = s.monitor.stop});
    }
    const double error = sums.verify(summed, sum, result, s.settings.engine, s.monitor.stop).error();
    if (std::isnan(error) || error > worst) worst = error;
  }
  return worst;
}

const DeviceFrame& Pipeline::frame(int64_t number) {
  Stages& s = *stages_;
  const Calibration& levels = calibration();
  if (s.encoded_frame == number) return s.frame;
  const Pattern pattern = s.settings.encoding.pattern;
  if (pattern == Pattern::kNone) field(number);

  const Stopwatch watch;
  s.encoded_frame.reset();
  s.frame.reshape(frame_shape(s.modulation, levels));
  for (int channel = 0; channel < std::ssize(s.sums); ++channel) {
    if (pattern == Pattern::kNone) {
      s.backend.encoder().encode(channel_of(s.field, s.modulation.grid, channel), strengths(number)[channel].rms,
                                 s.modulation, levels, channel, s.frame);
    } else {
      s.backend.encoder().draw_pattern(pattern, s.modulation, levels, channel, s.frame);
    }
  }
  s.times.encode_ms = s.lap_ms(watch);
  s.encoded_frame = number;
  return s.frame;
}

Recorded Pipeline::recorded(int64_t number) {
  if (settings().encoding.pattern != Pattern::kNone) return {};
  Recorded found{.laser_weights = laser_weights(strengths(number))};
  for (const FieldStrength& strength : strengths(number)) found.rms.push_back(strength.rms);
  found.scene_centre = placement(number).focus;
  return found;
}

void Pipeline::Stages::start_images(const Imaged& what, const Settings& seen_with) {
  imaged.reset();
  reconstructor.start(modulation, plan_views(seen_with, what.lit == Lit::kFrame ? modulation.lens : std::nullopt));
  imaged = what;
}

void Pipeline::Stages::add_image(const std::function<void()>& add) {
  const Stopwatch watch;
  const std::optional<Imaged> what = std::exchange(imaged, std::nullopt);
  add();
  times.reconstruct_ms = lap_ms(watch);
  imaged = what;
}

Reconstructor& Pipeline::reconstruction(int64_t frames, Lit lit) {
  Stages& s = *stages_;
  modulation();
  const Stages::Imaged wanted{lit, false};
  if (s.imaged != wanted || s.reconstructor.holograms() > frames) {
    Settings seen = s.settings;
    seen.recorded = {};
    if (seen.encoding.pattern == Pattern::kNone) seen.recorded.scene_centre = placement(0).focus;
    s.start_images(wanted, seen);
  }
  for (int64_t number = s.reconstructor.holograms(); number < frames; ++number) {
    require_running(s.monitor);
    if (lit == Lit::kField) {
      const DeviceSpan<const Complex> light = field(number);
      s.add_image([&] { s.reconstructor.add_field(light, s.monitor.stop); });
    } else {
      const DeviceFrame& levels = frame(number);
      const std::vector<double> weights = recorded(number).laser_weights;
      s.add_image([&] { s.reconstructor.add_frame(levels, *s.calibration, weights, s.monitor.stop); });
    }
  }
  return s.reconstructor;
}

Reconstructor& Pipeline::reconstruct_stored(const Frame& frame) {
  Stages& s = *stages_;
  const Calibration& levels = calibration();
  if (const Stages::Imaged wanted{Lit::kFrame, true}; s.imaged != wanted) s.start_images(wanted, s.settings);
  s.encoded_frame.reset();
  s.frame.assign(frame);
  s.add_image([&] { s.reconstructor.add_frame(s.frame, levels, s.settings.recorded.laser_weights, s.monitor.stop); });
  return s.reconstructor;
}

Reconstructor& Pipeline::reconstruct_stored(const ComplexArray& field) {
  Stages& s = *stages_;
  require_shape(field, modulation(), "the field");
  if (const Stages::Imaged wanted{Lit::kField, true}; s.imaged != wanted) s.start_images(wanted, s.settings);
  s.summed_frame.reset();
  s.field.assign(field.values);
  s.add_image([&] { s.reconstructor.add_field(s.field.span(), s.monitor.stop); });
  return s.reconstructor;
}

}  // namespace holosum
