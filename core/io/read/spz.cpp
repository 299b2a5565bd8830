// Niantic's SPZ. Versions 1 to 3 are one gzip stream, and version 4 has a Zstandard stream for each attribute.
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <cmath>

#include "core/io/read/splats.hpp"

namespace holosum {
namespace {

constexpr std::string_view kMagic = "NGSP";

enum Attribute { kPositions, kOpacities, kColours, kRadii, kRotations, kHarmonics, kAttributeCount };

struct Packed {
  uint32_t version = 0;
  int64_t count = 0;
  int degree = 0, fraction_bits = 0;
  bool has_extensions = false;
  std::array<Bulk<char>, kAttributeCount> attributes;
  std::string extensions;

  Packed(std::string_view header, int64_t file_bytes) {
    if (header.size() < 16 || !header.starts_with(kMagic)) refuse("this is not an SPZ file");
    version = load<uint32_t>(&header[4]);
    count = load<uint32_t>(&header[8]);
    degree = load<uint8_t>(&header[12]);
    fraction_bits = load<uint8_t>(&header[13]);
    has_extensions = (header[14] & 2) != 0;
    if (version < 1 || version > 4) refuse("this is SPZ version {}, and holosum reads versions 1 to 4", version);
    if (degree > 4) refuse("the header gives harmonics of degree {}, and SPZ has at most 4", degree);
    if (count == 0) refuse("the file holds no points");
    check_point_count(count);
    // No scene's positions pack better in Zstandard either.
    if (count * bytes_each(kPositions) > kBestDeflateRatio * file_bytes) {
      refuse("the file is truncated: {} bytes cannot hold {} splats", file_bytes, count);
    }
  }

  [[nodiscard]] int64_t bytes_each(int attribute) const {
    return std::array{version == 1 ? 6 : 9, 1, 3, 3, version < 3 ? 3 : 4, 3 * degree * (degree + 2)}[attribute];
  }
  [[nodiscard]] const char* at(Attribute attribute, int64_t splat) const {
    return attributes[attribute].data() + splat * bytes_each(attribute);
  }
  [[nodiscard]] float byte(Attribute attribute, int64_t splat, int index) const {
    return load<uint8_t>(at(attribute, splat) + index);
  }
};

class Gunzip {
 public:
  explicit Gunzip(std::string_view bytes) : rest_(bytes) {
    constexpr int kGzipWrapper = 16;
    if (inflateInit2(&stream_, kGzipWrapper + MAX_WBITS) != Z_OK) throw std::bad_alloc();
  }
  Gunzip(const Gunzip&) = delete;
  Gunzip& operator=(const Gunzip&) = delete;
  ~Gunzip() { inflateEnd(&stream_); }

  /// How many bytes it filled, which is all of them unless the stream has ended and passed its check.
  size_t read(std::span<char> to) {
    constexpr size_t kStep = size_t{1} << 30;
    size_t filled = 0;
    while (filled < to.size() && !ended_) {
      const size_t offered = stream_.avail_in = std::min(rest_.size(), kStep);
      const size_t room = stream_.avail_out = std::min(to.size() - filled, kStep);
      stream_.next_in = reinterpret_cast<const Bytef*>(rest_.data());
      stream_.next_out = reinterpret_cast<Bytef*>(&to[filled]);
      const int status = inflate(&stream_, Z_NO_FLUSH);
      ended_ = status == Z_STREAM_END;
      if (status != Z_OK && !ended_) {
        refuse("the gzip stream is truncated or damaged at byte {}", stream_.total_in);
      }
      rest_.remove_prefix(offered - stream_.avail_in);
      filled += room - stream_.avail_out;
    }
    return filled;
  }

