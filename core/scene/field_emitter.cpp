#include "core/scene/field_emitter.hpp"

#include <fmt/format.h>

#include "core/base/error.hpp"
#include "core/scene/fit.hpp"

namespace holosum {

FieldSources stage_field(const Scene& scene, const Complex* values, const Staging& staging) {
  const ComplexArray& field = *scene.cloud().field;
  if (field.channels != 1 && field.channels != std::ssize(staging.channels)) {
    throw InputError(fmt::format("{}: the field has {} colours, so --wavelength needs as many values, and it has {}",
                                 scene.name(), field.channels, staging.channels.size()));
  }
  const Pair pitch = staging.scene.field_pitch.value_or(staging.hologram.pitch);
  return {values,
          static_cast<int>(field.channels),
          {field.width, field.height, pitch[0], pitch[1]},
          staging.hologram.plane == PlaneSettings{} ? centre_depth(staging.scene) : 0,
          receiving_plane(staging.hologram),
          widest_aperture(staging.channels)};
}

}  // namespace holosum
