// What kernels need to write a frame's levels or to read them: the calibration, the carrier, the lens and the lamp.
#pragma once

#include <stdexcept>

#include "core/optics/calibration.hpp"
#include "core/optics/encoding.hpp"
#include "core/optics/table_cache.hpp"

namespace holosum {

/// Some rows of one channel.
struct FrameView {
  Overlay overlay;
  GreyScale scale;
  Levels levels;
};

template <class Executor>
class FrameTables {
 public:
  struct Rows {
    int64_t first, count;
  };

  explicit FrameTables(const Executor& executor) : executor_(executor) {}

  TableCache& cache() { return tables_; }

  /// Without its levels. It lasts until the next call, and as long as the calibration's tables.
  FrameView view(const Modulation& modulation, const Calibration& calibration, int channel, Rows rows) {
    const Grid& grid = modulation.grid;
    const ChannelCalibration& own = calibration.channels.at(channel);
    if (own.correction && std::ssize(own.correction->levels) != grid.texels()) {
      throw std::invalid_argument("the correction and the hologram differ in size");
    }
    FrameView target{{grid.width, grid.height, rows.first, rows.count, calibration.flip_x, calibration.flip_y},
                     {modulates_phase(modulation.encoding), calibration.invert, (1 << calibration.bits) - 1,
                      static_cast<float>(own.two_pi)}};
    target.scale.phase_levels = static_cast<float>(calibration.phase_levels);
    tables_.drop_unused();
    if (own.correction) aim_correction(own, target);
    if (own.response) {
      target.scale.steps = static_cast<int>(own.response->grey.size());
      target.scale.greys = tables_.on_device(own.response, own.response->grey);
      target.scale.values = tables_.on_device(own.response, own.response->value);
    }
    const Channel& light = modulation.channels.at(channel);
    if (modulation.lens || light.carrier != Pair{}) tabulate_deflection(modulation, light, target.overlay);
    if (modulation.reference) tabulate_lamp(grid, *modulation.reference, light.wavelength, target.overlay);
    return target;
  }

  // These two are public only because CUDA allows no device lambda in a private function.

  /// A converging lens lags by sqrt(f^2 + x^2 + y^2) - |f|.
  void tabulate_deflection(const Modulation& modulation, const Channel& channel, Overlay& overlay) {
    const Grid grid = modulation.grid;
    const double power = modulation.lens ? 1 / *modulation.lens : 0;
    const double scale = -modulation.lens.value_or(0) / channel.wavelength;
    const double carrier_x = channel.carrier[0], carrier_y = channel.carrier[1];
    axes_.resize(overlay.width + overlay.rows);
    SphereAxis* const axes = axes_.data();
    overlay.axes = axes;
    overlay.lens_scale = static_cast<float>(scale);
    const Overlay band = overlay;
    executor_.for_each("deflection_axes", std::ssize(axes_), [=] HOLOSUM_HD(int64_t i) {
      const bool across = i < grid.width;
      const double texels =
          across ? band.hologram_column(i) - grid.column(0) : grid.row(0) - band.hologram_row(i - grid.width);
      const double slope = texels * (across ? grid.pitch_x : grid.pitch_y) * power;
      axes[i] = sphere_axis(slope * slope, scale, texels * (across ? carrier_x : carrier_y));
    });
  }

  void tabulate_lamp(const Grid grid, const Triple& place, double wavelength, Overlay& overlay) {
    lamp_.resize(overlay.width + overlay.rows);
    SquaredReach* const lamp = lamp_.data();
    overlay.lamp = lamp;
    const Overlay band = overlay;
    const double x = place[0], y = place[1], z = place[2];
    executor_.for_each("lamp_axes", std::ssize(lamp_), [=] HOLOSUM_HD(int64_t i) {
      const double squared = i < grid.width ? square(grid.x(band.hologram_column(i)) - x) + square(z)
                                            : square(grid.y(band.hologram_row(i - grid.width)) - y);
      lamp[i] = squared_reach(squared / square(wavelength));
    });
  }

 private:
  void aim_correction(const ChannelCalibration& own, FrameView& target) {
    target.overlay.correction = tables_.on_device(own.correction, own.correction->levels);
    const double two_pi = own.correction->two_pi;
    const auto turns = static_cast<float>(1 / two_pi);
    if (!target.scale.cyclic) {
      target.overlay.bend_per_level = turns;
      return;
    }
    target.scale.correction_turns = own.response && own.response->falls ? -turns : turns;
    if (own.response || target.scale.phase_levels > 0) return;
    if (two_pi == own.two_pi && two_pi == std::floor(two_pi) && two_pi <= target.scale.max_level + 1) {
      target.scale.correction_period = static_cast<int>(two_pi);
    }
  }

  Executor executor_;
  TableCache tables_{executor_.memory()};
  Buffer<SphereAxis> axes_{executor_.memory()};
  Buffer<SquaredReach> lamp_{executor_.memory()};
};

}  // namespace holosum
