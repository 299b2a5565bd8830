// The pipeline's stage from a field to a frame, whole or in pieces.
#include "core/pipeline/stages.hpp"

namespace holosum {

std::vector<FieldStrength> Pipeline::Stages::measure(DeviceSpan<const Complex> whole) {
  std::vector<FieldStrength> measured(channels());
  std::vector<DeviceSpan<const Complex>> parts(bands.count());
  for (int channel = 0; channel < channels(); ++channel) {
    for (int64_t band = 0; band < bands.count(); ++band) parts[band] = part_of(whole, {0, band, channel});
    measured[channel] = backend.encoder().measure(parts, modulation.encoding);
  }
  return measured;
}

const std::vector<FieldStrength>& Pipeline::strengths(int64_t number) {
  Stages& s = *stages_;
  modulation();
  if (s.measured_frame == number) return s.strengths;
  s.strengths = s.measure(field(number));
  s.measured_frame = number;
  return s.strengths;
}

void Pipeline::draw_frame(int64_t number, DeviceSpan<const Complex> field, std::span<const FieldStrength> strengths) {
  Stages& s = *stages_;
  const FrameSource& source = frame_source(s.settings);
  s.ledger.require(s.backend, s.settings, {.frame = frame_bytes(s.settings)});
  s.encoded_frame.reset();
  s.frame.reshape(frame_shape(s.modulation, *s.calibration));
  for (int channel = 0; channel < s.channels(); ++channel) {
    const CanvasField own =
        source.has_field ? CanvasField{s.channel_of(field, channel), strengths[channel].rms} : CanvasField{};
    source.draw(*this, number, own, {s.modulation, *s.calibration, channel, s.frame, {}});
  }
}

const DeviceFrame& Pipeline::frame(int64_t number) {
  Stages& s = *stages_;
  calibration();
  if (steps() > 0 && s.steps->of_spots) {
    if (s.encoded_frame != number) solve_spots(number);
    return s.frame;
  }
  if (const DeviceFrame* const optimised = steps() > 0 ? optimised_frame(number) : nullptr) return *optimised;
  if (s.encoded_frame == number) return s.frame;
  const bool has_field = frame_source(s.settings).has_field;
  require_memory({.field = has_field ? field_bytes(s.settings) : 0, .frame = frame_bytes(s.settings)});
  const DeviceSpan<const Complex> summed = has_field ? field(number) : DeviceSpan<const Complex>();
  const Stopwatch watch;
  draw_frame(number, summed, has_field ? strengths(number) : std::span<const FieldStrength>());
  s.times.encode_ms = s.lap_ms(watch);
  s.encoded_frame = number;
  s.has_drawn = true;
  return s.frame;
}

const DeviceFrame& Pipeline::encode(DeviceSpan<const Complex> field, std::vector<FieldStrength>& strengths) {
  Stages& s = *stages_;
  calibration();
  strengths = frame_source(s.settings).has_field ? s.measure(field) : std::vector<FieldStrength>();
  draw_frame(0, field, strengths);
  return s.frame;
}

const DeviceFrame& Pipeline::piece_frame(const Piece& piece, double rms, std::vector<float>& carry) {
  Stages& s = *stages_;
  if (s.settings.encoding.optimise) steps();  // It refuses any.
  // The frame has this one channel, however many the hologram has.
  Calibration levels = calibration();
  Modulation light = s.modulation;
  levels.channels = {s.calibration->channels[piece.channel]};
  light.channels = {s.modulation.channels[piece.channel]};
  const FrameSource& source = frame_source(s.settings);
  const CanvasField own = source.has_field ? CanvasField{piece_field(piece).field, rms} : CanvasField{};

  const Stopwatch watch;
  s.encoded_frame.reset();
  s.frame.reshape({light.grid.width, s.bands.rows_of(piece.band), 1, levels.bits});
  s.carry.assign(carry);
  source.draw(*this, piece.number, own, {light, levels, 0, s.frame, {s.bands.first_row(piece.band), s.carry.span()}});
  if (!carry.empty()) carry = s.carry.to_host();
  s.time_pieces_of(piece.number);
  s.times.encode_ms += s.lap_ms(watch);
  s.has_drawn = true;
  return s.frame;
}

Recorded Pipeline::recorded(int64_t number) {
  Stages& s = *stages_;
  std::vector<FieldStrength> needs;
  if (s.has_picture() && s.optimised == group_of(number, s.settings.hologram.frames, s.modulation)) {
    for (const PictureResult& picture : s.pictures) needs.push_back({.laser_power = picture.best.laser_power});
  } else if (s.encoded_frame == number) {
    for (const SolvedSpots& spots : s.spot_scores) needs.push_back({.laser_power = spots.laser_power});
  }
  if (!needs.empty()) {
    Recorded found = recorded(0, s.summed_frame == number ? strengths(number) : std::span<const FieldStrength>());
    found.laser_weights = laser_weights(needs);
    return found;
  }
  return recorded(number, frame_source(settings()).has_field ? strengths(number) : std::span<const FieldStrength>());
}

Recorded Pipeline::recorded(int64_t number, std::span<const FieldStrength> strengths) {
  Recorded found{.laser_weights = laser_weights(strengths)};
  for (const FieldStrength& strength : strengths) found.rms.push_back(strength.rms);
  if (frame_source(settings()).has_scene) found.scene_centre = placement(number).focus;
  return found;
}

}  // namespace holosum
