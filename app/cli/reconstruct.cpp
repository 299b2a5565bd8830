#include <fmt/format.h>

#include <algorithm>

#include "app/cli/batch.hpp"
#include "app/cli/commands.hpp"
#include "core/base/error.hpp"
#include "core/export/sidecar.hpp"
#include "core/export/video.hpp"
#include "core/io/settings/settings_file.hpp"

namespace holosum::cli {
namespace {

namespace fs = std::filesystem;

bool is_there(const fs::path& file) {
  std::error_code unreadable;
  return fs::exists(file, unreadable);
}

/// Files whose names make them parts of one output must have been rendered together.
void require_one_render(const Paths& files) {
  std::vector<std::pair<fs::path, Settings>> renders;  // A file of each.
  for (const fs::path& file : files) {
    std::optional<Settings> own = read_sidecar(file);
    if (!own) continue;
    own->recorded = {};
    if (std::ranges::any_of(renders, [&](const auto& render) { return render.second == *own; })) continue;
    for (const auto& [other, settings] : renders) {
      const auto is_part = [&](const Settings& of) { return output_behind(of, file) == output_behind(of, other); };
      if (!is_part(settings) && !is_part(*own)) continue;
      throw InputError(
          fmt::format("{} and {} are from different renders, of which one is left over; --frames 1 takes "
                      "one frame alone",
                      other.string(), file.string()));
    }
    renders.emplace_back(file, *own);
  }
}

/// Its settings file may have been edited since, so that tells only of a file that is missing.
fs::file_time_type written_at(const fs::path& file) {
  std::error_code absent;
  const fs::file_time_type time = fs::last_write_time(file, absent);
  return absent ? fs::last_write_time(settings_file_beside(file), absent) : time;
}

/// The file that a settings file lies beside. For any other name, the first file of the latest render to `-o name`,
/// which may have left the files of earlier ones in place.
fs::path find_hologram(fs::path name, Console& console) {
  const bool by_settings = is_settings_file(name);
  if (by_settings) name.replace_extension();
  format_of(name);
  if (by_settings && is_there(name)) return name;
  std::optional<fs::path> latest = is_there(name) ? std::optional(name) : std::nullopt;
  std::optional<Settings> rendered;
  std::error_code no_folder;
  for (const fs::directory_entry& entry : fs::directory_iterator(fs::absolute(name).parent_path(), no_folder)) {
    const fs::path file = name.parent_path() / entry.path().stem();
    if (!is_settings_file(entry.path()) || file.extension() != name.extension() ||
        !file.filename().string().starts_with(name.stem().string() + "-") ||
        (latest && written_at(file) <= written_at(*latest))) {
      continue;
    }
    if (std::optional<Settings> own = read_sidecar(file); own && output_behind(*own, file) == name) {
      latest = file;
      rendered = std::move(own);
    }
  }
  if (!latest) throw InputError(name.string() + ": no such file");
  if (!rendered) return name;
  fs::path first = stored_frames(*rendered, name).front().front().path;
  if (is_there(name)) {
    console.say(fmt::format("Taking {} and the rest of its render, which is later than {}. {} names that one.",
                            first.string(), name.string(), settings_file_beside(name).string()));
  }
  if (!is_there(first))
    throw InputError(fmt::format("{} is missing, and belongs with {}", first.string(), latest->string()));
  require_one_render({first, *latest});
  return first;
}

std::vector<StoredFiles> frames_to_average(const Paths& named, const Settings& rendered, int64_t most) {
  std::vector<StoredFiles> frames;
  if (named.size() == 1) {
    frames = frames_around(rendered, named.front());
    frames.resize(std::min(most, std::ssize(frames)));
  } else {
    for (const fs::path& file : named) {
      if (std::ranges::count(paths_of(frames), file) == 0) frames.push_back(frames_around(rendered, file).front());
    }
  }
  for (const fs::path& file : paths_of(frames)) {
    if (is_there(file)) continue;
    throw InputError(fmt::format("{} is missing, and belongs with {}{}", file.string(), named.front().string(),
                                 frames.size() > 1 ? "; --frames 1 takes one frame alone" : ""));
  }
  require_one_render(paths_of(frames));
  return frames;
}

/// An eye looks at a print a glimpse at a time, which a field of view asks for.
void frame_large_view(Settings& settings) {
  constexpr int64_t kMostTexelsAtOnce = int64_t{1} << 26;
  const auto [width, height] = settings.hologram.size;
  ReconstructionSettings& view = settings.reconstruction;
  if (width * height <= kMostTexelsAtOnce || geometry_of(settings.hologram).traits().is_far_field ||
      settings.hologram.plane.corners)
    return;
  if (view.has_eye() && !view.eyepiece) {
    const Pair& pitch = settings.hologram.pitch;
    if (!view.field_of_view) view.field_of_view = {width * pitch[0], height * pitch[1]};
  } else if (width * height > kMostPixels) {
    throw InputError(fmt::format(
        "{}x{} texels are too many to reconstruct whole. Look at them with an eye, such as --pupil 3mm --eye "
        "0mm,0mm,100mm, and no --eyepiece",
        width, height));
  }
}

}  // namespace

void run_reconstruct(const Arguments& given) {
  if (const auto video = video_among(given.outputs, Product::kReconstruction)) return run_playback(given, *video);
  if (given.fps > 0) throw InputError("--fps is for a video, such as -o seen.mp4");
  if (is_film(given.holograms.front()))
    throw InputError("a video of holograms is reconstructed as a video, such as -o seen.mp4");
  Arguments arguments = given;
  Console console(arguments.quiet);
  for (fs::path& hologram : arguments.holograms) {
    // Files that are named together, or described by hand, are meant as they are named.
    const bool literal = (arguments.holograms.size() > 1 || !arguments.file.empty()) && !is_settings_file(hologram);
    if (!literal || !is_there(hologram)) hologram = find_hologram(hologram, console);
  }
  const fs::path beside = settings_file_beside(arguments.holograms.front());
  if (arguments.file.empty() && is_there(beside)) arguments.file = beside;
  const bool described = !arguments.file.empty();
  if (described && !is_settings_file(arguments.file)) throw InputError("--settings: the name must end in .toml");

  Settings settings = resolve_settings(arguments).settings;
  if (!described && arguments.options.empty() && settings == Settings{}) {
    throw InputError(beside.string() +
                     " is missing; give --settings, or --pitch, --wavelength, --encoding and --focus");
  }
  // Options change how the hologram is lit, not what its files are called.
  const Settings rendered = described ? read_settings_file(arguments.file) : settings;
  if (settings.hologram.wavelengths.size() != rendered.hologram.wavelengths.size()) {
    throw InputError(fmt::format("--wavelength: the hologram has {}", rendered.hologram.wavelengths.size()));
  }
  const std::vector<StoredFiles> frames = frames_to_average(arguments.holograms, rendered, settings.hologram.frames);
  if (!described) {
    const FrameShape shape = open_stored(settings, frames.front()).shape;
    settings.hologram.size = {shape.width, shape.height};
  }
  frame_large_view(settings);

  Batch batch(arguments, settings,
              {.product = Product::kReconstruction, .outputs = arguments.outputs, .stored = frames});
  if (!described) {
    batch.console().say(fmt::format("There is no {}. Taking a pitch of {} and light of {}.", beside.string(),
                                    find_setting("pitch").format(settings),
                                    find_setting("wavelength").format(settings)));
  }
  if (frames.size() > 1) batch.console().say(fmt::format("Averaging {} frames.", frames.size()));
  batch.report().recipe = settings.recorded.recipe;
  batch.open_pipeline(settings);
  batch.write();
}

}  // namespace holosum::cli
