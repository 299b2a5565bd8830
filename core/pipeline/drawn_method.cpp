#include "core/pipeline/frame_method.hpp"

namespace holosum {

std::vector<FieldStrength> measure_field(Pipeline& pipeline, DeviceSpan<const Complex> field) {
  const Modulation& modulation = pipeline.modulation();
  const Bands bands = plan_bands(pipeline.settings());
  std::vector<FieldStrength> measured(modulation.channels.size());
  std::vector<DeviceSpan<const Complex>> parts(bands.count());
  for (int channel = 0; channel < std::ssize(measured); ++channel) {
    for (int64_t band = 0; band < bands.count(); ++band) parts[band] = bands.part_of(field, {0, band, channel});
    measured[channel] = pipeline.backend().encoder().measure(parts, modulation.encoding);
  }
  return measured;
}

FrameFigures DrawnMethod::make(Pipeline& target, const Setup& setup, int64_t number, const StepWatch& /*watch*/) {
  const Settings& settings = target.settings();
  const bool has_field = !is_pattern(settings);
  target.require_memory({.field = has_field ? field_bytes(settings) : 0, .frame = frame_bytes(settings)});
  FrameFigures figures = encode(target, setup, has_field ? target.field(number) : DeviceSpan<const Complex>());
  figures.group = {number, 1};
  return figures;
}

FrameFigures DrawnMethod::encode(Pipeline& target, const Setup& setup, DeviceSpan<const Complex> field) {
  const Stopwatch watch;
  const Settings& settings = target.settings();
  target.require_memory({.frame = frame_bytes(settings)});
  FrameFigures figures{.from_field = !is_pattern(settings)};
  if (figures.from_field) figures.strengths = measure_field(target, field);
  frame_.reshape(setup.frame_shape());
  const int64_t texels = figures.from_field ? setup.modulation.grid.texels() : 0;
  for (int channel = 0; channel < setup.channels(); ++channel) {
    draw(settings, setup, channel, field.subspan(channel * texels, texels),
         figures.from_field ? figures.strengths[channel].rms : 0, {});
  }
  target.log.times.encode_ms = lap_ms(target, watch);
  return figures;
}

void DrawnMethod::draw_piece(Pipeline& target, const Setup& setup, const Piece& piece, double rms,
                             std::vector<float>& carry) {
  const Settings& settings = target.settings();
  const DeviceSpan<const Complex> field =
      is_pattern(settings) ? DeviceSpan<Complex>() : target.piece_field(piece).field;
  const Stopwatch watch;
  const Bands bands = plan_bands(settings);
  frame_.reshape({bands.width, bands.rows_of(piece.band), 1, setup.calibration.bits});
  carry_.assign(carry);
  draw(settings, setup.only(piece.channel), 0, field, rms, {bands.first_row(piece.band), carry_.span()});
  if (!carry.empty()) carry = carry_.to_host();
  target.log.times.encode_ms += lap_ms(target, watch);
}

void DrawnMethod::draw(const Settings& settings, const Setup& setup, int channel, DeviceSpan<const Complex> field,
                       double rms, const Band& band) {
  Encoder& encoder = backend_->encoder();
  is_pattern(settings)
      ? encoder.draw_pattern(settings.encoding.pattern, setup.modulation, setup.calibration, channel, frame_, band)
      : encoder.encode(field, rms, setup.modulation, setup.calibration, channel, frame_, band);
}

}  // namespace holosum
