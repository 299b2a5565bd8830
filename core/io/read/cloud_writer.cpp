#include "core/io/read/cloud_writer.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <utility>

#include "core/io/read/splats.hpp"

namespace holosum {
namespace {

/// Colours are stored for this white as they come, so that the usual file needs no second pass.
constexpr float kByteWhite = 255;

/// A phase of many turns is reduced while it is still a double.
float reduced_phase(double phase) {
  constexpr double kTurn = 2 * std::numbers::pi;
  return float_or_nan(std::abs(phase) <= kTurn ? phase : std::remainder(phase, kTurn));
}

/// Light is between 100 nm and 100 um, so a bare wavelength's size gives its unit away.
double unit_of_bare_wavelength(double wavelength) {
  if (wavelength >= 100) return 1e-9;
  return wavelength >= 0.1 ? 1e-6 : wavelength >= 1e-4 ? 1e-3 : 1;
}

}  // namespace

void check_point_count(int64_t count) {
  if (count > kMostPoints) refuse("{} points are more than the limit of {}", count, kMostPoints);
}

CloudWriter::CloudWriter(const ColumnMap& mapping, int64_t count, Workers& workers)
    : mapping_(mapping), workers_(&workers) {
  check_point_count(count);
  cloud_.metres_per_unit = mapping.metres_per_unit;
  cloud_.has_z = mapping.has(kRoleZ);
  cloud_.has_z ? cloud_.positions.resize(count) : cloud_.positions.assign(count, {});
  if (mapping.has(kRoleRed) || mapping.has(kRolePackedColour)) cloud_.colours.resize(count);
  if (mapping.has(kRoleNormalX)) cloud_.normals.resize(count);
  if (mapping.has(kRoleU)) cloud_.uvs.resize(count);
  if (mapping.has(kRoleAmplitude) || mapping.has(kRoleIntensity)) cloud_.amplitudes.resize(count);
  if (mapping.has(kRolePhase)) cloud_.phases.resize(count);
  if (mapping.has(kRoleWavelength)) cloud_.wavelengths.resize(count);
  if (mapping.has(kRoleLoaded)) cloud_.loaded.resize(count);
  if (mapping.has(kRoleCharge)) cloud_.charges.resize(count);
  if (mapping.has(kRoleDiscRadius)) cloud_.radii.resize(count);
  if (mapping.has(kRoleOpacity)) {
    cloud_.up = UpAxis::kMinusY;  // They are trained in the axes of COLMAP's cameras.
    cloud_.splats.assign(count, {});
    cloud_.harmonic_degree = mapping.harmonic_degree;
    cloud_.harmonics.resize(count * 3 * cloud_.harmonic_count());
  }
}

void CloudWriter::put(int role, int64_t first, std::span<const double> values) {
  const auto each = [&, scale = mapping_.sources[role].scale, offset = mapping_.sources[role].offset](auto store) {
    for (int64_t i = 0; i < std::ssize(values); ++i) store(first + i, values[i] * scale + offset);
  };
  if (role <= kRoleZ) {
    each([&](int64_t row, double value) { cloud_.positions[row][role] = value; });
  } else if (role <= kRoleBlue) {
    put_colour(role - kRoleRed, first, values);
  } else if (role <= kRoleNormalZ) {
    each([&](int64_t row, double value) { cloud_.normals[row][role - kRoleNormalX] = float_or_zero(value); });
  } else if (role <= kRoleV) {
    // Files count v from the bottom of the texture.
    each([&](int64_t row, double value) {
      cloud_.uvs[row][role - kRoleU] = float_or_zero(role == kRoleV ? 1 - value : value);
    });
  } else if (role == kRolePackedColour) {
    put_packed_colour(first, values);
  } else if (role == kRolePhase) {
    each([&](int64_t row, double value) { cloud_.phases[row] = reduced_phase(value); });
  } else if (role == kRoleIntensity) {
    each([&](int64_t row, double value) { cloud_.amplitudes[row] = float_or_nan(std::sqrt(value)); });
  } else if (role == kRoleOpacity) {
    each([&](int64_t row, double logit) { cloud_.splats[row].opacity = float_or_zero(1 / (1 + std::exp(-logit))); });
  } else if (role >= kRoleHarmonic) {
    const int64_t each_row = int64_t{3} * cloud_.harmonic_count();
    each([&](int64_t row, double value) {
      cloud_.harmonics[row * each_row + role - kRoleHarmonic] = float_or_zero(value);
    });
  } else if (role >= kRoleRotation) {
    each([&](int64_t row, double value) { cloud_.splats[row].rotation[role - kRoleRotation] = float_or_zero(value); });
  } else if (role >= kRoleRadius) {
    each([&](int64_t row, double value) {
      cloud_.splats[row].radii[role - kRoleRadius] = float_or_zero(std::exp(value));
    });
  } else {
    Bulk<float>& column = role == kRoleAmplitude    ? cloud_.amplitudes
                          : role == kRoleLoaded     ? cloud_.loaded
                          : role == kRoleCharge     ? cloud_.charges
                          : role == kRoleDiscRadius ? cloud_.radii
                                                    : cloud_.wavelengths;
    each([&](int64_t row, double value) { column[row] = float_or_nan(value); });
  }
}

void CloudWriter::put_colour(int channel, int64_t first, std::span<const double> values) {
  const ColumnMap::Source source = mapping_.sources[kRoleRed + channel];
  Cloud::Colour* const colours = &cloud_.colours[first];
  ColourRange range;
  if (source.type == Scalar::kUint8 && !mapping_.white) {
    // Nothing is left to find out about bytes but whether they are all zero.
    bool lit = false;
    for (size_t i = 0; i < values.size(); ++i) {
      lit |= values[i] > 0;
      colours[i][channel] = (values[i] > 0 ? static_cast<float>(std::min(values[i], 255.0)) : 0) / kByteWhite;
    }
    range.max = lit ? kByteWhite : 0;
  } else {
    for (size_t i = 0; i < values.size(); ++i) {
      const float level = float_or_zero(values[i] * source.scale + source.offset);
      range = range + ColourRange::of(level);
      colours[i][channel] = level / kByteWhite;
    }
  }
  widen(range);
}

void CloudWriter::put_packed_colour(int64_t first, std::span<const double> values) {
  // PCL keeps the three bytes in the bits of a float, and a text file then prints that float.
  const Scalar type = mapping_.sources[kRolePackedColour].type;
  uint32_t lit = 0;
  for (int64_t i = 0; i < std::ssize(values); ++i) {
    const double value = values[i];
    const bool whole = type != Scalar::kFloat && std::abs(value) < 0x1p32 && value == std::rint(value);
    const uint32_t bits =
        whole ? static_cast<uint32_t>(static_cast<int64_t>(value)) : std::bit_cast<uint32_t>(float_or_zero(value));
    lit |= bits & 0xFFFFFF;
    for (int channel = 0; channel < 3; ++channel) {
      cloud_.colours[first + i][channel] = static_cast<float>((bits >> (16 - 8 * channel)) & 255) / kByteWhite;
    }
  }
  widen({.max = lit != 0 ? kByteWhite : 0});
}

void CloudWriter::widen(const ColourRange& range) {
  const std::scoped_lock lock(mutex_);
  colour_range_ = colour_range_ + range;
}

void CloudWriter::put_all(std::span<const Strided> columns) {
  std::array<Strided, kRoleCount> sources;
  for (int role = 0; role < kRoleCount; ++role) {
    if (!mapping_.has(role)) continue;
    Strided& source = sources[role] = columns[mapping_.sources[role].column];
    // Colours are bits, whatever type the header gives them.
    if (role == kRolePackedColour && size_of(source.type) == 4) source.type = Scalar::kUint32;
    if (role >= kRoleRed && role <= kRoleBlue && source.type == Scalar::kInt8) source.type = Scalar::kUint8;
    mapping_.sources[role].type = source.type;
  }
  workers_->for_each_block(size(), [&](int64_t first, int64_t count) {
    std::array<double, kBlockRows> buffer;
    const std::span<double> values = std::span(buffer).first(count);
    for (int role = 0; role < kRoleCount; ++role) {
      if (!mapping_.has(role)) continue;
      sources[role].gather(first, values);
      put(role, first, values);
    }
  });
}

double CloudWriter::white() const {
  if (mapping_.white) return *mapping_.white;
  const Scalar type = mapping_.sources[kRoleRed].type;
  if (type == Scalar::kUint32 && colour_range_.max > 65535) return std::numeric_limits<uint32_t>::max();
  return colour_range_.white(is_integer(type));
}

void CloudWriter::finish_colours() {
  if (colour_range_.max == 0 && cloud_.harmonics.empty()) {
    cloud_.colours = Bulk<Cloud::Colour>();
    cloud_.notes.emplace_back(kNoColourNote);
    return;
  }
  const auto gain = static_cast<float>(kByteWhite / white());
  if (gain == 1 && colour_range_.min >= 0) return;
  workers_->for_each_block(size(), [&](int64_t first, int64_t count) {
    for (Cloud::Colour& colour : std::span(cloud_.colours).subspan(first, count)) {
      for (float& level : colour) {
        level = cloud_.splats.empty() ? std::clamp(level * gain, 0.0F, 1.0F) : float_or_zero(double{level} * gain);
      }
    }
  });
}

void CloudWriter::finish_wavelengths() {
  float longest = 0;
  for (const float wavelength : cloud_.wavelengths) longest = std::max(longest, wavelength);
  const double unit = unit_of_bare_wavelength(longest);
  for (float& wavelength : cloud_.wavelengths) wavelength = static_cast<float>(wavelength * unit);
}

void CloudWriter::finish_intensities() {
  if (mapping_.has(kRolePhase)) return;
  cloud_.sources_if_physical = true;
  // Scanners and converters write zeros where they have measured none.
  if (std::ranges::all_of(cloud_.amplitudes, [](float amplitude) { return amplitude == 0; })) {
    cloud_.amplitudes = Bulk<float>();
  }
}

Cloud CloudWriter::finish() {
  if (!cloud_.colours.empty()) finish_colours();
  if (!mapping_.wavelength_has_unit) finish_wavelengths();
  workers_->for_each_block(std::ssize(cloud_.splats), [&](int64_t first, int64_t count) {
    for (Cloud::Splat& splat : std::span(cloud_.splats).subspan(first, count)) splat = valid_splat(splat);
  });
  if (mapping_.has(kRoleIntensity)) finish_intensities();
  if (!cloud_.has_z) cloud_.notes.emplace_back("The points have only x and y, so z is 0.");
  if (std::ranges::all_of(cloud_.normals, [](const Cloud::Normal& normal) { return normal == Cloud::Normal{}; })) {
    cloud_.normals = Bulk<Cloud::Normal>();
  }
  return std::move(cloud_);
}

}  // namespace holosum
