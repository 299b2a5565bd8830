// file -> Scene -> Sources -> Field -> Frame -> Image, each on demand.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/optics/reconstructor.hpp"
#include "core/pipeline/backend.hpp"
#include "core/pipeline/bands.hpp"
#include "core/pipeline/choices.hpp"
#include "core/pipeline/frame_source.hpp"
#include "core/pipeline/memory_demand.hpp"
#include "core/scene/figures.hpp"
#include "core/scene/placement.hpp"
#include "core/scene/scene.hpp"
#include "core/settings/stage.hpp"

namespace holosum {

/// How long each stage took when it last ran, over all channels, waiting for the device included unless
/// the monitor queues.
struct StageTimes {
  double load_ms = 0, prepare_ms = 0, sum_ms = 0, encode_ms = 0, reconstruct_ms = 0;
  double optimise_ms = 0;  ///< For all the frames that were optimised together.
};

/// What a reconstruction lights: the quantised frame, or the raw field.
enum class Lit { kFrame, kField };

/// Follows the optimiser, on its own thread. Neither call may use the pipeline.
struct PictureWatch {
  std::function<void(double done, int64_t frames)> on_progress;  ///< Over all the frames that it makes together.
  std::function<void(int channel, std::span<const PictureScore>)> on_step;
};

/// One channel of a frame that was solved for a list of spots.
struct SolvedSpots {
  SpotScore score;
  double laser_power = 0;  ///< That must light it for the spots to have the list's intensities.
};

/// What one channel of a frame gives a list of spots.
struct SpotFigures {
  SpotScore score;
  Ghost ghost;
  std::vector<Source> spots;
  std::vector<Complex> values;  ///< The light at each. A perfect single spot has an intensity of 1.
};

struct SummedPiece {
  DeviceSpan<const Complex> field;
  Evaluation evaluation;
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
  explicit Pipeline(Backend& backend, const Settings& settings = {});
  Pipeline(Pipeline&&) noexcept;
  Pipeline& operator=(Pipeline&&) noexcept;
  ~Pipeline();

  [[nodiscard]] Backend& backend() const;
  [[nodiscard]] const Settings& settings() const;
  /// Does no work and checks nothing: the stages throw InputError.
  void set_settings(const Settings& settings);
  /// Stops or follows all later work. `done` runs from 0 to 1 over a field, or over a piece that is asked for
  /// alone. With `queue`, it waits for the device only for values that it returns or that the host needs.
  void set_monitor(Monitor monitor);
  void set_picture_watch(PictureWatch watch);

  /// Throws NotEnoughMemory unless this fits, with the points if it has a field. Each stage asks for itself, so this
  /// is only to find out before the first of several has run.
  void require_memory(MemoryDemand demand);

  /// Loads `settings.file`, unless a scene is already there.
  std::shared_ptr<const Scene> scene();
  /// The scene if it is already there, or null. It touches no device, so it works after DeviceLost.
  [[nodiscard]] std::shared_ptr<const Scene> loaded_scene() const;
  /// A scene from memory or from another pipeline. It stands for `settings.file` until that changes.
  void set_scene(std::shared_ptr<const Scene> scene);
  /// Takes the place of the scene until set_scene(). The arrays must last, unchanged, while results are asked of them.
  /// They cannot be fitted as a model.
  void set_arrays(const SourceArrays& arrays);
  /// Reads the files of this stage and of the later ones again, when they are next needed.
  void reload(Stage first = Stage::kLoad);

  /// The receiving plane's grid, and each channel's Sum. None of these four needs a scene, but for an encoding
  /// that depends on it: with none named or set, that is phase.
  const Modulation& modulation();
  const Bands& bands();
  const Calibration& calibration();
  /// At the scene's centre if it has been placed, or else at `distance`.
  Figures figures(int channel = 0);

  /// Throws InputError, with the reason, if nothing would light the hologram. None of these three allocates a field.
  const Placement& placement(int64_t number = 0);
  /// In the receiving plane's own axes. All channels share one buffer. Arrays are not refused for being dark, and
  /// are not waited for.
  DeviceSpan<const Source> sources(int channel, int64_t number = 0);
  /// The sum of those sources, with their visibility, which lasts as long as they do.
  Sum sum(int channel, int64_t number = 0);
  /// At most `most` of the points, evenly picked. It also works where nothing would light the hologram.
  std::vector<PreviewPoint> preview(int64_t most, int64_t number = 0);

  /// Channel after channel. Throws InputError if the frame source has none.
  DeviceSpan<const Complex> field(int64_t number = 0);
  /// The same, summed in the caller's own array.
  void sum_into(DeviceSpan<Complex> field, int64_t number = 0);
  /// The same, handed over piece by piece, each with the index of its first texel.
  void sum_in_pieces(const std::function<void(DeviceSpan<const Complex>, int64_t first)>& take, int64_t number = 0);
  const std::vector<FieldStrength>& strengths(int64_t number = 0);
  /// The worst channel's error against the sum in double, without `add_to`.
  double verify(int64_t number = 0);
  /// For Monitor::on_launch during field(): what is being summed, and the unfinished field of its channel.
  [[nodiscard]] Piece piece_in_progress() const;
  [[nodiscard]] DeviceSpan<const Complex> field_in_progress() const;

