#include "core/io/read/picture_tags.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <glm/glm.hpp>

#include "core/data/colour.hpp"
#include "core/io/read/scalar.hpp"

namespace holosum {
namespace {

using Curve = std::function<double(double)>;
using glm::dmat3;
using glm::dvec3;

constexpr Chromaticities kSrgb{0.64, 0.33, 0.30, 0.60, 0.15, 0.06, 0.3127, 0.3290};

/// 0 past the end.
double number_at(std::string_view bytes, size_t offset, Scalar type, bool big_endian = true) {
  return offset + size_of(type) > bytes.size() ? 0 : Strided{&bytes[offset], 0, type, big_endian}[0];
}

size_t whole_at(std::string_view bytes, size_t offset, Scalar type = Scalar::kUint32, bool big_endian = true) {
  return static_cast<size_t>(number_at(bytes, offset, type, big_endian));
}

/// Its columns are the primaries in XYZ, which add up to the white.
dmat3 to_xyz(const Chromaticities& c) {
  const auto xyz = [&](size_t i) { return dvec3(c[2 * i], c[2 * i + 1], 1 - c[2 * i] - c[2 * i + 1]); };
  const dvec3 shares = glm::inverse(dmat3(xyz(0), xyz(1), xyz(2))) * xyz(3) / c[7];
  return {xyz(0) * shares.x, xyz(1) * shares.y, xyz(2) * shares.z};
}

/// White stays white, by Bradford's scaling of the cones' responses.
std::optional<std::array<float, 9>> in_srgb(const dmat3& own) {
  const dmat3 cones(0.8951, -0.7502, 0.0389, 0.2664, 1.7135, -0.0685, -0.1614, 0.0367, 1.0296);
  const dmat3 from = cones * own, to = cones * to_xyz(kSrgb);
  const dvec3 gain = (to * dvec3(1)) / (from * dvec3(1));
  const dmat3 matrix = glm::inverse(to) * dmat3(gain * from[0], gain * from[1], gain * from[2]);
  std::array<float, 9> primaries{};
  bool differs = false;
  for (int i = 0; i < 9; ++i) {
    if (!fits_float(matrix[i / 3][i % 3])) return std::nullopt;
    primaries[i] = static_cast<float>(matrix[i / 3][i % 3]);
    differs |= std::abs(primaries[i] - (i % 4 == 0 ? 1.0F : 0.0F)) > 0.005F;
  }
  return differs ? std::optional(primaries) : std::nullopt;
}

Curve power(double gamma) {
  return [gamma](double v) { return std::pow(v, gamma); };
}

/// High dynamic range has its white at 203 cd/m², which for HLG is a signal of 0.75.
Curve coded_curve(int transfer) {
  switch (transfer) {
    case 1:
    case 6:
    case 14:
    case 15:
      return [](double v) { return v < 0.081 ? v / 4.5 : std::pow((v + 0.099) / 1.099, 1 / 0.45); };
    case 4:
      return power(2.2);
    case 5:
      return power(2.8);
    case 8:
      return power(1);
    case 13:
      return [](double v) { return srgb_decoded(static_cast<float>(v)); };
    case 16:
      return [](double v) {
        const double root = std::pow(v, 32.0 / 2523);
        return 10000.0 / 203 * std::pow(std::max(128 * root - 107, 0.0) / (2413 - 2392 * root), 8192.0 / 1305);
      };
    case 18:
      return [](double v) {
        return (v <= 0.5 ? v * v / 3 : (std::exp((v - 0.55991073) / 0.17883277) + 0.28466892) / 12) / 0.26496;
      };
    default:
      return {};
  }
}

std::string_view profile_tag(std::string_view profile, std::string_view name) {
  for (size_t i = 0, at = 132; i < whole_at(profile, 128) && at + 12 <= profile.size(); ++i, at += 12) {
    if (profile.substr(at, 4) == name)
      return profile.substr(std::min(whole_at(profile, at + 4), profile.size()), whole_at(profile, at + 8));
  }
  return {};
}

double fixed_at(std::string_view tag, size_t offset) { return number_at(tag, offset, Scalar::kInt32) / 65536; }

/// A power, a table, or (a v + b)^g + e from some level up, with a straight line or a constant below it.
Curve profile_curve(std::string_view tag) {
  if (tag.starts_with("para")) {
    const size_t form = whole_at(tag, 8, Scalar::kUint16);
    const auto p = [&](size_t index) { return fixed_at(tag, 12 + 4 * index); };
    if (form == 0) return power(p(0));
    return [form, g = p(0), a = p(1), b = p(2), c = p(3), d = p(4), e = p(5), f = p(6)](double v) {
      const double upper = std::pow(std::max(a * v + b, 0.0), g);
      if (form < 3) return upper + (form == 2 ? c : 0);
      return v >= d ? upper + (form == 4 ? e : 0) : c * v + (form == 4 ? f : 0);
    };
  }
  const size_t count = whole_at(tag, 8);
  if (!tag.starts_with("curv") || 12 + 2 * count > tag.size()) return {};
  if (count < 2) return power(count == 0 ? 1 : number_at(tag, 12, Scalar::kUint16) / 256);
  return [table = std::string(tag), last = static_cast<double>(count - 1)](double v) {
    const double at = std::fmin(std::fmax(v, 0), 1) * last, before = std::floor(at);
    const size_t offset = 12 + 2 * static_cast<size_t>(before);
    return std::lerp(number_at(table, offset, Scalar::kUint16), number_at(table, offset + 2, Scalar::kUint16),
                     at - before) /
           65535;
  };
}

}  // namespace

// A gamma of 2.2 passes, since that is how older files say sRGB.
bool PictureTags::is_srgb() const {
  const auto agrees = [&](float level) { return std::abs(curve(level) - srgb_decoded(level)) < 0.009; };
  return !primaries && (!curve || std::ranges::all_of(std::array{0.1F, 0.25F, 0.5F, 0.75F, 1.0F}, agrees));
}

void PictureTags::set_primaries(const Chromaticities& chromaticities) { primaries = in_srgb(to_xyz(chromaticities)); }

void PictureTags::set_profile(std::string_view profile) {
  const std::string_view grey = profile_tag(profile, "kTRC");
  curve = profile_curve(grey.empty() ? profile_tag(profile, "gTRC") : grey);
  if (!curve) notes.emplace_back("The picture's colour profile is not applied, since it has no simple curve.");
  if (!curve || !grey.empty()) return;
  const auto column = [&](std::string_view name) {
    const std::string_view tag = profile_tag(profile, name);
    return dvec3(fixed_at(tag, 8), fixed_at(tag, 12), fixed_at(tag, 16));
  };
  primaries = in_srgb({column("rXYZ"), column("gXYZ"), column("bXYZ")});
}

void PictureTags::set_code_points(int colours, int transfer, bool full_range) {
  if (colours == 9 || colours == 12) set_primaries(colours == 9 ? kRec2020 : kDisplayP3);
  const Curve full = coded_curve(transfer);
  if (!full || (colours != 1 && !primaries)) {
    notes.push_back(
        fmt::format("The picture has cICP primaries {} and transfer {}. What is not known of those is taken as sRGB's.",
                    colours, transfer));
  }
  curve = full;
  if (full && !full_range) curve = [full](double v) { return full(std::clamp((255 * v - 16) / 219, 0.0, 1.0)); };
}

void PictureTags::set_count(int64_t count, std::string_view what) {
  if (count < 2) return;
  notes.push_back(fmt::format("Only the first is read: {} of the {} {} are left out.", count - 1, count, what));
}

int exif_orientation(std::string_view exif) {
  const auto number = [&](size_t offset, Scalar type) { return whole_at(exif, offset, type, exif.starts_with("MM")); };
  constexpr size_t kOrientationTag = 274, kEntrySize = 12;
  const size_t directory = number(4, Scalar::kUint32);
  for (size_t index = 0; index < number(directory, Scalar::kUint16); ++index) {
    const size_t entry = directory + 2 + index * kEntrySize;
    if (number(entry, Scalar::kUint16) == kOrientationTag) return static_cast<int>(number(entry + 8, Scalar::kUint16));
  }
  return 1;
}

}  // namespace holosum
