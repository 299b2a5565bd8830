#include "core/export/stored.hpp"

#include <fmt/format.h>

#include "core/base/error.hpp"
#include "core/io/read/arrays.hpp"
#include "core/io/read/level_table.hpp"
#include "core/io/read/picture.hpp"
#include "core/pipeline/pipeline.hpp"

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

void read_channels(Frame& frame, const PlannedFile& file) {
  if (file.format == FileFormat::kCsv) {
    const LevelTable table = read_level_table(file.path);
    fill_channels(frame, file, table.columns, table.rows,
                  [&](int64_t column, int64_t row, int) { return table.at(row, column); });
    return;
  }
  const Picture picture = read_picture(file.path);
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

}  // namespace

std::vector<StoredFiles> stored_frames(const Settings& settings, const std::filesystem::path& output) {
  std::vector<StoredFiles> frames(settings.hologram.frames);
  for (const PlannedFile& file : plan_files(settings, Product::kHologram, {output}))
    frames[file.number].push_back(file);
  return frames;
}

Paths paths_of(const std::vector<StoredFiles>& holograms) {
  Paths paths;
  for (const StoredFiles& files : holograms) {
    for (const PlannedFile& file : files) paths.push_back(file.path);
  }
  return paths;
}

StoredHologram read_stored(const Settings& settings, const StoredFiles& files) {
  if (holds_arrays(files.front().format)) return read_field(files.front().path, settings.file.variable);
  Frame frame{{.channels = static_cast<int>(settings.hologram.wavelengths.size()), .bits = frame_bits(settings)}};
  for (const PlannedFile& file : files) read_channels(frame, file);
  return frame;
}

Reconstructor& add_stored(Pipeline& pipeline, const StoredFiles& files) {
  const auto add = [&](const auto& hologram) -> Reconstructor& { return pipeline.reconstruct_stored(hologram); };
  return std::visit(add, read_stored(pipeline.settings(), files));
}

}  // namespace holosum