  /// What the middle view sees of a model: the optimiser's target. All channels share one buffer.
  DeviceSpan<const Seen> sight(int channel);
  /// Throws InputError, which names it, if a spot of a list behind a Fourier lens is out of reach.
  void require_reach(int channel, int64_t number = 0);
  /// How many steps frame() optimises for. Throws InputError if some were asked for that cannot be taken.
  int steps();
  /// From the settings' frame source. With steps(), the frames of its group are made together, and need no field.
  const DeviceFrame& frame(int64_t number = 0);
  /// Whether the scene is a list of spots: one behind a Fourier lens, or one whose frames are optimised.
  bool has_spots();
  /// Of frame(), where has_spots(). Nothing, for a channel in which all are dark.
  SpotFigures spot_figures(int channel, int64_t number = 0);
  /// As frame(), from a field of the settings' shape that was summed elsewhere. Fills in its `strengths`.
  const DeviceFrame& encode(DeviceSpan<const Complex> field, std::vector<FieldStrength>& strengths);
  /// The settings, with the encoding in place of `auto` where the scene had a say in it.
  Settings settled();
  /// What belongs in a frame's settings file, with its strengths or with those that were added up from its pieces.
  /// After an optimised frame(), the weights are its own, and there is an rms only if its field was summed too.
  Recorded recorded(int64_t number = 0);
  Recorded recorded(int64_t number, std::span<const FieldStrength> strengths);

  /// Sums it unless it is still there. The latest one always is.
  const SummedPiece& piece_field(const Piece& piece);
  /// Keeps the next `bands` bands that are summed, or as many as fit in the workspace and in spare memory.
  void keep_bands(int64_t bands);
  Misfit piece_misfit(const Piece& piece);
  /// A frame of that one channel and band. `rms` is the whole channel's. For binary amplitude, `carry` holds the error
  /// that the band above left, and then the one that this band leaves; otherwise it is empty.
  const DeviceFrame& piece_frame(const Piece& piece, double rms, std::vector<float>& carry);

  /// The mean over the first `frames` frames, in the settings' views. Asking for more frames adds only the new ones.
  Reconstructor& reconstruction(int64_t frames = 1, Lit lit = Lit::kFrame);
  /// Adds a stored hologram to the mean of those added since the settings were last set. It needs no scene, and
  /// goes by `settings.recorded`. Throws InputError if its shape is not the settings'.
  Reconstructor& reconstruct_stored(const Frame& frame);
  Reconstructor& reconstruct_stored(const DeviceFrame& frame);
  Reconstructor& reconstruct_stored(const ComplexArray& field);
  Reconstructor& reconstruct_stored(DeviceSpan<const Complex> field);

  // Of the work so far; these run nothing.
  /// One per piece of the latest finished field.
  [[nodiscard]] const std::vector<Evaluation>& evaluations() const;
  /// One per channel, of the latest optimised frames. None if the frames are plain.
  [[nodiscard]] std::span<const PictureResult> pictures() const;
  /// One per channel, if the latest frame was solved for spots.
  [[nodiscard]] std::span<const SolvedSpots> spot_scores() const;
  [[nodiscard]] const StageTimes& times() const;
  /// Sentences for the user: the cloud's, the placement's and the modulation's. describe(placement()) is not one.
  [[nodiscard]] std::vector<std::string> notes() const;

 private:
  struct Stages;
  /// `target` gives the room for a piece, and `summed`, if there is one, is called when the piece is in it.
  using PieceTarget = std::function<DeviceSpan<Complex>(const Piece&)>;
  void sum_field(int64_t number, const PieceTarget& target, const std::function<void(const Piece&)>& summed = {});
  Evaluation sum_piece(const Piece& piece, DeviceSpan<Complex> to, const Monitor& monitor);
  /// Refuses what it can before a field is allocated.
  void prepare_sum(int64_t number);
  /// Null if the middle view sees nothing of the model, which leaves the plain frame.
  const DeviceFrame* optimised_frame(int64_t number);
  void optimise(const FrameGroup& group);
  void solve_spots(int64_t number);
  SpotList spot_list(int channel, int64_t number);
  /// With that channel's bench.
  SpotSolver& spot_solver(int channel);
  const SpotMemory& spots_moved_from(int channel, int64_t number);
  void draw_frame(int64_t number, DeviceSpan<const Complex> field, std::span<const FieldStrength> strengths);

  std::unique_ptr<Stages> stages_;
};

}  // namespace holosum
