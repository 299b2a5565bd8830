// The SpotSolver, on either executor: weighted Gerchberg-Saxton in two parts.
//
// While it *gathers* light, each spot's weight takes the phase that the spot turned out to have, with momentum, and its
// magnitude makes up for some of the spot's shortfall. While it *settles*, each weight is moved by what its spot lacks,
// and Anderson mixing makes that converge. Adding to a weight, unlike scaling it, can also cancel a ghost that falls on
// a weak spot, and can hold a spot's phase.
//
// Spots that *move* only settle. Their weights have a drift, which is learnt from the corrections, so that the first
// frame of a move that goes on as the last one did is already even.
#pragma once

#include <algorithm>

#include "core/io/read/input.hpp"
#include "core/optics/encoding.hpp"
#include "core/solve/spots/anderson.hpp"
#include "core/solve/spots/ghost.hpp"
#include "core/solve/spots/tally.hpp"

namespace holosum::spots {

struct Products {
  PerGuess with{};

  HOLOSUM_HD Products operator+(const Products& other) const {
    Products sum;
    for (int i = 0; i < kGuesses; ++i) sum.with[i] = with[i] + other.with[i];
    return sum;
  }
};

template <class Executor>
class SolverOn final : public SpotSolver {
 public:
  SolverOn(const Executor& executor, SpotParts parts) : executor_(executor), path_(executor, std::move(parts)) {}

  void set_up(const Setup& setup, const EngineOptions& options) override {
    list_ = {};
    path_.set(setup, options);
  }

  SpotScore solve(SpotList list, int steps, uint64_t seed, int64_t variant, const SpotMonitor& monitor) override {
    constexpr double kGatheringShare = 0.45;
    require_spots(list);
    require_apart(list, path_.sum());
    take(std::move(list));
    std::vector<Complex> phases(count());
    std::ranges::transform(first_phases(list_.spots, seed, variant == 0 && path_.sum().fourier_lens), phases.begin(),
                           phasor);
    phases_.assign(phases);
    const SpotsView spots = view(false);
    executor_.for_each("first weights", count(), [=] HOLOSUM_HD(int64_t i) {
      spots.weights[i] = spots.phases[i] * (spots.aims[i] / spots.response(i));
    });
    const auto gathering = static_cast<int>(kGatheringShare * steps);
    for (int step = 0; step < gathering; ++step) {
      gather(step, monitor.stop);
      if (monitor.on_step) monitor.on_step((step + 1.0) / steps);
    }
    return counted_once(settle({steps - gathering}, false, monitor, static_cast<double>(gathering) / steps));
  }

  SpotScore move(SpotList list, const SpotGoal& goal, const SpotMonitor& monitor) override {
    if (!goal.slack) {
      constexpr double kEven = 0.99, kSlack = 0.1;
      const SpotMemory before = memory();
      const SpotScore firm = move(list, {goal.steps, goal.uniformity}, monitor);
      if (firm.uniformity >= std::min(kEven, goal.uniformity)) return firm;
      recall(before);
      return move(std::move(list), {goal.steps, goal.uniformity, kSlack}, {monitor.stop});
    }
    if (list.spots.size() != list_.spots.size()) {
      refuse(
          "{}: there are {} spots, and there were {}. Spots that move keep their rows: to switch one off, give it an "
          "intensity of 0",
          list.name, list.spots.size(), list_.spots.size());
    }
    // The host checks the list while the device works on its first frame.
    try {
      path_.set_points(list.spots);
      const Motion motion = compare_lists(list_.spots, list.spots, stride_, next_stride_);
      if (motion.amplitudes_change) {
        require_spots(list);
        require_apart(list, path_.sum());
        change_aims(aims_of(list));
      }
      onward_ = motion.amplitudes_change ? 0 : motion.onward;
      foresee_weights();
      path_.show(foreseen_.span(), &trial_, values_.span(), monitor.stop);
      require_spots(list);
      require_apart(list, path_.sum());
    } catch (const InputError&) {
      path_.set_points(list_.spots);
      require_spots(list);
      throw;
    }
    list_ = std::move(list);
    std::swap(stride_, next_stride_);
    weights_.copy(foreseen_.span());
    const SpotScore score = settle(goal, true, monitor);
    learn_drift();
    return counted_once(score);
  }

