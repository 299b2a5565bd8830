// From a list of spots straight to a frame, and what a frame gives them.
#pragma once

#include "core/pipeline/frame_method.hpp"
#include "core/solve/spots/rearrangement.hpp"

namespace holosum {

class SpotMethod : public FrameMethod {
 public:
  explicit SpotMethod(Backend& backend) : backend_(&backend) {}

  FrameFigures make(Pipeline& target, const Setup& setup, int64_t number, const StepWatch& watch) override;
  [[nodiscard]] const DeviceFrame& frame(int64_t /*index*/) const override { return frame_; }

  /// Of a frame from any method.
  SpotFigures judge(Pipeline& target, const Setup& setup, int channel, int64_t number, Levels frame);

 private:
  /// A rearrangement, as far as it has come. Each frame follows from the one before, so going back starts it again.
  struct Journey {
    Settings settings;
    int64_t files;
    SpotList traps;
    std::vector<uint8_t> loaded;
    spots::Rearrangement frames;
    spots::Outcome latest;
  };

  spots::Outcome rearrange(Pipeline& target, const Setup& setup, const SpotList& traps, const SpotMonitor& monitor);
  SpotSolver& solver(const Pipeline& target, const Setup& setup, int channel);
  const SpotMemory& moved_from(Pipeline& target, SpotSolver& solver, int channel, int64_t number);

  Backend* backend_;
  std::unique_ptr<SpotSolver> solver_, mover_;
  std::optional<Journey> journey_;  ///< Of `mover_`.
  DeviceFrame frame_{backend_->memory()};
  /// By channel and frame: the solutions of the list that spots have moved from, with these settings and files.
  std::map<std::pair<int, int64_t>, SpotMemory> first_;
  std::pair<Settings, int64_t> first_made_with_;
};

}  // namespace holosum
