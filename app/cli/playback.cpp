// `reconstruct` for a whole sequence, as a video to watch.
#include <fmt/format.h>

#include <algorithm>

#include "app/cli/batch.hpp"
#include "app/cli/commands.hpp"
#include "core/base/error.hpp"
#include "core/export/sidecar.hpp"
#include "core/export/video.hpp"

namespace holosum::cli {
namespace {

namespace fs = std::filesystem;

/// The file itself, or the first that a render to `-o name` wrote.
fs::path first_file(fs::path name) {
  if (is_settings_file(name)) name.replace_extension();
  std::error_code absent;
  if (fs::exists(name, absent)) return name;
  Paths found;
  for (const fs::directory_entry& entry : fs::directory_iterator(fs::absolute(name).parent_path(), absent)) {
    const std::string own = entry.path().filename().string(), start = name.stem().string() + "-";
    if (entry.path().extension() == name.extension() && own.starts_with(start) &&
        own.find_first_of("0123456789", start.size()) == start.size())
      found.push_back(name.parent_path() / own);
  }
  if (found.empty()) throw InputError(name.string() + ": no such file");
  return std::ranges::min(found, {}, [](const fs::path& file) { return std::pair(file.native().size(), file); });
}

Settings settings_of(const fs::path& hologram) {
  if (std::error_code absent; !fs::exists(settings_file_beside(hologram), absent)) {
    throw InputError(settings_file_beside(hologram).string() + " is missing, and a video needs each frame's settings");
  }
  return read_settings_file(settings_file_beside(hologram));
}

/// With the user's options on top.
Settings viewed(Arguments arguments, const fs::path& hologram) {
  if (arguments.file.empty()) arguments.file = settings_file_beside(hologram);
  return resolve_settings(arguments).settings;
}

}  // namespace

void run_playback(const Arguments& arguments, const fs::path& video) {
  const fs::path first = first_file(arguments.holograms.front()), frames = VideoDraft::frames_of(video);
  const Settings rendered = settings_of(first), opening = viewed(arguments, first);
  const Paths files = arguments.holograms.size() > 1 ? arguments.holograms
                      : is_film(first)               ? Paths{first}
                                                     : exported_from(first, rendered);
  Paths inputs = files_read(opening);
  for (const fs::path& file : files) inputs.insert(inputs.end(), {file, settings_file_beside(file)});

  Batch batch(arguments, opening, {.product = Product::kReconstruction});
  batch.check_report({video, settings_file_beside(video)}, inputs);
  VideoDraft draft(video, Product::kReconstruction, inputs);
  std::optional<StoredVideo> stored;
  if (is_film(first)) stored.emplace(first, rendered, batch.stop());
  const int64_t count = stored ? stored->shots() : std::ssize(files);
  batch.report().recipe = opening.recorded.recipe;
  batch.open_pipeline(as_rendered(opening));
  batch.write([&](Stages& stages, ExportJob job) {
    double white = 0;
    job.white = &white;
    const auto show = job.on_progress;
    for (int64_t number = 0; number < count; ++number) {
      Shot shot{stored ? opening : viewed(arguments, files[number]), {with_suffix(frames, fmt::format("-{}", number))}};
      if (shot.settings.hologram.size != opening.hologram.size)
        throw InputError(fmt::format("{} is not of the size of {}", files[number].string(), first.string()));
      // The focus stays where it starts.
      shot.settings.recorded.scene_centre = opening.recorded.scene_centre;
      const fs::path unpacked = frames.parent_path() / "hologram.png";
      if (stored) shot.settings.recorded.laser_weights = stored->unpack(number, unpacked, job.stop);
      job.stored =
          stored ? stored_frames(rendered, unpacked) : frames_around(settings_of(files[number]), files[number]);
      job.stored.resize(std::min<size_t>(job.stored.size(), shot.settings.hologram.frames));
      job.outputs = shot.outputs;
      job.on_progress = [&](double done) { show((number + done) / count); };
      stages.pipeline.set_settings(shot.settings);
      export_files(stages, job);
      draft.add(shot);
    }
    const double own = stored ? stored->rate() : 0;
    draft.finish(arguments.fps > 0 ? arguments.fps : own > 0 ? own : kUsualVideoRate, job);
    return Paths{video};
  });
  if (stored && !stored->damage().empty()) throw InputError(stored->damage());
}

}  // namespace holosum::cli