  SpotScore correct(std::span<const double> measured, double gain, int steps, const SpotMonitor& monitor) override {
    trim_by(measured, gain, list_, trims_);
    weights_.copy(kept_weights_.span());
    change_aims(aims_of(list_));
    return counted_once(settle({steps}, false, monitor));
  }

  SpotScore judge(SpotList list, Levels frame) override {
    require_spots(list);
    take(std::move(list));
    frame_.reshape(path_.frame_shape());
    executor_.memory().copy(frame_.bytes().data(), frame.data, frame_.bytes().size());
    weights_.zero();
    phases_.zero();
    path_.adjoint(path_.light_of(frame_), values_.span(), {});
    kept_values_.copy(values_.span());
    return counted_once(tally(view(false)).score());
  }

  [[nodiscard]] SpotMemory memory() const override {
    return {list_, weights_.to_host(), phases_.to_host(), trims_, weight_per_aim_};
  }

  void recall(const SpotMemory& memory) override {
    take(memory.list);
    trims_ = memory.trims;
    aims_.assign(aims_of(list_));
    weights_.assign(memory.weights);
    phases_.assign(memory.phases);
    weight_per_aim_ = memory.weight_per_amplitude;
  }

  [[nodiscard]] const SpotList& list() const override { return list_; }
  [[nodiscard]] const DeviceFrame& frame() const override { return frame_; }

  [[nodiscard]] std::vector<Complex> values() const override {
    std::vector<Complex> found = kept_values_.to_host();
    for (Complex& value : found) value = value * path_.per_value();
    return found;
  }

  Ghost worst_ghost(const std::stop_token& stop) override {
    double total = 0;
    for (size_t i = 0; const Complex value : values()) total += list_.spots[i++].amplitude != 0 ? intensity(value) : 0;
    Ghost ghost = find_ghost(executor_, path_, list_, aims_.data(), frame_, stop);
    ghost.intensity *= static_cast<double>(count() - std::ranges::count(list_.spots, 0.0F, &Source::amplitude)) / total;
    return ghost;
  }

  // These are public only because CUDA allows no device lambda in a private function.

  Tally tally(const SpotsView& spots) {
    const auto of_spot = [=] HOLOSUM_HD(int64_t i) { return Tally::of(spots, i); };
    return executor_.reduce("tally spots", count(), Tally{}, of_spot, std::plus{});
  }

  void gather(int step, const std::stop_token& stop) {
    constexpr float kEvening = 0.6F, kMomentum = 0.7F;
    path_.show(weights_.span(), path_.can_be_ideal() ? nullptr : &trial_, values_.span(), stop);
    const SpotsView spots = view(false);
    const Tally all = tally(spots);
    const float usual = all.shortfall / all.count, momentum = step > 0 ? kMomentum : 0;
    const float scale = std::sqrt(all.aims / all.weights);
    executor_.for_each("gather light", count(), [=] HOLOSUM_HD(int64_t i) {
      if (spots.aims[i] == 0) return;
      const Complex phase = spots.own_phase(i), turned = phase * conjugate(spots.phases[i]);
      const float growth = expf(kEvening * std::min(1.0F, std::max(-1.0F, spots.shortfall(i) - usual)));
      spots.weights[i] =
          phase * phasor(momentum * argument_turns(turned)) * (sqrtf(intensity(spots.weights[i])) * growth * scale);
      spots.phases[i] = phase;
    });
  }

