#include "core/export/stored.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/error.hpp"
#include "core/export/sequence.hpp"
#include "core/io/read/arrays.hpp"
#include "core/io/read/level_table.hpp"
#include "core/io/read/parts.hpp"
#include "core/io/read/picture.hpp"
#include "core/io/write/packing.hpp"
#include "core/optics/reconstructor.hpp"

namespace holosum {
namespace {

[[noreturn]] void refuse(const PlannedFile& file, const std::string& cause) {
  throw InputError(fmt::format("{}: {}", file.path.string(), cause));
}

/// level_at(column, row, index) gives the level of the file's channel `index`.
template <class LevelAt>
void fill_channels(Frame& frame, const PlannedFile& file, int64_t width, int64_t height, LevelAt level_at) {
  FrameShape& shape = frame.shape;
  if (frame.bytes.empty()) {
    shape.width = width;
    shape.height = height;
    frame.bytes.resize(shape.bytes());
  }
  if (width != shape.width || height != shape.height) refuse(file, "its size is not that of the other channels");
  for (int index = 0; index < std::ssize(file.channels); ++index) {
    const Levels levels{&frame.bytes[file.channels[index] * shape.channel_bytes()], shape.bits > 8};
    for (int64_t row = 0; row < height; ++row) {
      for (int64_t column = 0; column < width; ++column) {
        const double level = level_at(column, row, index);
        if (level < 0 || level > shape.max_level() || level != static_cast<int>(level)) {
          refuse(file, fmt::format("{} in row {}, column {} is not a level of {} bits; see --bits", level, row + 1,
                                   column + 1, shape.bits));
        }
        levels.set(row * width + column, static_cast<int>(level));
      }
    }
  }
}

void read_channels(Frame& frame, const PlannedFile& file, const Settings& settings) {
  if (file.format == FileFormat::kCsv) {
    const LevelTable table = read_level_table(file.path);
    fill_channels(frame, file, table.columns, table.rows,
                  [&](int64_t column, int64_t row, int) { return table.at(row, column); });
    return;
  }
  const Picture picture = read_picture(file.path);
  if (file.packed > 0) {
    const Frame own = Packing(settings).unpack(picture, file.plane);
    fill_channels(frame, file, own.shape.width, own.shape.height,
                  [&](int64_t column, int64_t row, int) { return own.level(0, column, row); });
    return;
  }
  const int bits = frame.shape.bits;
  if (picture.channels > std::ssize(file.channels)) refuse(file, "it is in colour, and needs three wavelengths");
  if (bits > 1 && picture.bits != stored_bits(frame.shape)) {
    refuse(file, fmt::format("it has {} bits per texel, and the settings say {}; see --bits", picture.bits, bits));
  }
  fill_channels(frame, file, picture.width, picture.height, [&](int64_t column, int64_t row, int index) {
    const int level = picture.at(column, row, index);
    return bits == 1 && level == picture.white() ? 1 : level;
  });
}

/// Writes the samples of one channel of a region, row after row.
using ReadPart = std::function<void(const Region&, int channel, std::span<std::byte>)>;

HologramParts parts_of(const FrameShape& shape, bool is_field, const ReadPart& read) {
  HologramParts parts{shape};
  if (is_field) {
    parts.field = [read](const Region& region, int channel) {
      std::vector<Complex> field(region.width * region.height);
      read(region, channel, std::as_writable_bytes(std::span(field)));
      if (!std::ranges::all_of(field, [](Complex u) { return std::isfinite(u.re) && std::isfinite(u.im); })) {
        throw InputError("the field has a texel that is not finite");
      }
      return field;
    };
  } else {
    parts.levels = [read, bits = shape.bits](const Region& region, int channel) {
      Frame frame{{region.width, region.height, 1, bits}};
      frame.bytes.resize(frame.shape.bytes());
      read(region, channel, std::as_writable_bytes(std::span(frame.bytes)));
      return frame;
    };
  }
  return parts;
}

HologramParts parts_in_memory(StoredHologram hologram) {
  const auto held = std::make_shared<const StoredHologram>(std::move(hologram));
  const auto* const field = std::get_if<ComplexArray>(held.get());
  const auto* const frame = std::get_if<Frame>(held.get());
  const FrameShape shape =
      frame != nullptr ? frame->shape : FrameShape{field->width, field->height, static_cast<int>(field->channels)};
  const auto bytes =
      frame != nullptr ? std::as_bytes(std::span(frame->bytes)) : std::as_bytes(std::span(field->values));
  const size_t size = frame != nullptr ? shape.texel_bytes() : sizeof(Complex);
  return parts_of(shape, field != nullptr,
                  [held, shape, bytes, size](const Region& region, int channel, std::span<std::byte> to) {
                    for (int64_t row = 0; row < region.height; ++row) {
                      const int64_t first = (channel * shape.height + region.row + row) * shape.width + region.column;
                      std::copy_n(&bytes[first * size], region.width * size, &to[row * region.width * size]);
                    }
                  });
}

/// Nothing unless every file can be read in parts, and is just what the settings describe.
std::optional<HologramParts> parts_in_files(const Settings& settings, const StoredFiles& files) {
  FrameShape shape{.channels = static_cast<int>(settings.hologram.wavelengths.size()), .bits = frame_bits(settings)};
  const bool is_field = holds_arrays(files.front().format);
  std::vector<std::pair<std::shared_ptr<FileParts>, int>> channels(shape.channels);
  for (const PlannedFile& file : files) {
    std::optional<FileParts> opened = FileParts::open(file.path);
    if (!opened || file.packed > 0) return std::nullopt;
    const FrameShape own = opened->shape();
    if (&file == &files.front()) shape = {own.width, own.height, shape.channels, shape.bits};
    const int count = is_field ? shape.channels : static_cast<int>(file.channels.size());
    if (own != FrameShape{shape.width, shape.height, count, is_field ? 64 : stored_bits(shape)}) return std::nullopt;
    const auto shared = std::make_shared<FileParts>(std::move(*opened));
    for (int index = 0; index < count; ++index) channels[is_field ? index : file.channels[index]] = {shared, index};
  }
  return parts_of(shape, is_field, [channels](const Region& region, int channel, std::span<std::byte> to) {
    channels[channel].first->read(region, channels[channel].second, to);
  });
}

}  // namespace

HologramParts open_stored(const Settings& settings, const StoredFiles& files) {
  std::optional<HologramParts> in_files = parts_in_files(settings, files);
  return in_files ? std::move(*in_files) : parts_in_memory(read_stored(settings, files));
}

std::vector<StoredFiles> stored_frames(const Settings& settings, const std::filesystem::path& output) {
  std::vector<StoredFiles> frames(settings.hologram.frames);
  for (PlannedFile file : plan_files(settings, Product::kHologram, {output})) {
    const int held = std::max(file.packed, 1);
    for (file.plane = 0; file.plane < held; ++file.plane) frames[file.number + 1 - held + file.plane].push_back(file);
  }
  return frames;
}

std::vector<StoredFiles> frames_around(Settings rendered, const std::filesystem::path& file) {
  std::vector<StoredFiles> frames = stored_frames(rendered, output_behind(rendered, file));
  const auto own = std::ranges::find_if(
      frames, [&](const StoredFiles& files) { return std::ranges::count(files, file, &PlannedFile::path) > 0; });
  if (own != frames.end()) {
    std::rotate(frames.begin(), own, frames.end());
    return frames;
  }
  rendered.hologram.frames = 1;
  return stored_frames(rendered, output_behind(rendered, file));
}

Paths exported_from(const std::filesystem::path& first, const Settings& rendered) {
  const std::string output = output_behind(rendered, first).stem().string();
  const bool is_numbered = output.find('-') != std::string::npos &&
                           output.find_last_not_of("0123456789") == output.rfind('-') && !output.ends_with('-');
  return is_numbered ? numbered_set(first, first.stem().string().size() - output.size()) : Paths{first};
}

Paths paths_of(const std::vector<StoredFiles>& holograms) {
  Paths paths;
  for (const StoredFiles& files : holograms) {
    for (const PlannedFile& file : files) paths.push_back(file.path);
  }
  return paths;
}

StoredHologram read_stored(const Settings& settings, const StoredFiles& files) {
  if (holds_arrays(files.front().format)) {
    const std::optional<Encoding> encoding = settings.encoding.encoding;
    const RealField real = !encoding                    ? RealField::kUnknown
                           : modulates_phase(*encoding) ? RealField::kPhase
                                                        : RealField::kAmplitude;
    return read_field(files.front().path, settings.file.variable, real);
  }
  Frame frame{{.channels = static_cast<int>(settings.hologram.wavelengths.size()), .bits = frame_bits(settings)}};
  for (const PlannedFile& file : files) read_channels(frame, file, settings);
  return frame;
}

}  // namespace holosum
