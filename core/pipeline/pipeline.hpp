// file -> Scene -> Sources -> Field, each on demand.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "core/base/stopwatch.hpp"
#include "core/pipeline/backend.hpp"
#include "core/pipeline/memory_demand.hpp"
#include "core/pipeline/recipe.hpp"
#include "core/settings/stage.hpp"

namespace holosum {

/// How long each stage took when it last ran, over all channels, waiting for the device included unless
/// the monitor queues.
struct StageTimes {
  double load_ms = 0, prepare_ms = 0, sum_ms = 0, encode_ms = 0, reconstruct_ms = 0;
  double optimise_ms = 0;  ///< For all the frames that were optimised together.
};

struct SummedPiece {
  DeviceSpan<const Complex> field;
  Evaluation evaluation;
};

/// Each count rises when what the later stages have made of that kind goes out of date.
struct Revision {
  int64_t files = 0, frames = 0, images = 0;
};

/// How the frames of a scene that moves are optimised. A change does not outdate those that have been made.
struct Liveness {
  static constexpr int kFew = -1;  ///< As `steps`: five, or fewer where the last frames give a head start.

  bool continues = false;    ///< They start from the last ones, where that helps.
  std::optional<int> steps;  ///< In place of the recipe's.
};

/// Runs the stages that a result needs, and only those that the settings have changed since they last ran. It keeps
/// its allocations. One thread at a time. After any exception but DeviceLost it is still usable.
///
/// A field is always summed and measured in the settings' bands, of which a small hologram has one. So the calls for
/// whole holograms give the bytes of those for pieces, which need only a band's memory.
///
/// `number` counts frames from 0, and may pass the settings' `frames`. Only the latest frame's results are kept.
/// Spans are in the back end's memory. They and references last until the next call that runs their stage.
class Pipeline {
 public:
  /// The back end must outlive it. `settings.device` is not looked at.
  explicit Pipeline(Backend& backend, Settings settings = {}) : backend_(&backend), settings_(std::move(settings)) {}

  [[nodiscard]] Backend& backend() const { return *backend_; }
  [[nodiscard]] const Settings& settings() const { return settings_; }
  /// Does no work and checks nothing: the stages throw InputError.
  void set_settings(const Settings& settings);
  /// Throws NotEnoughMemory unless this fits, with the points if it has a field. Each stage asks for itself, so this
  /// is only to find out before the first of several has run.
  void require_memory(MemoryDemand demand);

  /// Loads `settings.file`, unless a scene is already there.
  std::shared_ptr<const Scene> scene();
  /// A scene from memory or from another pipeline. It stands for `settings.file` until that changes.
  void set_scene(std::shared_ptr<const Scene> scene);
  /// Takes the place of the scene until set_scene(). The arrays must last, unchanged, while results are asked of them.
  /// They cannot be fitted as a model.
  void set_arrays(const SourceArrays& arrays);
  /// Gives new light and depths to a scene that is a picture with all its pixels. See PictureStream.
  void repaint(const Repainting& with);
  /// Reads the files of this stage and of the later ones again, when they are next needed.
  void reload(Stage first = Stage::kLoad);

  /// It loads the scene, if the settings name one, and places a model.
  const Recipe& recipe();
  /// The recipe's, for which nothing is placed.
  const Modulation& modulation();

  /// Throws InputError, with the reason, if nothing would light the hologram. None of these allocates a field.
  const Placement& placement(int64_t number = 0);
  /// In the receiving plane's own axes. All channels share one buffer. Arrays are not refused for being dark, and
  /// are not waited for.
  DeviceSpan<const Source> sources(int channel, int64_t number = 0);
  /// The sum of those sources, with their visibility, which lasts as long as they do.
  Sum sum(int channel, int64_t number = 0);
  /// Those sources on the host, or the dots of a picture that is aimed at as spots. Throws InputError, which names it,
  /// if a spot behind a Fourier lens is out of reach.
  SpotList spots(int channel, int64_t number = 0);
  /// At most `most` of the points, evenly picked. It also works where nothing would light the hologram.
  std::vector<PreviewPoint> preview(int64_t most, int64_t number = 0);
  /// What the middle view sees of a model or of a stack's plane, and then what only side views see behind that, or
  /// nothing. All channels share one buffer.
  DeviceSpan<const Seen> sight(int channel, int plane = 0);
  DeviceSpan<const Seen> behind_sight(int channel);