  /// `holding` the phases, the first frame has been shown already. `done` is the progress so far.
  SpotScore settle(const SpotGoal& goal, bool holding, const SpotMonitor& monitor, double done = 0) {
    SpotsView spots = view(holding);
    spots.slack = static_cast<float>(goal.slack.value_or(0));
    guesses_.resize(2 * kGuesses * count());
    Anderson anderson;
    SpotScore best{.uniformity = -1};
    float scale = 0;
    for (int step = 0;; ++step) {
      if (step > 0 || !holding) path_.show(weights_.span(), &trial_, values_.span(), monitor.stop);
      const Tally all = tally(spots);
      const bool better = all.score().uniformity > best.uniformity;
      if (better) {
        best = all.score();
        weight_per_aim_ = std::sqrt(all.weights / all.aims);
        std::swap(frame_, trial_);
        kept_weights_.copy(weights_.span());
        kept_values_.copy(values_.span());
      }
      if (step == 0) scale = all.pulls > 0 ? std::sqrt(all.weights / all.pulls) : 0;
      const bool last = step + 1 >= goal.steps || best.uniformity >= goal.uniformity;
      // Spots that move go on from weights that have learnt from this frame too.
      if (!last || (holding && better)) improve(spots, all.along / all.aims, scale, anderson, last);
      if (monitor.on_step) monitor.on_step(std::lerp(done, 1.0, (step + 1.0) / std::max(goal.steps, 1)));
      if (!last) continue;
      if (!better) weights_.copy(kept_weights_.span());
      if (!holding) hold_phases();
      return best;
    }
  }

  /// Each value should be `level` times its aim. `scale` turns values into weights.
  void improve(const SpotsView& spots, float level, float scale, Anderson& anderson, bool last) {
    // The last correction of a move is not tried out, and the drift repeats it: a whole one would overshoot.
    const float stride = (last ? 0.7F : spots.holding ? 1.0F : 1.2F) * scale;
    const int64_t length = count();
    const int place = anderson.next_place(), guesses = anderson.guesses();
    const auto next_weight = [=] HOLOSUM_HD(int64_t i) {
      return spots.weights[i] + spots.lack(i, level) * (stride / spots.response(i));
    };
    if (last && guesses == 1) {  // There is nothing to mix, and so nothing to wait for.
      executor_.for_each("correct weights", length, [=] HOLOSUM_HD(int64_t i) { spots.weights[i] = next_weight(i); });
      return;
    }
    Complex *const misses = guesses_.data(), *const nexts = misses + kGuesses * length;
    const auto record = [=] HOLOSUM_HD(int64_t i) {
      const Complex miss = spots.lack(i, level) * (spots.aims[i] > 0 ? 1 / (level * spots.aims[i]) : 0);
      misses[place * length + i] = miss;
      nexts[place * length + i] = next_weight(i);
      Products products;
      for (int k = 0; k < kGuesses; ++k) {
        products.with[k] = k < guesses ? (miss * conjugate(misses[k * length + i])).re : 0;
      }
      return products;
    };
    const PerGuess shares = anderson.take(executor_.reduce("misses", length, Products{}, record, std::plus{}).with);
    executor_.for_each("mix weights", length, [=] HOLOSUM_HD(int64_t i) {
      Complex weight{};
      for (int k = 0; k < kGuesses; ++k) weight = k < guesses ? weight + nexts[k * length + i] * shares[k] : weight;
      spots.weights[i] = weight;
    });
  }

  void foresee_weights() {
    const SpotsView spots = view(true);
    const float *const drifts = drifts_.data(), onward = onward_;
    Complex* const foreseen = foreseen_.data();
    executor_.for_each("foresee weights", count(), [=] HOLOSUM_HD(int64_t i) {
      foreseen[i] = spots.weights[i] + spots.phases[i] * (onward * drifts[i]);
    });
  }

  void learn_drift() {
    constexpr float kLearning = 0.9F;
    const SpotsView spots = view(true);
    const Complex* const foreseen = foreseen_.data();
    float* const drifts = drifts_.data();
    const float onward = onward_;
    executor_.for_each("learn drift", count(), [=] HOLOSUM_HD(int64_t i) {
      drifts[i] = onward * drifts[i] + kLearning * ((spots.weights[i] - foreseen[i]) * conjugate(spots.phases[i])).re;
    });
  }

  void hold_phases() {
    SpotsView spots = view(false);
    spots.values = kept_values_.data();
    executor_.for_each("hold phases", count(), [=] HOLOSUM_HD(int64_t i) { spots.phases[i] = spots.own_phase(i); });
  }

