// Frames, the unknowns behind them, their light's way to a plane and back, and the steps that improve them.
#pragma once

#include "core/solve/picture/adam.hpp"
#include "core/solve/picture/drive.hpp"
#include "core/solve/picture/focal_hop.hpp"
#include "core/solve/picture/free_hop.hpp"
#include "core/solve/picture/lbfgs.hpp"

namespace holosum::picture {

template <class Executor, class Transform>
class Search {
 public:
  Search(const Executor& executor, Optics& optics, const Appetite& appetite)
      : executor_(executor), usual_(appetite), drive_(executor, optics) {}

  void plan(const PictureJob& job, int frames, const std::stop_token& stop) {
    constexpr int64_t kFrugalSamples = 1 << 22;
    appetite_ = usual_;
    is_frugal_ = job.is_frugal;
    if (is_frugal_) appetite_.batch_samples = appetite_.layer_sums = kFrugalSamples;
    pacer_ = {executor_.memory(), appetite_, job.launch_budget, stop};
    frames_ = frames;
    smooth_shape_ = job.shape && job.smooth;
    drive_.plan(job.setup, frames);
    field_.resize(job.setup.modulation.grid.texels());
    unknowns_.resize(frames * drive_.unknowns_per_frame());
    gradient_.resize(unknowns_.size());
    hop_ = job.setup.modulation.fourier_lens ? static_cast<SlabHop*>(&focal_hop_) : &free_hop_;
  }

  [[nodiscard]] int frames() const { return frames_; }
  [[nodiscard]] const Appetite& appetite() const { return appetite_; }
  Drive<Executor>& drive() { return drive_; }
  SlabHop& hop() { return *hop_; }
  Pacer& pacer() { return pacer_; }
  Transform& transform() { return free_hop_.transform(); }
  /// Room for a field on the modulator. bring_back() spoils it.
  [[nodiscard]] DeviceSpan<Complex> field() const { return field_.span(); }
  /// Frame follows frame. After a change, show() them.
  [[nodiscard]] DeviceSpan<float> unknowns() const { return unknowns_.span(); }

  /// Makes a frame the plain encoding of a field.
  void start(int frame, DeviceSpan<const Complex> field) { drive_.start(frame, field, part_of(unknowns_, frame)); }
  /// Makes the frames what the unknowns stand for.
  void show() {
    for (int frame = 0; frame < frames_; ++frame) drive_.show(frame, part_of(unknowns_, frame));
  }

  /// After hop().beams().
  void plan_hop(std::span<const Slab> slabs, const Grid& part, const SlabWindow& window) {
    hop_->plan(slabs, part, window, frames_ == 1 && slabs.size() > 1 && !is_frugal_);
  }

  /// In each turn, all frames are sent and then brought back.
  void send(int frame, double z, BriefComplex* samples, Turn turn) {
    pacer_.queue(hop_->bytes());
    if (turn.first || frames_ > 1) light_ = drive_.light(frame);
    hop_->forward(light_, z, samples, turn);
  }
  /// From the gradient at those samples. After the last turn, the frame has the gradient of all.
  void bring_back(int frame, const BriefComplex* pulls, double z, Pair passband, Turn turn) {
    pacer_.queue(hop_->bytes());
    const Turn own = frames_ > 1 ? Turn{} : turn;
    hop_->back(pulls, z, passband, field_.data(), own);
    if (own.last) drive_.pull_back(frame, field_.data(), part_of(gradient_, frame), frames_ > 1 && !turn.first);
  }

  /// Before so many steps. Those of a smooth shape are short, or they would tear vortices into its light.
  void begin(int steps) {
    using Pace = typename Adam<Executor>::Pace;
    constexpr float kStateRate = 1, kMostState = 1.5F, kPhaseRate = 0.8F, kSmoothRate = 0.18F;
    const int levels = drive_.few_levels();
    if (levels == 0) return lbfgs_.start(std::ssize(unknowns_), steps, is_frugal_ ? kPairs / 2 : kPairs);
    const float phase_rate = smooth_shape_ ? kSmoothRate / static_cast<float>(levels) : kPhaseRate;
    adam_.start(std::ssize(unknowns_), steps, levels == 2 ? Pace{kStateRate, kMostState} : Pace{phase_rate, HUGE_VALF});
  }

  /// Along the gradient that was brought back.
  void step() {
    for (int frame = 0; frame < frames_; ++frame) drive_.project(part_of(unknowns_, frame), part_of(gradient_, frame));
    if (drive_.few_levels() > 0) {
      adam_.step(unknowns_.span(), gradient_.span(), appetite_.slice_unknowns, pacer_);
    } else {
      lbfgs_.step(unknowns_.span(), gradient_.span(), appetite_.slice_unknowns, pacer_);
    }
    show();
  }

 private:
  [[nodiscard]] float* part_of(const Buffer<float>& array, int frame) const {
    return array.data() + frame * drive_.unknowns_per_frame();
  }

  Executor executor_;
  Appetite usual_, appetite_{};
  Drive<Executor> drive_;
  FreeHop<Executor, Transform> free_hop_{executor_, usual_.transfer_entries};
  FocalHop<Executor, Transform> focal_hop_{executor_, free_hop_.transform()};
  SlabHop* hop_ = nullptr;
  const Complex* light_ = nullptr;  ///< Of the frame that was sent last.
  Lbfgs<Executor> lbfgs_{executor_};
  Adam<Executor> adam_{executor_};
  Pacer pacer_;
  int frames_ = 1;
  bool smooth_shape_ = false, is_frugal_ = false;
  Buffer<Complex> field_{executor_.memory()};
  Buffer<float> unknowns_{executor_.memory()}, gradient_{executor_.memory()};
};

}  // namespace holosum::picture
