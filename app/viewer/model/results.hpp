// What the worker tells the window. All of it is on the host.
#pragma once

#include <deque>
#include <memory>

#include "app/viewer/model/request.hpp"
#include "app/viewer/model/spots.hpp"
#include "core/pipeline/pipeline.hpp"

namespace holosum::viewer {

enum class Activity {
  kIdle,
  kStarting,
  kLoading,
  kPreparing,
  kSumming,
  kReconstructing,
  kOptimising,
  kRefining,
  kPlaying,
  kStopped
};

/// The latest scene that could be read. It outlasts a device, and a failed attempt at another file.
struct LoadedScene {
  FileSettings file;
  int64_t reloads = 0;
  std::shared_ptr<const Scene> scene;
};

/// Along the coarser axis.
inline double spot_size(const Figures& figures) { return std::max(figures.resolution[0], figures.resolution[1]); }

/// The back focal plane of a Fourier lens, at the first wavelength.
struct FocalField {
  double focal_length = 0;
  Pair half{};  ///< Of the sides of what light can reach.
  Pair zero_order{};
};

/// The sources as the 3D view draws them, and what follows from the settings.
struct Sketch {
  std::vector<PreviewPoint> points;
  std::optional<Placement> placement;  ///< None if nothing would light the hologram.
  Grid grid;
  Figures figures;
  std::optional<FocalField> lens;  ///< The points are then measured from its back focus.

  [[nodiscard]] bool is_physical() const { return placement && placement->kind != Placement::Kind::kModel; }
  /// Whether it reconstructs as separate points, and not as a surface.
  [[nodiscard]] bool is_sparse() const {
    constexpr int64_t kTexelsEach = 500;
    return placement && placement->kind != Placement::Kind::kField &&
           kTexelsEach * placement->sources() < grid.texels();
  }
};

/// The values at one texel.
struct Readout {
  Texel texel;
  std::vector<int> levels;     ///< Of the frame, per channel.
  std::vector<Complex> field;  ///< Per channel; none for a test pattern.
};

/// One image for a modulator, as an export would write it.
struct SlmImage {
  std::shared_ptr<const Frame> frame;
  std::vector<int> channels;  ///< One, or those of red, green and blue.
  bool operator==(const SlmImage&) const = default;
};

struct OccupancySample {
  double seconds = 0;  ///< Since the window opened.
  double theoretical = 0, achieved = 0;
};

/// One launch, or several in a row.
struct LaunchBar {
  double total_ms = 0, longest_ms = 0;
};

/// How the device did.
struct Performance {
  // Since work on the latest hologram that was timed began.
  LaunchTally launches;
  std::vector<LaunchBar> bars;
  std::deque<Region> regions;  ///< Of the sum's last few launches.

  std::deque<OccupancySample> occupancy;

  // Of the latest finished field.
  std::optional<Engine> engine;
  int tile_size = 0;
  double source_texels_per_second = 0;
  StageTimes times;
  std::size_t bytes_in_use = 0, peak_bytes = 0;
};

struct Results {
  int64_t answered = 0;  ///< The number of the latest request that was finished, or that failed.
  Activity activity = Activity::kStarting;
  double done = 0;    ///< The share of the sum, or of the optimiser's work.
  std::string error;  ///< Why that request failed. Everything else is then as it was before.

  DeviceDescription device;
  std::string why_not_gpu;
  std::string lost_gpu;  ///< What happened to it.

  LoadedScene loaded;
  std::shared_ptr<const Request> still;  ///< For the frame of a reel that was begun last.
  std::shared_ptr<const Sketch> sketch;  ///< Null for a test pattern or a stored hologram.
  RecipeRecord recipe;
  std::vector<std::string> notes;
  std::optional<double> verified_error;
  std::optional<Readout> readout;

  /// Of the optimiser, which begins when the settings rest: the latest channel's PSNR by step, and then the result.
  std::vector<float> psnr_by_step;
  std::optional<PictureScore> score;
  std::optional<int> live_steps;  ///< Those that a frame in motion had time for.
  std::vector<float> profile;     ///< Of a shape: the reconstruction's intensity across its middle, up to 1.
  bool has_target = false;
  bool can_average = false;

  bool has_spots = false;
  std::shared_ptr<const SpotSurvey> spots;  ///< Of the finished frame, once it has been measured.
  int64_t move_frames = 0;                  ///< Of a rearrangement.

  std::string reconstruction_error;
  int64_t averaged_frames = 1;

  std::vector<SlmImage> slm_images;  ///< Of finished frames only, in the order that they are shown.

  int64_t holograms = 0, launches = 0;  ///< Since the window opened.
  Performance performance;
};

}  // namespace holosum::viewer
