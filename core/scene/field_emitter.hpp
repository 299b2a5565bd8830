// A complex field as the scene.
//
// Huygens' principle makes each texel a source of U pitch_x pitch_y / (i wavelength). That also holds for a plane that
// lies before the field, where the sum's negative R turns the wave into its conjugate.
#pragma once

#include "core/scene/census.hpp"
#include "core/scene/lighting.hpp"
#include "core/scene/plane.hpp"
#include "core/scene/preparer.hpp"

namespace holosum {

struct FieldSources {
  const Complex* values;
  int channels;
  Grid grid;
  double z;
  ReceivingPlane plane;
  Aperture aperture;

  [[nodiscard]] HOLOSUM_HD dvec3 position(int64_t i) const {
    const int64_t row = i / grid.width;
    return plane.own({grid.x(i - row * grid.width), grid.y(row), z});
  }
  /// A field of one colour serves every channel.
  [[nodiscard]] HOLOSUM_HD Complex value(int64_t i, int channel) const {
    return values[(channels == 1 ? 0 : channel) * grid.texels() + i];
  }
  HOLOSUM_HD PlacedPoint operator()(int64_t i) const {
    bool black = true;
    for (int channel = 0; channel < channels; ++channel) black = black && value(i, channel) == Complex{};
    const dvec3 at = position(i);
    return {at, vec3(black ? 0 : 1), aperture.is_lit_by(vec3(at)) ? PointState::kLit : PointState::kMissing, black};
  }
};

/// The field lies in z = 0 if the receiving plane was moved, and otherwise where a model's centre would. Throws
/// InputError if its colours do not match the channels.
FieldSources stage_field(const Scene& scene, const Complex* values, const Staging& staging);

template <class Executor>
class FieldEmitter final : public Emitter {
 public:
  FieldEmitter(const Executor& executor, std::shared_ptr<const Scene> scene)
      : executor_(executor), scene_(std::move(scene)), values_(executor.memory()) {
    values_.assign(scene_->cloud().field->values);
  }

  Placement place(const Staging& staging, int64_t /*frame*/, const std::stop_token& /*stop*/) override {
    field_ = stage_field(*scene_, values_.data(), staging);
    channels_ = staging.channels;
    Placement placement = take_census(executor_, field_.grid.texels(), field_);
    placement.kind = Placement::Kind::kField;
    return placement;
  }

  Visibility emit(int channel, int64_t /*frame*/, DeviceSpan<Source> sources,
                  const std::stop_token& /*stop*/) override {
    const FieldSources field = field_;
    const auto scale = static_cast<float>(field.grid.pitch_x * field.grid.pitch_y / channels_[channel].wavelength);
    executor_.for_each("emit field", std::ssize(sources), [=] HOLOSUM_HD(int64_t i) {
      const dvec3 at = field.position(i);
      const Complex wave = field.value(i, channel) * Complex{0, -1};
      sources[i] = {at.x, at.y, at.z, scale * hypotf(wave.re, wave.im), atan2f(wave.im, wave.re)};
    });
    return {};
  }

  void preview(DeviceSpan<PreviewPoint> points) override {
    gather_preview(executor_, field_.grid.texels(), field_, points);
  }

 private:
  Executor executor_;
  std::shared_ptr<const Scene> scene_;
  Buffer<Complex> values_;
  FieldSources field_{};
  std::vector<Sum> channels_;
};

}  // namespace holosum
