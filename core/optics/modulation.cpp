#include "core/optics/modulation.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/error.hpp"
#include "core/optics/wall.hpp"
#include "core/settings/quantity.hpp"

namespace holosum {
namespace {

// Frequencies here are cycles per texel, and a cutoff is the scene's highest: band_limit / 2.
constexpr double kNyquist = 0.5;
constexpr double kDoublePhaseCutoff = 0.25;  // Half-way to the checkerboard's own copy of the scene.
constexpr double kClearance = 0.9;           // The share of the way to the zero order that a narrowed cutoff takes.
constexpr double kLowestCutoff = 0.005;      // Lower, and most of any scene would count as near.
constexpr double kGratingCarrier = 1.0 / 16;
constexpr double kNoticeable = 0.99;  // Of a band limit that is narrowed.
constexpr double kRounding = 1e-9;

struct EncodingDefaults {
  BandLimit band_limit;
  double carrier_y;
};

EncodingDefaults defaults_of(Encoding encoding) {
  switch (encoding) {
    case Encoding::kDoublePhase:
      return {{0.5, 0.5}, 0};
    case Encoding::kOffAxisAmplitude:
      return {{1, 0.45}, 0.25};
    case Encoding::kBinaryAmplitude:
      return {{0.25, 0.25}, 0.15};
    default:
      return {{1, 1}, 0};
  }
}

std::string length_text(double length) { return describe_quantity(length, Quantity::kLength); }

/// What the carrier, the lamp and the lens take up at one wavelength, per axis.
struct Deflection : Channel {
  Pair spread{};  ///< The lens's frequency at the hologram's edge.

