#include "core/pipeline/field_shape.hpp"

#include <fmt/format.h>

#include "core/base/error.hpp"

namespace holosum {

void require_shape(const ComplexArray& field, const Modulation& modulation, std::string_view what) {
  const Grid& grid = modulation.grid;
  if (field.width == grid.width && field.height == grid.height && field.channels == std::ssize(modulation.channels)) {
    return;
  }
  throw InputError(fmt::format(
      "{} is {}x{} in {} colour(s), but the hologram is {}x{} at {} wavelength(s). Check "
      "--size and --wavelength.",
      what, field.width, field.height, field.channels, grid.width, grid.height, modulation.channels.size()));
}

}  // namespace holosum
