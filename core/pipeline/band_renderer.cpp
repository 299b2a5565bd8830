#include "core/pipeline/band_renderer.hpp"

#include "core/pipeline/field_shape.hpp"
#include "core/solve/operator.hpp"

namespace holosum {

BandRenderer::BandRenderer(Pipeline& pipeline)
    : pipeline_(pipeline),
      backend_(pipeline.backend()),
      modulation_(pipeline.modulation()),
      calibration_(pipeline.calibration()),
      bands_(plan_bands(pipeline.settings())),
      field_(backend_.memory()),
      carry_(backend_.memory()),
      frame_(backend_.memory()) {
  const std::filesystem::path& path = pipeline.settings().hologram.add_to;
  if (path.empty()) return;
  require_shape(start_field_.emplace(read_complex_npy(path)), modulation_, "add-to: the field");
}

int64_t BandRenderer::field_row(int64_t band) const {
  return band_sum(modulation_.sum(0), bands_, band, calibration_.flip_y).field_row;
}

Sum BandRenderer::start_sum(int64_t band, int channel) {
  const Sum part = band_sum(modulation_.sum(channel), bands_, band, calibration_.flip_y).sum;
  field_.resize(part.grid.texels());
  return part;
}

Evaluation BandRenderer::sum(int64_t number, int64_t band, int channel, const Monitor& monitor) {
  const Sum part = start_sum(band, channel);
  if (start_field_) {
    const int64_t first = (channel * bands_.height + field_row(band)) * part.grid.width;
    field_.assign(std::span(start_field_->values).subspan(first, field_.size()));
  }
  return backend_.sums().evaluate(pipeline_.sources(channel, number), part, field_.span(), pipeline_.settings().engine,
                                  start_field_ ? Start::kFromField : Start::kFromZero, monitor);
}

FieldStrength BandRenderer::strength() const { return backend_.encoder().measure(field(), modulation_.encoding); }

BandRenderer::Check BandRenderer::verify(int64_t number, int64_t band, int channel, const std::stop_token& stop) {
  const Sum part = start_sum(band, channel);
  const DeviceSpan<const Source> sources = pipeline_.sources(channel, number);
  Operator& sums = backend_.sums();
  sums.evaluate(sources, part, field_.span(), pipeline_.settings().engine, Start::kFromZero, {.stop = stop});
  return {sums.verify(sources, part, field(), pipeline_.settings().engine, stop).error(),
          square(strength().rms) * part.grid.texels()};
}

void BandRenderer::encode(int64_t band, int channel, double rms, std::vector<float>& carry, std::span<uint8_t> levels) {
  // The device's frame has this one channel, however many the hologram has.
  Modulation modulation = modulation_;
  Calibration calibration = calibration_;
  modulation.channels = {modulation_.channels[channel]};
  calibration.channels = {calibration_.channels[channel]};
  frame_.reshape({modulation.grid.width, bands_.rows_of(band), 1, calibration.bits});
  carry_.assign(carry);

  const Band place{bands_.first_row(band), carry_.span()};
  if (const Pattern pattern = pipeline_.settings().encoding.pattern; pattern == Pattern::kNone) {
    backend_.encoder().encode(field(), rms, modulation, calibration, 0, frame_, place);
  } else {
    backend_.encoder().draw_pattern(pattern, modulation, calibration, 0, frame_, place);
  }
  backend_.memory().download(levels.data(), frame_.bytes().data(), levels.size());
  carry = carry_.to_host();
}

}  // namespace holosum