  /// Channel after channel. Throws InputError if the recipe has no scene.
  DeviceSpan<const Complex> field(int64_t number = 0);
  /// The same, piece by piece, each with the index of its first texel. They are summed in `room`, unless it is empty.
  void sum_in_pieces(DeviceSpan<Complex> room, const std::function<void(DeviceSpan<const Complex>, int64_t)>& take,
                     int64_t number = 0);
  /// One piece, in the caller's own array, with no word to the monitor.
  void sum_piece(const Piece& piece, DeviceSpan<Complex> room);
  /// Sums it unless it is still there. The latest one always is.
  const SummedPiece& piece_field(const Piece& piece);
  /// Keeps the next `bands` bands that are summed, or as many as fit in the workspace and in spare memory.
  void keep_bands(int64_t bands);
  /// Against the sum in double, without `add_to`: of a piece, and the error of a field's worst channel.
  Misfit piece_misfit(const Piece& piece);
  double verify(int64_t number = 0);

  /// Sentences for the user: the cloud's, the placement's and the recipe's. describe(placement()) is not one.
  [[nodiscard]] std::vector<std::string> notes() const;

  /// Stops or follows all later work. `done` runs from 0 to 1 over a field, or over a piece that is asked for
  /// alone. With `queue`, it waits for the device only for values that it returns or that the host needs.
  Monitor monitor;
  /// A scene that lights nothing gives a field of zeros, as one in a film may, instead of being refused.
  bool allows_darkness = false;
  Liveness live;

  /// Of the work so far.
  struct Log {
    std::shared_ptr<const Scene> scene;  ///< Null until it is loaded. It outlasts DeviceLost.
    Revision revision;
    StageTimes times;
    std::vector<Evaluation> evaluations;  ///< One per piece of the latest finished field.
    std::optional<int64_t> whole_field;   ///< The frame whose field() is there.
    bool has_near_sources = false;
    /// For Monitor::on_launch during field(): what is being summed, and the unfinished field of its channel.
    Piece piece_in_progress;
    DeviceSpan<const Complex> field_in_progress;
  } log;

 private:
  // Each stage has a marker of what its buffers hold. It clears that before it starts and sets it when it has
  // finished, so that an exception leaves nothing half done that looks whole.
  void forget(Stage first);
  /// Frees the room of the whole field and of the pieces for other contents.
  void drop_pieces();
  [[nodiscard]] Staging staging() const;
  void stage_arrays();
  /// Places the points, whether or not any would light the hologram.
  const Placement& place(int64_t number);
  [[nodiscard]] Emitter& emitter() const { return arrays_ ? *array_emitter_ : *emitter_; }

  /// Refuses what it can before a field is allocated.
  void prepare_sum(int64_t number);
  Evaluation evaluate(const Piece& piece, DeviceSpan<Complex> to, const Monitor& watcher);
  /// The room for a piece that is not kept. It evicts the last such one.
  DeviceSpan<Complex> spare_room(const Piece& piece);

  Backend* backend_;
  Settings settings_;
  MemoryLedger ledger_;

  Recipe recipe_;
  enum class Resolved { kNot, kButForPlacement, kWholly } resolved_ = Resolved::kNot;
  std::vector<Sum> sums_;

  Reading reading_;
  std::unique_ptr<Emitter> emitter_;
  std::optional<SourceArrays> arrays_;  ///< While there are any, the scene and its emitter are set aside.
  std::unique_ptr<ArrayEmitter> array_emitter_;
  std::vector<std::string> array_notes_;
  bool arrays_staged_ = false;

  std::optional<int64_t> placed_frame_;
  Placement placement_;
  std::optional<std::pair<int, int64_t>> emitted_;  ///< The channel and the frame.
  Buffer<Source> sources_{backend_->memory()};
  Visibility visibility_;
  Buffer<PreviewPoint> preview_{backend_->memory()};
  Buffer<Seen> sight_{backend_->memory()}, behind_{backend_->memory()};

  std::optional<ComplexArray> start_field_;
  Buffer<Complex> field_{backend_->memory()};  ///< Whole, or the pieces that are kept.
  Buffer<Complex> spare_{backend_->memory()};
  std::map<Piece, SummedPiece> pieces_;  ///< All that lie in those two.
  DeviceSpan<Complex> room_;             ///< What is left of `field_` for pieces to be kept in.
  std::optional<int64_t> timed_frame_;   ///< The times of its pieces add up.
};

/// Waits for the device, unless the monitor queues, and returns the time on the watch.
inline double lap_ms(const Pipeline& pipeline, const Stopwatch& watch) {
  if (!pipeline.monitor.queue) pipeline.backend().memory().finish();
  return watch.elapsed_ms();
}

/// Throws InputError, which calls the field `what`, unless it has the hologram's size and channels.
void require_shape(const ComplexArray& field, const Modulation& modulation, std::string_view what);

}  // namespace holosum