 private:
  z_stream stream_{};
  std::string_view rest_;
  bool ended_ = false;
};

Packed unpack_gzip(const SceneFile& file) {
  Gunzip stream(file.bytes);
  std::string header(16, '\0');
  header.resize(stream.read(header));
  Packed packed(header, std::ssize(file.bytes));
  for (int attribute = 0; attribute < kAttributeCount; ++attribute) {
    file.workers.throw_if_stopped();
    Bulk<char>& bytes = packed.attributes[attribute];
    bytes.resize(packed.count * packed.bytes_each(attribute));
    if (stream.read(bytes) < bytes.size()) refuse("the file is truncated: its header counts {} splats", packed.count);
  }
  packed.extensions.resize(kMostHeaderBytes);
  packed.extensions.resize(stream.read(packed.extensions));
  if (!packed.has_extensions && std::ssize(packed.extensions) >= packed.bytes_each(kPositions)) {
    refuse("the header counts {} splats, but more data follows them", packed.count);
  }
  return packed;
}

// A header of 32 bytes, the extensions, each stream's packed and unpacked size, and the streams.
Packed unpack_streams(const SceneFile& file) {
  constexpr size_t kHeaderBytes = 32, kEntryBytes = 16;
  const std::string_view bytes = file.bytes;
  Packed packed(bytes, std::ssize(bytes));
  if (bytes.size() < kHeaderBytes) refuse("the file is truncated at byte {}, in its header", bytes.size());
  const size_t streams = load<uint8_t>(&bytes[15]), table = load<uint32_t>(&bytes[16]);
  const size_t needed = packed.degree > 0 ? kAttributeCount : kHarmonics;
  if (streams < needed || table < kHeaderBytes || table + streams * kEntryBytes > bytes.size()) {
    refuse("the table of {} streams at byte {} is truncated or damaged", streams, table);
  }
  packed.extensions = bytes.substr(kHeaderBytes, table - kHeaderBytes);

  std::string_view rest = bytes.substr(table + streams * kEntryBytes);
  std::array<std::string_view, kAttributeCount> sources;
  for (size_t stream = 0; stream < needed; ++stream) {
    const auto size = load<uint64_t>(&bytes[table + stream * kEntryBytes]);
    if (size > rest.size()) refuse("the file is truncated: it ends at byte {}, in stream {}", bytes.size(), stream + 1);
    sources[stream] = rest.substr(0, size);
    rest.remove_prefix(size);
  }
  file.workers.run(static_cast<int64_t>(needed), [&](int64_t stream) {
    Bulk<char>& to = packed.attributes[stream];
    to.resize(packed.count * packed.bytes_each(static_cast<int>(stream)));
    if (ZSTD_decompress(to.data(), to.size(), sources[stream].data(), sources[stream].size()) != to.size()) {
      refuse("stream {} is damaged, or does not hold the {} splats that the header counts", stream + 1, packed.count);
    }
  });
  return packed;
}

/// The signs that make the file's axes point right, up and back; or right, forward and up.
struct Axes {
  std::array<float, 3> signs{1, 1, 1};
  UpAxis up = UpAxis::kY;

