#include "core/optics/hop.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "core/base/error.hpp"

namespace holosum {
namespace {

constexpr double kGuardTexels = 16;  // Diffraction carries light a little beyond where its rays end.
constexpr double kMostPaddedTexels = 0x1p31;

Pair travel(Pair passband, Pair pitch, double wavelength, double distance) {
  if (distance == 0) return {0, 0};
  const Pair sine{sine_of_frequency(passband[0], pitch[0], wavelength),
                  sine_of_frequency(passband[1], pitch[1], wavelength)};
  const double cosine_squared = 1 - square(sine[0]) - square(sine[1]);
  constexpr double kUnlimited = std::numeric_limits<double>::infinity();
  if (cosine_squared <= 0) return {kUnlimited, kUnlimited};
  const double path = std::abs(distance) / std::sqrt(cosine_squared);
  return {path * sine[0] / pitch[0], path * sine[1] / pitch[1]};
}

/// Light from the first window reaches the second by moving between `least` and `most`, and its periodic copies by
/// moving a period less or more.
double needed_length(const HopAxis& axis, double reach) {
  const double least = axis.offset - axis.from, most = axis.offset + axis.to;
  const double needed = std::max(most + std::min(reach + kGuardTexels, -least),  //
                                 std::min(reach + kGuardTexels, most) - least);
  return std::max({needed, axis.from + 2.0, axis.to + 2.0});
}

[[noreturn]] void refuse_size(double width, double height) {
  throw InputError(fmt::format("this needs a Fourier transform of {:.0f}x{:.0f} texels, and the limit is {:.0f}", width,
                               height, kMostPaddedTexels));
}

}  // namespace

int64_t fast_length(int64_t at_least) {
  for (int64_t octave = 1;; octave *= 2) {
    for (const int64_t step : {8, 9, 10, 12, 14, 15}) {
      if (step * octave >= at_least) return step * octave;
    }
  }
}

Hop hop_between(const Beam& beam, const Grid& to, double distance) {
  const Grid& from = beam.grid;
  return {{HopAxis{from.width, to.width, from.column(to.x(0)), from.pitch_x, beam.passband[0]},
           HopAxis{from.height, to.height, from.row(to.y(0)), from.pitch_y, beam.passband[1]}},
          beam.wavelength,
          distance};
}

Pair lateral_travel(const Beam& beam, double distance) {
  return travel(beam.passband, {beam.grid.pitch_x, beam.grid.pitch_y}, beam.wavelength, distance);
}

void fit_period(const Hop& hop, Period& period, int grain) {
  const auto& [x, y] = hop.axes;
  const Pair reach = travel({x.passband, y.passband}, {x.pitch, y.pitch}, hop.wavelength, hop.distance);
  const double width = needed_length(x, reach[0]), height = needed_length(y, reach[1]);
  if (!(width * height <= kMostPaddedTexels)) refuse_size(width, height);
  period.width = std::max(period.width, grain * fast_length(ceil_div<int64_t>(std::llround(width), grain)));
  period.height = std::max(period.height, grain * fast_length(ceil_div<int64_t>(std::llround(height), grain)));
}

Grid pupil_window(const Beam& beam, const Pupil& pupil) {
  const Grid& grid = beam.grid;
  const Pair reach = lateral_travel(beam, pupil.centre[2]);
  const auto lit_span = [](double centre, double radius, int64_t texels, double beyond) {
    return Pair{std::floor(std::max(centre - radius - 1, -beyond - kGuardTexels)),
                std::ceil(std::min(centre + radius + 1, texels + beyond + kGuardTexels))};
  };
  const Pair columns = lit_span(grid.column(pupil.centre[0]), pupil.diameter / 2 / grid.pitch_x, grid.width, reach[0]);
  const Pair rows = lit_span(grid.row(pupil.centre[1]), pupil.diameter / 2 / grid.pitch_y, grid.height, reach[1]);
  const double width = columns[1] - columns[0] + 1, height = rows[1] - rows[0] + 1;
  if (width < 1 || height < 1) {
    throw InputError("no light from the hologram reaches the pupil: move --eye toward the axis, or further away");
  }
  if (width * height > kMostPaddedTexels) refuse_size(width, height);
  return {std::llround(width),
          std::llround(height),  //
          grid.pitch_x,         grid.pitch_y, grid.x((columns[0] + columns[1]) / 2), grid.y((rows[0] + rows[1]) / 2)};
}

}  // namespace holosum