  /// The highest cutoff that stays on the grid.
  [[nodiscard]] double room(int axis) const { return kNyquist - most_tilt(axis) - spread[axis]; }
  /// The highest cutoff that stays off the zero order.
  [[nodiscard]] double gap(int axis) const { return least_tilt(axis) - spread[axis]; }
  [[nodiscard]] bool has_carrier() const { return carrier != Pair{}; }
  [[nodiscard]] bool has_lamp() const { return lamp != std::array<Pair, 2>{}; }
};

Pair lens_spread(const Grid& grid, double wavelength, double focal_length) {
  const auto at_edge = [&](int64_t texels, double pitch) {
    const double edge = 0.5 * (texels - 1) * pitch;
    return edge / std::hypot(edge, focal_length) * pitch / wavelength;
  };
  return {at_edge(grid.width, grid.pitch_x), at_edge(grid.height, grid.pitch_y)};
}

/// The paraxial focal length whose frequency at the edge is the grid's highest.
double shortest_lens(const Grid& grid, double wavelength) {
  return std::max(grid.width * square(grid.pitch_x), grid.height * square(grid.pitch_y)) / wavelength;
}

Pair tilt_frequency(const Pair& angles, const Grid& grid, double wavelength) {
  return {std::sin(angles[0]) * grid.pitch_x / wavelength, std::sin(angles[1]) * grid.pitch_y / wavelength};
}

/// The sine of a lamp's light along one axis is extreme at the hologram's ends along it: in its corners, or where the
/// edge passes closest to the lamp.
std::array<Pair, 2> lamp_frequencies(const Triple& lamp, const Grid& grid, double wavelength) {
  const Pair half{grid.x(grid.width - 1.0), grid.y(0)}, pitch{grid.pitch_x, grid.pitch_y};
  std::array<Pair, 2> ranges{Pair{1e300, -1e300}, Pair{1e300, -1e300}};
  for (const int axis : {0, 1}) {
    const double aside = std::abs(lamp[1 - axis]), reach = half[1 - axis];
    for (const double along : {lamp[axis] - half[axis], lamp[axis] + half[axis]}) {
      for (const double across : {std::max(0.0, aside - reach), aside + reach}) {
        const double frequency = along / std::hypot(along, across, lamp[2]) * pitch[axis] / wavelength;
        ranges[axis] = {std::min(ranges[axis][0], frequency), std::max(ranges[axis][1], frequency)};
      }
    }
  }
  return ranges;
}

/// At this pitch the shortest wavelength's fringes are four texels long. That leaves the scene the most room between
/// the zero order and the grid's highest frequency.
double pitch_that_works(const Deflection& deflection, const Grid& grid, double shortest) {
  double pitch = std::min(grid.pitch_x, grid.pitch_y);
  for (const int axis : {0, 1}) {
    const double sine = sine_of_frequency(kNyquist - deflection.room(axis), axis == 0 ? grid.pitch_x : grid.pitch_y,
                                          deflection.wavelength);
    if (4 * sine * pitch > shortest) pitch = shortest / (4 * sine);
  }
  const double second_digit = std::pow(10, std::floor(std::log10(pitch)) - 1);
  return std::floor(pitch / second_digit + kRounding) * second_digit;
}

void require_room(const Deflection& deflection, const Grid& grid, double cutoff, double shortest) {
  for (const int axis : {0, 1}) {
    if (deflection.room(axis) >= cutoff - kRounding) continue;
    const std::string light = length_text(deflection.wavelength);
    if (deflection.spread[axis] > deflection.most_tilt(axis)) {
      throw InputError(fmt::format("--lens would alias at {}: this grid needs a focal length well over {}", light,
                                   length_text(shortest_lens(grid, deflection.wavelength))));
    }
    const double pitch = axis == 0 ? grid.pitch_x : grid.pitch_y;
    const double steepest = angle_of_frequency(kNyquist, pitch, deflection.wavelength);
    const bool lamp = deflection.has_lamp();
    throw InputError(fmt::format(
        "{} would alias at {}: in {} {} must stay well under {}{}{}. A --pitch of {} works at this angle",
        lamp ? "--reference" : "--carrier", light, "xy"[axis], lamp ? "the angle of its light" : "it",
        describe_quantity(steepest, Quantity::kAngle), deflection.spread[axis] > 0 ? ", less what --lens takes" : "",
        lamp && deflection.has_carrier() ? ", with the carrier's" : "",
        length_text(pitch_that_works(deflection, grid, shortest))));
  }
}

/// The encoding's own cutoff, narrowed until it fits the grid.
Pair cutoff_on_grid(Encoding encoding, const Deflection& deflection) {
  const BandLimit limit = defaults_of(encoding).band_limit;
  Pair cutoff{limit.x / 2, limit.y / 2};
  for (const int axis : {0, 1}) {
    if (encoding == Encoding::kDoublePhase) cutoff[axis] -= deflection.spread[axis];
    cutoff[axis] = std::min(cutoff[axis], deflection.room(axis));
  }
  return cutoff;
}

/// The same, and until it clears the zero order along one axis.
Pair narrowed_cutoff(Encoding encoding, const Deflection& deflection) {
  Pair cutoff = cutoff_on_grid(encoding, deflection);
  if (std::min(cutoff[0], cutoff[1]) < kLowestCutoff) {
    throw InputError(fmt::format("--lens is too short for double phase at {}: it leaves no frequencies for the scene",
                                 length_text(deflection.wavelength)));
  }
  if (modulates_phase(encoding) && !deflection.has_carrier()) return cutoff;

  const int axis = deflection.gap(0) / cutoff[0] > deflection.gap(1) / cutoff[1] ? 0 : 1;
  const double clear = kClearance * deflection.gap(axis);
  if (clear < kLowestCutoff && modulates_phase(encoding) && !deflection.has_lamp()) return cutoff;  // It only steers.
  if (clear < kLowestCutoff && deflection.has_lamp()) {
    throw InputError(fmt::format(
        "the lamp of --reference would shine into the image at {}: put it further to one side, beyond the hologram's "
        "edge",
        length_text(deflection.wavelength)));
  }
  if (clear < kLowestCutoff) {
    throw InputError(fmt::format("--carrier is too small to clear the zero order at {}: give a steeper one{}",
                                 length_text(deflection.wavelength),
                                 deflection.spread[axis] > 0 ? ", or a longer --lens" : ""));
  }
  if (clear < cutoff[axis] - kRounding) cutoff[axis] = clear;
  return cutoff;
}

bool clears_zero_order(const Pair& cutoff, const Deflection& deflection) {
  return cutoff[0] < deflection.gap(0) || cutoff[1] < deflection.gap(1);
}

/// Why the user's own cutoff cannot be encoded, or null if it can.
const char* objection(const Pair& cutoff, Encoding encoding, const Deflection& deflection) {
  if (cutoff[0] > deflection.room(0) + kRounding || cutoff[1] > deflection.room(1) + kRounding) {
    return deflection.has_lamp() ? "with the reference, it would alias"
                                 : "with the carrier and the lens, it would alias";
  }
  if (encoding == Encoding::kDoublePhase &&
      std::min(cutoff[0] + deflection.spread[0], cutoff[1] + deflection.spread[1]) > kDoublePhaseCutoff + kRounding) {
    return "double phase would fold its checkerboard into the image";
  }
  if (!modulates_phase(encoding) && !clears_zero_order(cutoff, deflection)) {
    return "the image would overlap the zero order and its own twin";
  }
  return nullptr;
}

Pair choose_cutoff(const BandLimitSetting& wanted, Encoding encoding, const Deflection& deflection,
                   std::vector<std::string>& notes) {
  const std::string light = length_text(deflection.wavelength);
  if (wanted.kind == BandLimitSetting::Kind::kFromEncoding) {
    const Pair cutoff = narrowed_cutoff(encoding, deflection);
    const BandLimit own = defaults_of(encoding).band_limit;
    if (2 * cutoff[0] < kNoticeable * own.x || 2 * cutoff[1] < kNoticeable * own.y) {
      notes.push_back(fmt::format("The band limit at {} is narrowed to {:.3g},{:.3g} to fit {}.", light, 2 * cutoff[0],
                                  2 * cutoff[1], deflection.has_lamp() ? "the reference" : "the carrier and the lens"));
    }
    return cutoff;
  }
  const bool given = wanted.kind == BandLimitSetting::Kind::kGiven;
  const Pair cutoff = given ? Pair{wanted.given.x / 2, wanted.given.y / 2} : Pair{kNyquist, kNyquist};
  if (const char* reason = objection(cutoff, encoding, deflection)) {
    const Pair fits = narrowed_cutoff(encoding, deflection);
    const auto spell = [](double half) { return std::floor(2000 * half + kRounding) / 1000; };
    throw InputError(fmt::format("--band-limit is too wide at {}: {}. Leave it out, or give {},{}", light, reason,
                                 spell(fits[0]), spell(fits[1])));
  }
  return cutoff;
}

/// The iris that an encoding cannot work without. It stops just short of the checkerboard in a double-phase frame's
/// dark parts, by where the scene has faded out. A phase frame needs one only for the zero order that a carrier has
/// cleared.
Pair passband_for(const Pair& cutoff, Encoding encoding, const Deflection& deflection) {
  const bool blocks = deflection.has_carrier() && !deflection.has_lamp() && clears_zero_order(cutoff, deflection);
  if (encoding == Encoding::kPhase && !blocks) return kNoAperture;
  const double share = encoding == Encoding::kDoublePhase ? 0.96 : 1;
  const auto along = [&](int axis) {
    return std::min(cutoff[axis] + deflection.spread[axis], share * (kNyquist - deflection.most_tilt(axis)));
  };
  return {along(0), along(1)};
}

std::optional<double> choose_lens(const Settings& settings, const Grid& grid) {
  const EncodingSettings& wanted = settings.encoding;
  if (wanted.lens == 0.0) throw InputError("--lens needs a focal length other than 0");
  if (!wanted.lens && wanted.pattern == Pattern::kNone) return settings.hologram.wall;  // It focuses on the wall.
  if (wanted.lens || wanted.pattern != Pattern::kLens) return wanted.lens;
  return std::max(settings.scene.centre_distance(),
                  shortest_lens(grid, std::ranges::min(settings.hologram.wavelengths)));
}

/// A lamp brings its own angle.
Pair default_carrier(const EncodingSettings& wanted, Encoding encoding) {
  if (wanted.pattern == Pattern::kGrating) return {kGratingCarrier, 0};
  return {0, wanted.pattern == Pattern::kNone && !wanted.reference ? defaults_of(encoding).carrier_y : 0};
}

Deflection deflection_at(double wavelength, const Settings& settings, const Grid& grid) {
  const EncodingSettings& wanted = settings.encoding;
  Deflection deflection{{.wavelength = wavelength, .carrier = default_carrier(wanted, usual_encoding(settings))}};
  if (wanted.carrier) deflection.carrier = tilt_frequency(*wanted.carrier, grid, wavelength);
  if (const auto lens = choose_lens(settings, grid)) deflection.spread = lens_spread(grid, wavelength, *lens);
  if (wanted.reference) deflection.lamp = lamp_frequencies(*wanted.reference, grid, wavelength);
  return deflection;
}

}  // namespace

Modulation plan_modulation(const Settings& settings, const Grid& grid) {
  const EncodingSettings& wanted = settings.encoding;
  const Encoding encoding = usual_encoding(settings);
  Modulation plan{.grid = grid,
                  .encoding = encoding,
                  .lens = choose_lens(settings, grid),
                  .fourier_lens = focal_length_of(settings.hologram),
                  .reference = wanted.reference,
                  .objective = settings.hologram.fourier_lens ? settings.hologram.objective : Objective{},
                  .on_wall = settings.hologram.wall.has_value()};
  if (wanted.reference && (*wanted.reference)[2] == 0) {
    throw InputError("--reference lies in the hologram's own plane: give it a z other than 0");
  }
  for (const double wavelength : settings.hologram.wavelengths) {
    const Deflection deflection = deflection_at(wavelength, settings, grid);
    Channel& channel = plan.channels.emplace_back(deflection);

    const bool is_pattern = wanted.pattern != Pattern::kNone;
    require_room(deflection, grid, is_pattern ? 0 : kLowestCutoff, std::ranges::min(settings.hologram.wavelengths));
    if (is_pattern) continue;

    const Pair cutoff = choose_cutoff(settings.hologram.band_limit, encoding, deflection, plan.notes);
    if (plan.reference && !clears_zero_order(cutoff, deflection)) {
      plan.notes.push_back(fmt::format(
          "At {}, the lamp lies within the scene's angles, and its zero order will be seen.", length_text(wavelength)));
    }
    if (!plan.reference && deflection.has_carrier() && !clears_zero_order(cutoff, deflection)) {
      plan.notes.push_back(
          fmt::format("At {}, the carrier leaves the zero order inside the band limit.", length_text(wavelength)));
    }
    channel.band_limit = BandLimit{2 * cutoff[0], 2 * cutoff[1]};
    channel.passband = passband_for(cutoff, encoding, deflection);
    if (settings.hologram.band_limit.kind == BandLimitSetting::Kind::kNone) channel = {wavelength, std::nullopt};
  }
  for (Channel& channel : plan.channels) channel.passband = given_aperture(settings).value_or(channel.passband);
  return plan;
}

BandLimit widest_band_limit(const Settings& settings, const Grid& grid) {
  Pair cutoff = kNoAperture;
  for (const double wavelength : settings.hologram.wavelengths) {
    const Pair own = cutoff_on_grid(usual_encoding(settings), deflection_at(wavelength, settings, grid));
    cutoff = {std::min(cutoff[0], own[0]), std::min(cutoff[1], own[1])};
  }
  return {2 * cutoff[0], 2 * cutoff[1]};
}

}  // namespace holosum