  /// Of a harmonic: those of the axes in which it is odd.
  [[nodiscard]] float sign_of(int coefficient) const {
    const auto [x, y, z] = signs;
    return std::array{y, z, x, x * y, y * z, 1.0F, x * z, 1.0F, y, x * y * z, y, z, x, z, x}[coefficient];
  }
};

/// One less than a system's number has a bit each for the signs of x, y and z, and one for a quarter turn about x. That
/// is how Niantic's library writes them, though by its names for the turned systems y and z would change signs.
std::optional<Axes> axes_of(const Packed& packed) {
  constexpr uint32_t kCoordinateSystem = 0xADBE0003;
  for (std::string_view rest = packed.extensions; packed.has_extensions && rest.size() >= 12;) {
    const uint32_t bits = load<uint32_t>(&rest[8]) - 1;
    if (load<uint32_t>(&rest.front()) == kCoordinateSystem && bits < 16) {
      const auto sign = [](bool kept) { return kept ? 1.0F : -1.0F; };
      return Axes{{sign((bits & 1) != 0), sign((bits & 2) != 0), sign((bits & 4) == 0)},
                  bits < 8 ? UpAxis::kY : UpAxis::kZ};
    }
    rest.remove_prefix(std::min(rest.size(), size_t{8} + load<uint32_t>(&rest[4])));
  }
  return std::nullopt;
}

double coordinate(const Packed& packed, int64_t splat, int64_t axis) {
  if (packed.version == 1) return Strided{packed.at(kPositions, splat), 2, Scalar::kHalf}[axis];
  const auto bytes = load<std::array<uint8_t, 3>>(packed.at(kPositions, splat) + 3 * axis);
  return std::ldexp(bytes[0] + 256 * bytes[1] + 65536 * static_cast<int8_t>(bytes[2]), -packed.fraction_bits);
}

/// As x, y, z, w.
std::array<float, 4> rotation(const Packed& packed, int64_t splat) {
  if (packed.version < 3) {
    const auto part = [&](int index) { return packed.byte(kRotations, splat, index) / 127.5F - 1; };
    return from_smallest_three({part(0), part(1), part(2)}, 3);
  }
  const auto bits = load<uint32_t>(packed.at(kRotations, splat));
  const auto part = [&](int shift) {
    const float size = static_cast<float>((bits >> shift) & 511) / (511 * std::numbers::sqrt2_v<float>);
    return ((bits >> shift) & 512) != 0 ? -size : size;
  };
  return from_smallest_three({part(20), part(10), part(0)}, bits >> 30);
}

void put_splat(const Packed& packed, const Axes& axes, int64_t i, Cloud& cloud) {
  constexpr float kColourPerByte = kConstantHarmonic / 0.15;
  const auto [x, y, z, w] = rotation(packed, i);
  const auto [sign_x, sign_y, sign_z] = axes.signs;
  Cloud::Splat splat{.rotation = {w, x * sign_y * sign_z, y * sign_x * sign_z, z * sign_x * sign_y},
                     .opacity = packed.byte(kOpacities, i, 0) / 255};
  for (int axis = 0; axis < 3; ++axis) {
    cloud.positions[i][axis] = axes.signs[axis] * coordinate(packed, i, axis);
    cloud.colours[i][axis] = 0.5F + kColourPerByte * (packed.byte(kColours, i, axis) / 255 - 0.5F);
    splat.radii[axis] = std::exp(packed.byte(kRadii, i, axis) / 16 - 10);
  }
  cloud.splats[i] = valid_splat(splat);
  const int values = 3 * cloud.harmonic_count();
  for (int k = 0; k < values; ++k) {
    cloud.harmonics[i * values + k] = axes.sign_of(k / 3) * (packed.byte(kHarmonics, i, k) / 128 - 1);
  }
}

}  // namespace

Cloud read_spz(const SceneFile& file) {
  const bool plain_header = file.bytes.starts_with(kMagic);
  if (!plain_header && !file.bytes.starts_with("\x1F\x8B")) refuse("this is not an SPZ file");
  const Packed packed = plain_header ? unpack_streams(file) : unpack_gzip(file);
  const std::optional<Axes> named = axes_of(packed);
  const Axes axes = named.value_or(Axes());
  Cloud cloud{.up = axes.up, .harmonic_degree = std::min(packed.degree, 3)};
  cloud.positions.resize(packed.count);
  cloud.colours.resize(packed.count);
  cloud.splats.resize(packed.count);
  cloud.harmonics.resize(packed.count * 3 * cloud.harmonic_count());
  file.workers.for_each_block(packed.count, [&](int64_t first, int64_t count) {
    for (int64_t i = first; i < first + count; ++i) put_splat(packed, axes, i, cloud);
  });
  if (axes.signs != Axes().signs)
    cloud.notes.emplace_back("The file names its axes, and some were reversed to stand it upright.");
  if (!named) {
    cloud.notes.emplace_back(
        "The file names no axes, so its y is taken to point up, as SPZ defines. Converters from PLY often leave y "
        "pointing down: if the scene is upside down, give --up -y.");
  }
  return cloud;
}

}  // namespace holosum
