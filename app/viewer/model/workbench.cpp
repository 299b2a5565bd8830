#include "app/viewer/model/workbench.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "app/viewer/model/folder.hpp"
#include "app/viewer/viewer.hpp"
#include "core/base/error.hpp"
#include "core/io/read/openholo.hpp"
#include "core/io/read/samples.hpp"
#include "core/io/settings/settings_file.hpp"
#include "core/settings/wavelengths.hpp"

namespace holosum::viewer {
namespace {

namespace fs = std::filesystem;

bool has_chosen_wavelengths(const Startup& startup) {
  return startup.wavelengths_given || startup.settings.hologram.wavelengths != HologramSettings{}.wavelengths;
}

/// With nothing to open, the sample; and in colour, unless a wavelength was asked for.
Settings first_settings(const Startup& startup) {
  Settings settings = startup.settings;
  if (!settings.file.scene.empty() || is_pattern(settings)) return settings;
  settings.file.scene = kSampleScene;
  if (!has_chosen_wavelengths(startup)) settings.hologram.wavelengths = {638e-9, 520e-9, 450e-9};
  return settings;
}

/// An eye cannot look behind a Fourier lens, and only the planes there have a field of view.
void drop_other_geometry(const Settings& before, Settings& after) {
  if (&geometry_of(before.hologram) == &geometry_of(after.hologram) || before.reconstruction != after.reconstruction) {
    return;
  }
  after.reconstruction = {.oversample = before.reconstruction.oversample, .aperture = before.reconstruction.aperture};
}

/// But for where they look from and at what.
bool make_the_same_frames(Settings one, const Settings& other) {
  const BandLimitSetting aperture = one.reconstruction.aperture;
  one.reconstruction = other.reconstruction;
  one.reconstruction.aperture = aperture;
  return one == other;
}

std::string name_files(const Paths& files) {
  std::string first = files.front().string();
  if (files.size() == 1) return first;
  return fmt::format("{} and {} more {}", first, files.size() - 1, files.size() == 2 ? "file" : "files");
}

}  // namespace

Workbench::Workbench(Startup startup, std::function<void()> wake)
    : history(first_settings(startup)),
      preferences(read_preferences(startup.preferences)),
      startup_(std::move(startup)),
      wake_(std::move(wake)),
      settings_file_(startup_.settings_file),
      remembered_(preferences),
      board_(wake_),
      worker_(board_, startup_.open_device) {
  if (!has_chosen_wavelengths(startup_)) unchosen_wavelengths_ = settings().hologram.wavelengths;
  if (settings().file.scene != startup_.settings.file.scene) example_ = settings();
  attempt([&] {
    std::optional<Exported> exported = find_exported(settings().file.scene);
    if (!exported) return;
    Settings opened = settings();
    open_exported(std::move(*exported), opened);
    if (settings().reconstruction != ReconstructionSettings{}) opened.reconstruction = settings().reconstruction;
    history = History(opened);
  });
  kept_ = settings();
  if (!settings_file_.empty()) preferences.add_recent(fs::absolute(settings_file_));
}

bool Workbench::advance() {
  bool changed = watch_files();
  changed = collect_results() || changed;
  changed = collect_export() || changed;
  changed = follow_timeline() || changed;
  submit();
  remember();
  return changed;
}

bool Workbench::is_idle() const {
  return is_answered() && !timeline_.is_playing() && !timeline_.is_reading() && !export_ &&
         (results_.activity == Activity::kIdle || results_.activity == Activity::kStopped);
}

void Workbench::attempt(const std::function<void()>& action) {
  error.clear();
  try {
    action();
  } catch (const std::exception& failure) {
    error = failure.what();
  }
}

void Workbench::edit(const std::function<void(Settings&)>& change) {
  attempt([&] {
    notice.clear();
    Settings changed = settings();
    change(changed);
    // A bench that is chosen by itself brings its modulator with it.
    if (Settings chosen = settings(); !changed.bench.file.empty() && changed.bench.file != chosen.bench.file) {
      chosen.bench = changed.bench;
      if (chosen == changed) use_bench(changed, chosen.bench.file);
    }
    drop_other_geometry(settings(), changed);
    history.edit(changed);
  });
}

void Workbench::open(const fs::path& file) {
  edit([&](Settings& settings) {
    if (is_settings_file(file)) {
      open_settings(file, settings);
    } else if (extension_of(file) == ".bench") {
      use_bench(settings, fs::absolute(file));
    } else if (extension_of(file) == ".xml") {
      std::vector<std::string> ignored;
      if (gives_wavelengths(settings, [&](Settings& edited) { ignored = apply_openholo_config(file, edited); })) {
        unchosen_wavelengths_.reset();
      }
      if (!ignored.empty())
        notice = fmt::format("Ignored in {}: {}", file.filename().string(), fmt::join(ignored, ", "));
    } else if (std::optional<Exported> exported = find_exported(file)) {
      open_exported(std::move(*exported), settings);
    } else {
      open_scene(file, settings);
    }
  });
  history.commit();
}

void Workbench::open(const Example& example) {
  const fs::path folder = startup_.preferences.empty() ? fs::temp_directory_path() : startup_.preferences.parent_path();
  edit([&](Settings& settings) { example_ = kept_ = settings = example.settings(settings, folder); });
  history.commit();
  settings_file_.clear();
  wanted.average = example.average;
  wanted.exposure = 0;
  notice = example.hint;
  timeline_.set_turntable(false);
  if (!settings().rearrange.target.empty()) timeline_.play();
}

void Workbench::open_exported(Exported exported, Settings& settings) {
  Settings opened = exported.settings;
  opened.device = settings.device;
  opened.engine.launch_budget = settings.engine.launch_budget;
  const fs::path file = exported.frames.front().front().path;
  kept_ = settings = opened;
  exported_ = std::move(exported);
  unchosen_wavelengths_.reset();
  settings_file_ = settings_file_beside(file);
  preferences.add_recent(file);
  reload();
}

void Workbench::open_settings(const fs::path& file, Settings& settings) {
  Settings opened{.engine = {.launch_budget = kLaunchBudget}};
  const bool chosen =
      gives_wavelengths(opened, [&](Settings& edited) { edited = read_settings(fs::absolute(file), edited); });
  if (opened.file.scene.empty()) opened.file = settings.file;
  unchosen_wavelengths_ = chosen ? std::nullopt : std::optional(opened.hologram.wavelengths);
  if (const auto scene = scene_of(opened)) adopt_wavelengths(*scene, opened);
  kept_ = settings = opened;
  exported_.reset();
  settings_file_ = fs::absolute(file);
  preferences.add_recent(settings_file_);
}

void Workbench::open_scene(const fs::path& file, Settings& settings) {
  const FileSettings opened{.scene = is_built_in(file) ? file : fs::absolute(file)};
  if (opened.scene == settings.file.scene) {
    exported_.reset();
    reload();
    return;
  }
  // What only an example asked for does not carry over to the user's own scene.
  if (example_ && make_the_same_frames(settings, *example_)) {
    kept_ = settings = startup_.settings;
    wanted.average = true;
    if (unchosen_wavelengths_) unchosen_wavelengths_ = settings.hologram.wavelengths;
  }
  kept_.file = settings.file = opened;
  settings_file_.clear();
}

void Workbench::reload() {
  ++wanted.reloads;
  stopped_at_.reset();
}

void Workbench::stop() {
  stopped_at_ = settings();
  timeline_.pause();
}

void Workbench::probe(Texel texel) {
  const std::pair wanted_probe(texel, results_.holograms);
  if (std::exchange(probed_, wanted_probe) != wanted_probe) worker_.probe(texel);
}

void Workbench::save_settings(const fs::path& file, bool then_quit) {
  const auto save = [this, file, then_quit] {
    // What a render found belongs only beside its hologram.
    Settings saved = settings();
    if (file != settings_file_) saved.recorded = {};
    write_settings_file(saved, file);
    settings_file_ = file;
    preferences.add_recent(fs::absolute(file));
    notice = "Saved " + file.string();
    kept_ = settings();
    quit_ = then_quit;
  };
  attempt([&] {
    check_targets({file}, inputs());
    confirm_replacing(file == settings_file_ ? Paths{} : Paths{file}, save);
  });
}

void Workbench::export_to(Product product, const fs::path& output) {
  attempt([&] {
    if (export_) throw InputError("An export is still running. Wait for it, or cancel it.");
    Request shown{settings(), shows_exported() ? exported_->frames : std::vector<StoredFiles>()};
    if (wanted.reel) {
      if (timeline_.is_playing() || !is_answered() || !results_.still)
        throw InputError("Pause on a frame, and let it be made, before you export it.");
      shown = *results_.still;
    }
    Paths kept = inputs();
    if (wanted.reel) kept.insert(kept.end(), wanted.reel->files.begin(), wanted.reel->files.end());
    check_export(shown.settings, product, {output}, kept);
    // The files that were asked about are those of these settings, whatever happens before the answer.
    confirm_replacing(files_written(shown.settings, product, {output}),
                      [this, product, output, shown, asked = settings()] {
                        start_export(product, output, shown);
                        exporting_ = asked;
                      });
  });
}

void Workbench::start_export(Product product, const fs::path& output, const Request& shown) {
  const Settings& settings = shown.settings;
  ExportOrder order{product, output, settings, settings.device};
  if (!results_.lost_gpu.empty()) order.device.kind = DeviceChoice::Kind::kCpu;
  order.scene = scene_of(settings);
  if (product == Product::kReconstruction) order.stored = shown.stored;
  export_ = std::make_unique<BackgroundExport>(std::move(order), startup_.open_device, wake_);
  if (product == Product::kHologram) last_output_ = output;
  notice.clear();
}

void Workbench::confirm_replacing(const Paths& files, std::function<void()> act) {
  Paths existing;
  std::ranges::copy_if(files, std::back_inserter(existing), [](const fs::path& file) { return fs::exists(file); });
  if (existing.empty()) {
    act();
  } else {
    question = {"Replace what is there?", name_files(existing) + " will be overwritten.", "Replace", std::move(act)};
  }
}

std::string Workbench::command_line() const {
  return last_output_.empty() ? as_command_line(settings()) : as_command_line(settings(), last_output_);
}

void Workbench::quit() {
  if (!export_) return confirm_quitting();
  question = {"Quit during an export?", export_->output().string() + " will not be written.", "Quit",
              [this] { confirm_quitting(); }};
}

void Workbench::confirm_quitting() {
  quit_ = make_the_same_frames(settings(), kept_);
  if (quit_) return;
  question = {"Save the settings first?", "They have changed since they were last opened, saved or exported.",
              "Quit without saving", [this] { quit_ = true; }, true};
}

void Workbench::answer(bool yes) {
  const std::optional<Question> asked = std::exchange(question, std::nullopt);
  if (asked && yes) attempt(asked->act);
}

std::shared_ptr<const Scene> Workbench::scene_of(const Settings& settings) const {
  const LoadedScene& loaded = results_.loaded;
  return loaded.file == settings.file && loaded.reloads == wanted.reloads ? loaded.scene : nullptr;
}

// The scene's own files count while it is being read again, too.
Paths Workbench::inputs() const {
  const LoadedScene& loaded = results_.loaded;
  return files_read(settings(), loaded.file == settings().file ? loaded.scene.get() : nullptr);
}

bool Workbench::watch_files() {
  if (since_watch_.elapsed_ms() < 0.9e3 * kWatchSeconds) return false;
  since_watch_ = {};
  if (!watch_.poll()) return false;
  reload();
  notice = "Reloaded a file that changed on disk";
  return true;
}

bool Workbench::follow_timeline() {
  const bool is_current = submitted_ && is_answered() && submitted_->settings == settings();
  const std::shared_ptr<const Reel> reel = timeline_.reel();
  if (timeline_.is_playing()) stopped_at_.reset();
  try {
    timeline_.follow(settings(), shows_exported() ? exported_->frames.front().front().path : fs::path(), wanted.reloads,
                     is_current && !submitted_->stopped
                         ? std::optional(results_.error.empty() ? results_.move_frames : 0)
                         : std::nullopt);
  } catch (const std::exception& failure) {
    error = failure.what();
  }
  const Playhead::State before = std::exchange(played_, timeline_.state());
  if (before.frame != played_.frame && !before.playing) stopped_at_.reset();
  return before != played_ || reel != timeline_.reel();
}

void Workbench::submit() {
  if (stopped_at_ != settings()) stopped_at_.reset();
  wanted.settings = settings();
  wanted.stored = shows_exported() ? exported_->frames : std::vector<StoredFiles>();
  wanted.reel = played_.frames > 0 && played_.frame ? timeline_.reel() : nullptr;
  const bool plays = wanted.reel && played_.playing;
  const int64_t last_frame = std::exchange(wanted.frame, plays ? 0 : played_.frame.value_or(0));
  wanted.run = plays ? played_.run : 0;
  const Settings& before = history.committed();
  const Changes changes(before, settings());
  const bool scrubs = dragging && wanted.reel && (wanted.frame != last_frame || wanted.motion == Motion::kDragged);
  const bool drags = scrubs || (dragging && changes.reach(Stage::kCalibrate));
  wanted.motion = plays ? Motion::kPlayed : drags ? Motion::kDragged : Motion::kStill;
  // Hiding for every direction would make a motion several times slower.
  if ((plays || (dragging && changes.reach(Stage::kSum))) && wanted.stored.empty() && results_.sketch &&
      !results_.sketch->is_physical() && before.scene.views == settings().scene.views) {
    wanted.settings.scene.views = 1;
  }
  wanted.stopped = stopped_at_.has_value();
  wanted.slm = slm.on;
  if (wanted == submitted_) return;
  watch_.follow(wanted.stored.empty() ? inputs() : paths_of(wanted.stored));
  submitted_ = wanted;
  submitted_number_ = worker_.submit(wanted);
}

bool Workbench::collect_results() {
  const std::shared_ptr<const Scene> scene = results_.loaded.scene;
  const bool had_gpu = results_.lost_gpu.empty();
  if (!board_.collect(results_)) return false;

  if (results_.loaded.scene != scene) welcome(results_.loaded);
  if (had_gpu && !results_.lost_gpu.empty()) {
    error = fmt::format(
        "The GPU was lost: {}. The scene and the settings are kept, and the CPU has taken over. "
        "Start holosum again to use the GPU.",
        results_.lost_gpu);
  }
  return true;
}

void Workbench::welcome(const LoadedScene& loaded) {
  if (!is_built_in(loaded.file.scene)) preferences.add_recent(fs::absolute(loaded.file.scene));
  if (loaded.file != settings().file) return;
  watch_.follow(inputs());
  if (Settings adopted = settings(); adopt_wavelengths(*loaded.scene, adopted)) {
    history.edit(adopted);
    kept_.hologram.wavelengths = adopted.hologram.wavelengths;
  }
}

bool Workbench::adopt_wavelengths(const Scene& scene, Settings& settings) {
  std::vector<double>& wavelengths = settings.hologram.wavelengths;
  if (scene.wavelengths().empty() || wavelengths != unchosen_wavelengths_) return false;
  unchosen_wavelengths_ = scene.wavelengths();
  return std::exchange(wavelengths, scene.wavelengths()) != scene.wavelengths();
}

bool Workbench::collect_export() {
  if (!export_ || !export_->has_ended()) return false;
  const std::unique_ptr<BackgroundExport> ended = std::move(export_);
  try {
    notice = "Wrote " + name_files(ended->result());
    kept_ = exporting_;
  } catch (const Cancelled&) {
    notice = "The export was cancelled, and nothing was written";
  } catch (const std::exception& failure) {
    error = fmt::format("The export failed, and nothing was written: {}", failure.what());
  }
  return true;
}

void Workbench::remember() {
  if (preferences == remembered_ || startup_.preferences.empty()) return;
  remembered_ = preferences;
  try {
    write_preferences(preferences, startup_.preferences);
  } catch (const std::exception& failure) {
    notice = fmt::format("Recent files will not be remembered: {}", failure.what());
  }
}

}  // namespace holosum::viewer
