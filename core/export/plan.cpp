#include "core/export/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "core/base/error.hpp"
#include "core/export/sidecar.hpp"
#include "core/io/settings/settings_file.hpp"
#include "core/io/write/packing.hpp"
#include "core/optics/reconstructor.hpp"
#include "core/pipeline/bands.hpp"
#include "core/pipeline/recipe.hpp"
#include "core/settings/quantity.hpp"
#include "core/settings/validate.hpp"

namespace holosum {
namespace {

namespace fs = std::filesystem;

/// What tells the files of one output apart, and which channels each holds.
struct Part {
  std::string suffix;
  std::vector<int> channels;
};

std::vector<Part> frame_parts(const Settings& settings, FileFormat format) {
  const std::vector<double>& wavelengths = settings.hologram.wavelengths;
  std::vector<int> channels(wavelengths.size());
  std::iota(channels.begin(), channels.end(), 0);
  if (channels.size() == 1 || (channels.size() == 3 && !settings.split_channels && format != FileFormat::kCsv &&
                               !packs_frames(settings.controller))) {
    std::ranges::sort(channels, std::greater(), [&](int channel) { return wavelengths[channel]; });
    return {{"", channels}};
  }
  std::vector<Part> parts;
  parts.reserve(channels.size());
  for (const int channel : channels) parts.push_back({"-" + format_quantity(wavelengths[channel], "nm"), {channel}});
  return parts;
}

/// The image in a file. For an array, `bits` are those of a value.
FrameShape shape_in(const PlannedFile& file, const Settings& settings, Product product) {
  const auto [width, height] = settings.hologram.size;
  const int colours = static_cast<int>(settings.hologram.wavelengths.size());
  const bool is_array = holds_arrays(file.format);
  if (product == Product::kReconstruction) {
    const Views views = plan_views(settings, std::nullopt);
    const Grid window = views.window({width, height});
    return {window.width * views.oversample, window.height * views.oversample, is_array ? colours : 3,
            is_array ? 32 : 8};
  }
  if (is_array) return {width, height, colours, 64};
  if (file.packed > 0) return Packing(settings).video_shape(width, height);
  return {width, height, static_cast<int>(file.channels.size()), frame_bits(settings)};
}

/// PNG may compress to next to nothing.
double fewest_bytes(FileFormat format, const FrameShape& shape) {
  const int bits = format == FileFormat::kPng   ? 0
                   : format == FileFormat::kCsv ? 16
                   : shape.bits > 16            ? shape.bits
                                                : stored_bits(shape);
  return static_cast<double>(shape.width * shape.height) * shape.channels * bits / 8;
}

/// Of a hologram in bands: what its draft needs beyond the file itself, less what an earlier draft already takes.
double draft_bytes(const PlannedFile& file, const FrameShape& shape) {
  std::error_code absent;
  const auto there = static_cast<double>(fs::file_size(draft_of(file.path), absent));
  const bool in_place = file.format == FileFormat::kTiff || file.format == FileFormat::kNpy;
  const double draft =
      file.format == FileFormat::kMat ? fewest_bytes(file.format, shape) : static_cast<double>(shape.bytes());
  return (in_place ? 0 : draft) - (absent ? 0 : there);
}

void check_room(const fs::path& folder, double bytes) {
  std::error_code unknown;
  const fs::space_info space = fs::space(folder, unknown);
  // Some network and virtual file systems report no size at all.
  if (unknown || space.capacity == 0 || bytes <= static_cast<double>(space.available)) return;
  const std::string problem =
      fmt::format("the output needs {}, and {} has {} free", describe_quantity(bytes, Quantity::kBytes),
                  folder.string(), describe_quantity(static_cast<double>(space.available), Quantity::kBytes));
  if (bytes > static_cast<double>(space.capacity)) throw InputError(problem);
  throw std::system_error(std::make_error_code(std::errc::no_space_on_device), problem);
}

Paths with_sidecars(std::span<const PlannedFile> files) {
  Paths paths;
  for (const PlannedFile& file : files) {
    paths.push_back(file.path);
    paths.push_back(settings_file_beside(file.path));
  }
  return paths;
}

}  // namespace

fs::path with_suffix(const fs::path& file, const std::string& suffix) {
  return fs::path(file).replace_filename(file.stem().string() + suffix + file.extension().string());
}

std::vector<PlannedFile> plan_files(const Settings& settings, Product product, const Paths& outputs) {
  const bool hologram = product == Product::kHologram;
  const int64_t count = hologram ? settings.hologram.frames : settings.reconstruction.images();
  std::vector<PlannedFile> files;
  for (int64_t number = 0; number < count; ++number) {
    for (const fs::path& output : outputs) {
      const FileFormat format = format_of(output);
      const bool is_frame = hologram && !holds_arrays(format);
      const bool packs = is_frame && format != FileFormat::kCsv && packs_frames(settings.controller);
      const int each = packs ? kHologramsInVideoFrame : 1, held = static_cast<int>(number % each) + 1;
      if (held < each && number + 1 < count) continue;
      const std::string numbered = count > each ? fmt::format("-{:03}", number / each) : "";
      for (const Part& part : is_frame ? frame_parts(settings, format) : std::vector<Part>(1)) {
        files.push_back({with_suffix(output, numbered + part.suffix), format, number, part.channels, packs ? held : 0});
      }
    }
  }
  return files;
}

fs::path output_behind(const Settings& settings, const fs::path& file) {
  const std::string stem = file.stem().string(), extension = file.extension().string();
  for (const PlannedFile& planned : plan_files(settings, Product::kHologram, {"x" + extension})) {
    const std::string suffix = planned.path.stem().string().substr(1);
    if (stem.ends_with(suffix)) {
      return fs::path(file).replace_filename(stem.substr(0, stem.size() - suffix.size()) + extension);
    }
  }
  return file;
}

Paths files_written(const Settings& settings, Product product, const Paths& outputs) {
  return with_sidecars(plan_files(settings, product, outputs));
}

void check_outputs(std::span<const PlannedFile> files, const Paths& inputs) {
  check_targets(with_sidecars(files), inputs);
  for (const PlannedFile& file : files) {
    const fs::path beside = settings_file_beside(file.path);
    std::error_code absent;
    if (fs::file_size(beside, absent) == 0 || absent || is_sidecar(beside)) continue;
    throw InputError(
        fmt::format("cannot write {}: its settings would replace {}, which no export wrote; choose "
                    "another name, or move that file",
                    file.path.string(), beside.string()));
  }
}

void check_export(const Settings& settings, Product product, const Paths& outputs, Paths inputs) {
  validate(settings);
  std::map<fs::path, double> bytes_by_folder;
  for (const PlannedFile& file : plan_files(settings, product, outputs)) {
    const std::string name = file.path.string();
    if (product == Product::kReconstruction && file.format == FileFormat::kCsv) {
      throw InputError(name + ": a reconstruction goes to .npy or .mat, or as a picture to .png, .bmp or .tif");
    }
    if (product == Product::kHologram && holds_arrays(file.format) && is_pattern(settings)) {
      throw InputError(name + ": a test pattern has no field; write it to .png, .bmp, .tif or .csv");
    }
    if (file.packed > 0 && is_banded(settings)) {
      throw InputError(name + ": this --controller's video frames are packed whole, and not in bands");
    }
    const FrameShape shape = shape_in(file, settings, product);
    check_format_holds(file.path, shape);
    double& bytes = bytes_by_folder[fs::absolute(file.path).parent_path()];
    bytes += fewest_bytes(file.format, shape);
    if (product == Product::kHologram && is_banded(settings)) bytes += draft_bytes(file, shape);
  }
  std::ranges::copy(files_read(settings), std::back_inserter(inputs));
  check_outputs(plan_files(settings, product, outputs), inputs);
  for (const auto& [folder, bytes] : bytes_by_folder) check_room(folder, bytes);
  // A path that TOML cannot hold shows itself here.
  for (const fs::path& output : outputs) format_settings(settings, output);
}

}  // namespace holosum
