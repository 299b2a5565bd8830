#pragma once

#include "app/viewer/model/background_export.hpp"
#include "app/viewer/model/examples.hpp"
#include "app/viewer/model/exported.hpp"
#include "app/viewer/model/file_watch.hpp"
#include "app/viewer/model/history.hpp"
#include "app/viewer/model/preferences.hpp"
#include "app/viewer/model/timeline.hpp"
#include "app/viewer/model/worker.hpp"
#include "core/backends/open.hpp"

namespace holosum::viewer {

struct Startup {
  Settings settings;
  std::filesystem::path settings_file;
  std::filesystem::path preferences;  ///< Empty to remember nothing.
  OpenDevice open_device = open_backend;
  bool wavelengths_given = false;  ///< Even if they are the default's.
};

struct SlmOptions {
  bool on = false;
  double images_per_second = 30;
};

/// Something that the user must answer before it happens.
struct Question {
  std::string title, text, yes;
  std::function<void()> act;
  bool offers_saving = false;  ///< Of the settings, before it.
};

/// Everything that the window shows and does, without the window. It belongs to one thread.
/// What a user can get wrong throws nothing: it sets `error`, and changes nothing else.
class Workbench {
 public:
  /// `wake` is called from other threads when advance() has something to do.
  Workbench(Startup startup, std::function<void()> wake);

  /// Sends the worker any change, and takes in what has happened. Returns whether there is something new to draw.
  bool advance();

  [[nodiscard]] const Settings& settings() const { return history.current(); }
  [[nodiscard]] const Results& results() const { return results_; }
  [[nodiscard]] Board& board() { return board_; }
  /// The pictures show the current settings, or these have failed.
  [[nodiscard]] bool is_answered() const { return results_.answered == submitted_number_; }
  [[nodiscard]] bool is_idle() const;

  /// `change` may throw InputError.
  void edit(const std::function<void(Settings&)>& change);
  /// A settings file, Openholo's XML, an exported frame, or a scene to be shown with the settings as they are.
  void open(const std::filesystem::path& file);
  void open(const Example& example);
  /// Whether the frames are read from exported files. They are until a setting that made them is changed.
  [[nodiscard]] bool shows_exported() const { return exported_ && exported_->is_shown_by(settings()); }
  void reload();
  /// Until the next change or reload.
  void stop();
  void probe(Texel texel);
  [[nodiscard]] Timeline& timeline() { return timeline_; }

  [[nodiscard]] const std::filesystem::path& settings_file() const { return settings_file_; }
  /// These two ask before they replace a file, other than the settings file that is open.
  void save_settings(const std::filesystem::path& file, bool then_quit = false);
  void export_to(Product product, const std::filesystem::path& output);
  /// Null unless one is running.
  [[nodiscard]] BackgroundExport* running_export() const { return export_.get(); }
  [[nodiscard]] std::string command_line() const;

  /// Asks first if an export is running, or if settings would be lost.
  void quit();
  [[nodiscard]] bool has_quit() const { return quit_; }
  void answer(bool yes);

  History history;
  Request wanted;         ///< The pictures. advance() fills in the settings.
  bool dragging = false;  ///< The mouse holds a control.
  SlmOptions slm;
  Preferences preferences;
  std::optional<Question> question;
  std::string error;   ///< Stays until it is dismissed, or something else is done.
  std::string notice;  ///< What was last done.

 private:
  void attempt(const std::function<void()>& action);
  void open_settings(const std::filesystem::path& file, Settings& settings);
  void open_scene(const std::filesystem::path& file, Settings& settings);
  void open_exported(Exported exported, Settings& settings);
  void confirm_quitting();
  void confirm_replacing(const Paths& files, std::function<void()> act);
  void start_export(Product product, const std::filesystem::path& output, const Request& shown);
  [[nodiscard]] std::shared_ptr<const Scene> scene_of(const Settings& settings) const;
  [[nodiscard]] Paths inputs() const;
  bool watch_files();
  bool follow_timeline();
  void submit();
  bool collect_results();
  void welcome(const LoadedScene& loaded);
  /// Returns whether that changed them.
  bool adopt_wavelengths(const Scene& scene, Settings& settings);
  bool collect_export();
  void remember();

  Startup startup_;
  std::function<void()> wake_;
  std::filesystem::path settings_file_, last_output_;
  Preferences remembered_;
  std::optional<Settings> stopped_at_;
  Settings kept_;                    ///< The latest that were given, opened, saved or exported.
  std::optional<Settings> example_;  ///< The latest example's.
  std::optional<Exported> exported_;
  bool quit_ = false;
  /// The wavelengths, if nobody chose them: the default, the sample's or a list's. While the settings still have them,
  /// a list of sources that is opened brings its own.
  std::optional<std::vector<double>> unchosen_wavelengths_;

  FileWatch watch_;
  Stopwatch since_watch_;

  Board board_;
  Timeline timeline_{board_.playhead, wake_};
  Playhead::State played_;  ///< As it was last drawn.
  Results results_;
  std::optional<Request> submitted_;
  int64_t submitted_number_ = -1;
  std::optional<std::pair<Texel, int64_t>> probed_;  ///< And in which hologram.
  Worker worker_;
  std::unique_ptr<BackgroundExport> export_;
  Settings exporting_;
};

/// How often advance() should be called when nothing else happens, to notice a file that has changed.
inline constexpr double kWatchSeconds = 0.4;

}  // namespace holosum::viewer
