// Also the two formats that pack a splat into a record: SuperSplat's compressed PLY, and .splat.
#include "core/io/read/splats.hpp"

#include <algorithm>
#include <cmath>

#include "core/io/read/records.hpp"

namespace holosum {
namespace {

constexpr int64_t kChunkSplats = 256;
constexpr int64_t kSplatRecordBytes = 32;

uint32_t bits_of(const PlyValues& property) {
  const double packed = property.values[0];
  return packed >= 0 && packed < 0x1p32 ? static_cast<uint32_t>(packed) : 0;
}

/// From 0 to 1.
double share_in(uint32_t packed, int shift, int bits) {
  const uint32_t most = (1U << bits) - 1;
  return static_cast<double>((packed >> shift) & most) / most;
}

std::array<float, 4> unpack_rotation(uint32_t packed) {
  const auto part = [&](int shift) {
    return static_cast<float>((share_in(packed, shift, 10) - 0.5) * std::numbers::sqrt2);
  };
  return from_smallest_three({part(20), part(10), part(0)}, packed >> 30);
}

}  // namespace

Cloud::Splat valid_splat(Cloud::Splat splat) {
  for (float& radius : splat.radii) radius = std::isfinite(radius) ? std::abs(radius) : 0;
  double squares = 0;
  for (const double part : splat.rotation) squares += part * part;
  if (squares > 0 && std::isfinite(squares)) {
    const double scale = 1 / std::sqrt(squares);
    for (float& part : splat.rotation) part = static_cast<float>(part * scale);
  } else {
    splat.rotation = {1, 0, 0, 0};
  }
  splat.opacity = splat.opacity > 0 ? std::min(splat.opacity, 1.0F) : 0;
  return splat;
}

std::array<float, 4> from_smallest_three(const std::array<float, 3>& three, uint32_t largest) {
  const float rest = std::sqrt(std::max(0.0F, 1 - three[0] * three[0] - three[1] * three[1] - three[2] * three[2]));
  std::array<float, 4> whole{};
  for (uint32_t i = 0; i < 4; ++i) whole[i] = i == largest ? rest : three[i < largest ? i : i - 1];
  return whole;
}

void CompressedSplats::read_chunks(PlyBody& body, const PlyElement& element) {
  constexpr std::array kNames{"x", "y", "z", "r", "g", "b", "scale_x", "scale_y", "scale_z"};
  std::array<std::pair<int, int>, kNames.size()> columns;
  std::ranges::transform(kNames, columns.begin(), [&](const std::string& name) {
    return std::pair(element.find("min_" + name), element.find("max_" + name));
  });
  if (columns[0].first < 0 || element.has_lists()) refuse_at(element.line, "the splats' chunks have no bounds");
  body.read_rows(element, [&](PlyRow row) {
    // Early files give no bounds for colour, which then runs from 0 to 1.
    Bounds& bounds = chunks_.emplace_back();
    for (size_t i = 0; i < columns.size(); ++i) {
      bounds.least[i] = columns[i].first >= 0 ? row[columns[i].first].values[0] : 0;
      bounds.greatest[i] = columns[i].second >= 0 ? row[columns[i].second].values[0] : 1;
    }
  });
}

Cloud CompressedSplats::read_splats(PlyBody& body, const PlyElement& element) const {
  const int position = element.find("packed_position"), colour = element.find("packed_color");
  const int scale = element.find("packed_scale"), rotation = element.find("packed_rotation");
  if (colour < 0 || element.has_lists() || element.count > kChunkSplats * std::ssize(chunks_)) {
    refuse_at(element.line, "compressed splats need packed_color, and before them a chunk for each 256");
  }
  const bool has_shapes = scale >= 0 && rotation >= 0;
  Cloud cloud{.up = UpAxis::kMinusY};
  body.read_rows(element, [&](PlyRow row) {
    const Bounds& bounds = chunks_[cloud.size() / kChunkSplats];
    const auto within = [&](int quantity, double share) {
      return bounds.least[quantity] + (bounds.greatest[quantity] - bounds.least[quantity]) * share;
    };
    const auto three = [&](int first, uint32_t packed) {
      return std::array{within(first, share_in(packed, 21, 11)), within(first + 1, share_in(packed, 11, 10)),
                        within(first + 2, share_in(packed, 0, 11))};
    };
    const uint32_t rgba = bits_of(row[colour]);
    const auto channel = [&](int index) {
      const float level = float_or_zero(within(3 + index, share_in(rgba, 24 - 8 * index, 8)));
      return has_shapes ? level : std::clamp(level, 0.0F, 1.0F);
    };
    cloud.positions.push_back(three(0, bits_of(row[position])));
    cloud.colours.push_back({channel(0), channel(1), channel(2)});
    if (!has_shapes) return;
    Cloud::Splat splat{.rotation = unpack_rotation(bits_of(row[rotation])),
                       .opacity = static_cast<float>(share_in(rgba, 0, 8))};
    std::ranges::transform(three(6, bits_of(row[scale])), splat.radii.begin(),
                           [](double logarithm) { return float_or_zero(std::exp(logarithm)); });
    cloud.splats.push_back(valid_splat(splat));
  });
  return cloud;
}

// A byte stands for the middle of its step from -4 to 4. They come channel after channel.
void CompressedSplats::read_harmonics(PlyBody& body, const PlyElement& element, Cloud& cloud) {
  if (element.count != cloud.size() || element.has_lists() || !cloud.harmonics.empty()) {
    refuse_at(element.line, "the harmonics need one row of single numbers for each splat before them");
  }
  const int64_t stored = std::ssize(element.properties) / 3;
  cloud.harmonic_degree = cloud.splats.empty() ? 0 : harmonic_degree_of(stored);
  body.read_rows(element, [&](PlyRow row) {
    for (int i = 0; i < 3 * cloud.harmonic_count(); ++i) {
      cloud.harmonics.push_back(float_or_zero((row[i % 3 * stored + i / 3].values[0] + 0.5) / 32 - 4));
    }
  });
}

// A record has three floats each of position and radii, and four bytes each of RGBA and of w, x, y, z about 128.
Cloud read_splat(const SceneFile& file) {
  const int64_t count = std::ssize(file.bytes) / kSplatRecordBytes;
  if (std::ssize(file.bytes) % kSplatRecordBytes != 0) {
    refuse("the file is truncated, or of another kind: its {} bytes are no whole number of splats of {}",
           file.bytes.size(), kSplatRecordBytes);
  }
  check_point_count(count);
  Cloud cloud{.up = UpAxis::kMinusY};
  cloud.positions.resize(count);
  cloud.colours.resize(count);
  cloud.splats.resize(count);
  file.workers.for_each_block(count, [&](int64_t first, int64_t rows) {
    for (int64_t i = first; i < first + rows; ++i) {
      const char* const record = &file.bytes[i * kSplatRecordBytes];
      const auto position = load<std::array<float, 3>>(record), radii = load<std::array<float, 3>>(record + 12);
      if (std::ranges::any_of(radii, [](float radius) { return radius < 0; })) {
        refuse("the splat at byte {} has a negative size, so this is no .splat file", i * kSplatRecordBytes);
      }
      const auto byte = [&](int index) { return static_cast<float>(load<uint8_t>(record + 24 + index)); };
      cloud.positions[i] = {position[0], position[1], position[2]};
      cloud.colours[i] = {byte(0) / 255, byte(1) / 255, byte(2) / 255};
      cloud.splats[i] =
          valid_splat({radii, {byte(4) - 128, byte(5) - 128, byte(6) - 128, byte(7) - 128}, byte(3) / 255});
    }
  });
  return cloud;
}

}  // namespace holosum
