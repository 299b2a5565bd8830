// What a Pipeline keeps from one call to the next.
#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "core/base/error.hpp"
#include "core/base/stopwatch.hpp"
#include "core/io/read/npy.hpp"
#include "core/pipeline/pipeline.hpp"
#include "core/scene/preparer.hpp"

namespace holosum {

/// Each stage has a marker of what its buffers hold. A stage clears its marker before it starts and sets it when it
/// has finished, so that an exception leaves nothing half done that looks whole.
struct Pipeline::Stages {
  struct Imaged {
    Lit lit;
    bool stored;
    bool operator==(const Imaged&) const = default;
  };

  Stages(Backend& device, Settings initial) : backend(device), settings(std::move(initial)) {}

  // Each of these also forgets the stages after its own.
  void forget_scene() {
    scene.reset();
    emitter.reset();
    planned = false;
    forget_placement();
  }
  void forget_placement() {
    placed_frame.reset();
    emitted.reset();
    arrays_staged = false;
    forget_field();
  }
  void forget_field() {
    drop_pieces();
    has_near_sources = false;
    forget_frame();
  }
  void forget_frame() {
    measured_frame.reset();
    encoded_frame.reset();
    steps.reset();
    optimised.reset();
    spot_scores.clear();
    spot_notes.clear();
    has_drawn = false;
    timed_frame.reset();
    forget_images();
  }
  void forget_images() { imaged.reset(); }

  /// Frees the room of the whole field and of the pieces for other contents.
  void drop_pieces() {
    summed_frame.reset();
    pieces.clear();
    room = {};
  }

  /// Places the points, whether or not any would light the hologram. A scene must be loaded, and `sums` planned.
  const Placement& place(int64_t number);
  void stage_arrays();
  [[nodiscard]] Emitter& active_emitter() const { return arrays ? *array_emitter : *emitter; }

  [[nodiscard]] int channels() const { return static_cast<int>(sums.size()); }
  [[nodiscard]] int64_t texels_of(const Piece& piece) const {
    return bands.rows_of(piece.band) * modulation.grid.width;
  }
  [[nodiscard]] int64_t first_texel_of(const Piece& piece) const {
    return (piece.channel * bands.height + bands.field_row(piece.band)) * modulation.grid.width;
  }
  template <class Value>
  [[nodiscard]] DeviceSpan<Value> part_of(DeviceSpan<Value> whole, const Piece& piece) const {
    return whole.subspan(first_texel_of(piece), texels_of(piece));
  }
  template <class Value>
  [[nodiscard]] DeviceSpan<Value> channel_of(DeviceSpan<Value> whole, int channel) const {
    return whole.subspan(channel * modulation.grid.texels(), modulation.grid.texels());
  }
  /// The room for a piece that is not kept. It evicts the last such one.
  DeviceSpan<Complex> spare_room(const Piece& piece);
  std::vector<FieldStrength> measure(DeviceSpan<const Complex> whole);

  [[nodiscard]] bool has_picture() const {
    return optimised && std::ranges::any_of(pictures, [](const PictureResult& own) { return own.best.light > 0; });
  }

  void require_running() const {
    if (monitor.stop.stop_requested()) throw Cancelled();
  }
  /// The times of one frame's pieces add up.
  void time_pieces_of(int64_t number) {
    if (std::exchange(timed_frame, number) != number) times.sum_ms = times.encode_ms = 0;
  }

  void start_images(const Imaged& what, const Settings& seen_with);
  /// `add` adds one hologram to the reconstructor.
  void add_image(const std::function<void()>& add);

  /// Waits for the device, unless the monitor queues, and returns the time on the watch.
  double lap_ms(const Stopwatch& watch) {
    if (!monitor.queue) backend.memory().finish();
    return watch.elapsed_ms();
  }

  Backend& backend;
  Settings settings;
  Monitor monitor;
  PictureWatch picture_watch;
  MemoryLedger ledger;
  StageTimes times;
  std::optional<int64_t> timed_frame;

  bool planned = false;  ///< The next four follow from the current settings.
  Modulation modulation;
  std::vector<Sum> sums;
  Bands bands;
  bool smooth = false;  ///< The sources of a model that is for looking at.

  // The files.
  std::shared_ptr<const Scene> scene;
  std::optional<ComplexArray> start_field;
  std::optional<Calibration> calibration;

  Reading reading;
  std::unique_ptr<Emitter> emitter;
  std::optional<SourceArrays> arrays;  ///< While there are any, the scene and its emitter are set aside.
  std::unique_ptr<ArrayEmitter> array_emitter;
  std::vector<std::string> array_notes;
  bool arrays_staged = false;

  std::optional<int64_t> placed_frame;
  Placement placement;
  std::optional<std::pair<int, int64_t>> emitted;  ///< The channel and the frame.
  Buffer<Source> sources{backend.memory()};
  Visibility visibility;
  Buffer<PreviewPoint> preview{backend.memory()};

  std::optional<int64_t> summed_frame;  ///< That `field` holds whole. Otherwise it holds the pieces that are kept.
  Buffer<Complex> field{backend.memory()}, spare{backend.memory()};
  std::map<Piece, SummedPiece> pieces;  ///< All that lie in those two.
  DeviceSpan<Complex> room;             ///< What is left of `field` for pieces to be kept in.
  Piece piece_in_progress;
  bool has_near_sources = false;
  std::vector<Evaluation> evaluations;

  std::optional<int64_t> measured_frame, encoded_frame;
  std::vector<FieldStrength> strengths;
  DeviceFrame frame{backend.memory()};
  Buffer<float> carry{backend.memory()};
  bool has_drawn = false;  ///< A frame or a piece of one, from these sources.

  std::optional<Steps> steps;
  std::optional<FrameGroup> optimised;
  Buffer<Seen> sight{backend.memory()}, behind{backend.memory()};
  std::vector<DeviceFrame> group_frames;
  std::vector<PictureResult> pictures;

  std::unique_ptr<SpotSolver> spot_solver;
  std::vector<SolvedSpots> spot_scores;  ///< Of `frame`.
  std::vector<std::string> spot_notes;
  /// By channel and frame: the solutions of the list that spots have moved from, with these settings.
  std::map<std::pair<int, int64_t>, SpotMemory> first_spots;
  std::optional<Settings> first_spots_settings;

  std::optional<Imaged> imaged;
  Reconstructor reconstructor{backend.optics()};
};

}  // namespace holosum
