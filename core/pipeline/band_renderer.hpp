// Sources -> one band's field and grey levels, on the pipeline's device.
#pragma once

#include <optional>

#include "core/io/read/npy.hpp"
#include "core/pipeline/bands.hpp"
#include "core/pipeline/pipeline.hpp"

namespace holosum {

/// Holds one channel of one band at a time. The pipeline lends its sources, and allocates no field of its own.
class BandRenderer {
 public:
  /// Throws InputError if `add_to` does not fit the hologram.
  explicit BandRenderer(Pipeline& pipeline);

  [[nodiscard]] Pipeline& pipeline() const { return pipeline_; }
  [[nodiscard]] const Bands& bands() const { return bands_; }
  /// The band's first row in the field, which flip-y does not turn over as it does the frame.
  [[nodiscard]] int64_t field_row(int64_t band) const;

  Evaluation sum(int64_t number, int64_t band, int channel, const Monitor& monitor);
  [[nodiscard]] DeviceSpan<const Complex> field() const { return field_.span(); }
  [[nodiscard]] FieldStrength strength() const;

  /// As Pipeline::verify(), with the power that the error is relative to. It replaces the field.
  struct Check {
    double error = 0, power = 0;
  };
  Check verify(int64_t number, int64_t band, int channel, const std::stop_token& stop);

  /// Encodes the latest sum, or draws the test pattern. For binary amplitude, `carry` holds the error that the band
  /// above left, and then the one that this band leaves; otherwise it is empty.
  void encode(int64_t band, int channel, double rms, std::vector<float>& carry, std::span<uint8_t> levels);

 private:
  Sum start_sum(int64_t band, int channel);

  Pipeline& pipeline_;
  Backend& backend_;
  const Modulation& modulation_;
  const Calibration& calibration_;
  Bands bands_;
  std::optional<ComplexArray> start_field_;
  Buffer<Complex> field_;
  Buffer<float> carry_;
  DeviceFrame frame_;
};

}  // namespace holosum