  /// Each weight changes as its aim does.
  void change_aims(const std::vector<float>& aims) {
    new_aims_.assign(aims);
    const SpotsView spots = view(true);
    const float *const wanted = new_aims_.data(), per_aim = weight_per_aim_;
    executor_.for_each("change aims", count(), [=] HOLOSUM_HD(int64_t i) {
      const float before = spots.aims[i];
      spots.weights[i] = before > 0 ? spots.weights[i] * (wanted[i] / before)
                                    : spots.phases[i] * (wanted[i] * per_aim / spots.response(i));
    });
    std::swap(aims_, new_aims_);
  }

 private:
  [[nodiscard]] int64_t count() const { return std::ssize(list_.spots); }

  [[nodiscard]] SpotsView view(bool holding) const {
    return {aims_.data(),   path_.responses(), weights_.data(), values_.data(),
            phases_.data(), path_.per_value(), holding};
  }

  /// Spots that are apart share a little of their rings, which the usual figure leaves in. Finding that out takes a
  /// sum, so a move skips it for spots that were apart.
  SpotScore counted_once(SpotScore score) {
    constexpr double kApart = 1.05;
    if (!may_overlap_ && score.efficiency <= 1) return score;
    const double overlap = path_.overlap(kept_values_.span(), aims_.data(), {});
    may_overlap_ = overlap > kApart;
    if (may_overlap_ || score.efficiency > 1) score.efficiency = std::min(1.0, score.efficiency / overlap);
    return score;
  }

  void require_spots(const SpotList& list) const {
    if (std::ssize(list.spots) > kMostSpots) {
      refuse("{}: {} spots are over the limit of {}", list.name, list.spots.size(), kMostSpots);
    }
    require_reach(list, path_.sum());
    if (std::ranges::all_of(list.spots, [](const Source& spot) { return spot.amplitude == 0; })) {
      refuse("{}: every spot has an intensity of 0", list.name);
    }
  }

  /// A spot that is far fainter than a frame's rounding is aimed at that, which keeps its ratios in a float's range.
  [[nodiscard]] std::vector<float> aims_of(const SpotList& list) const {
    constexpr float kFaintest = 1e-6F;
    std::vector<float> aims(list.spots.size());
    float full = 0;
    for (const Source& spot : list.spots) full = std::max(full, std::abs(spot.amplitude));
    for (size_t i = 0; i < aims.size(); ++i) {
      const float amplitude = std::abs(list.spots[i].amplitude);
      aims[i] = amplitude > 0 ? std::max(amplitude / full * trims_[i], kFaintest) : 0;
    }
    return aims;
  }

  /// Of a new list.
  void take(SpotList list) {
    list_ = std::move(list);
    path_.set_points(list_.spots);
    trims_.assign(count(), 1);
    aims_.assign(aims_of(list_));
    for (Buffer<Complex>* array : {&weights_, &values_, &phases_, &foreseen_, &kept_weights_, &kept_values_}) {
      array->resize(count());
    }
    may_overlap_ = true;
    stride_.clear();
    drifts_.resize(count());
    drifts_.zero();
  }

  Executor executor_;
  LightPath<Executor> path_;
  SpotList list_;
  std::vector<float> trims_;  ///< What a camera has corrected each amplitude by.
  float weight_per_aim_ = 1;
  bool may_overlap_ = true;
  Buffer<float> aims_{executor_.memory()}, new_aims_{executor_.memory()};
  Buffer<Complex> weights_{executor_.memory()}, values_{executor_.memory()}, phases_{executor_.memory()};
  /// Anderson's: each one's relative misses, then each one's next weights.
  Buffer<Complex> guesses_{executor_.memory()};
  // Of spots that move.
  std::vector<Stride> stride_, next_stride_;
  float onward_ = 0;
  Buffer<float> drifts_{executor_.memory()};  ///< Of each weight along its spot's phase, over a stride.
  Buffer<Complex> foreseen_{executor_.memory()};
  DeviceFrame trial_{executor_.memory()};
  // Of the best frame.
  DeviceFrame frame_{executor_.memory()};
  Buffer<Complex> kept_weights_{executor_.memory()}, kept_values_{executor_.memory()};
};

}  // namespace holosum::spots
