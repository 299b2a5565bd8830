// The SpotSolver, on either executor: weighted Gerchberg-Saxton in two parts.
//
// While it *gathers* light, each spot's weight takes the phase that the spot turned out to have, with momentum, and its
// magnitude makes up for some of the spot's shortfall. While it *settles*, each weight is moved by what its spot lacks,
// and Anderson mixing makes that converge. Adding to a weight, unlike scaling it, can also cancel a ghost that falls on
// a weak spot, and can hold a spot's phase.
//
// Spots that *move* only settle. Their weights have a drift, which is learnt from the corrections, so that the first
// frame of a move that goes on as the last one did is already even. Where it is not, the phases give way.
#pragma once

#include <algorithm>

#include "core/io/read/input.hpp"
#include "core/optics/encoding.hpp"
#include "core/solve/spots/anderson.hpp"
#include "core/solve/spots/corrections.hpp"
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

/// Of a spot that is steered.
struct Course {
  float from, by;  ///< Its phase, in turns.
  Complex weight;  ///< At the end: against that phase, and over the usual one.
};

template <class Executor>
class SolverOn final : public SpotSolver {
 public:
  SolverOn(const Executor& executor, SpotParts parts) : executor_(executor), path_(executor, std::move(parts)) {}

  void set_up(const Setup& setup, const EngineOptions& options) override {
    list_ = {};
    corrections_ = {};
    path_.set(setup, options);
  }

  SpotScore solve(SpotList list, int steps, uint64_t seed, int64_t variant, const SpotMonitor& monitor) override {
    require_spots(list, sum());
    require_apart(list, sum());
    take(std::move(list));
    const int starts = count_starts();
    const int gathering = list_.holds_phases ? 0 : static_cast<int>(kGatheringShare * steps);
    const double work = steps + (starts - 1) * gathering;
    double best = -1;
    for (int start = 0; start < starts; ++start) {
      set_out(start == 0 ? seed : random_bits(seed, start), variant == 0 && start == 0);
      for (int step = 0; step < gathering; ++step) {
        gather(step, monitor.stop);
        if (monitor.on_step) monitor.on_step((start * gathering + step + 1) / work);
      }
      show(weights_, monitor.stop);
      if (starts == 1) break;
      const Tally all = tally(view(false));
      if (const double merit = all.light * std::pow(all.score().uniformity, 0.25); merit > best) {
        best = merit;
        kept_weights_.copy(weights_.span());
      }
    }
    if (starts > 1) {
      weights_.copy(kept_weights_.span());
      show(weights_, monitor.stop);
    }
    return counted_once(
        settle({steps - gathering, kPerfectlyEven}, view(list_.holds_phases), monitor, starts * gathering / work)
            .score);
  }

  SpotScore move(SpotList list, const SpotGoal& goal, const SpotMonitor& monitor) override {
    if (list.spots.size() != list_.spots.size()) {
      refuse(
          "{}: there are {} spots, and there were {}. Spots that move keep their rows: to switch one off, give it an "
          "intensity of 0",
          list.name, list.spots.size(), list_.spots.size());
    }
    const SpotScales before = scales_;
    Motion motion;
    // The host checks the list while the device works on its first frame.
    try {
      motion = compare_lists(list_.spots, list.spots, stride_, next_stride_);
      if (motion.amplitudes_change && !goal.progress) require_spots(list, sum());
      scale_for(list, goal, motion, monitor.stop);
      path_.set_points(list, true);
      foresee_weights(list, goal, motion);
      show(foreseen_, monitor.stop);
      if (!goal.progress) require_spots(list, sum());
      if (!goal.progress) require_apart(list, sum());
    } catch (const InputError&) {
      scales_ = before;
      path_.set_points(list_);
      require_spots(list, sum());
      throw;
    }
    list_ = std::move(list);
    if (aims_change(motion)) std::swap(aims_, new_aims_);
    if (motion.amplitudes_change || dark_.size() > 0) dark_.assign(find_dark(list_, spot_size()));
    std::swap(stride_, next_stride_);
    std::swap(before_, kept_values_);
    corrections_.end_rounds();
    weights_.copy(foreseen_.span());

    SpotsView spots = view(true);
    spots.slack = static_cast<float>(goal.slack);
    spots.before = before_.data();
    if (motion.amplitudes_change) forget_values(new_aims_.data());
    Settled settled = settle(goal, spots, monitor);
    learn(goal, motion, settled);
    const float wanted = scales_.held > 0 ? scales_.held : before.value * scales_.amplitude / before.amplitude;
    settled.score.depth = square(scales_.value / wanted);
    return counted_once(settled.score);
  }

  SpotScore correct(std::span<const double> measured, double gain, int steps, const SpotMonitor& monitor,
                    std::vector<std::string>& notes) override {
    notes = corrections_.learn(measured, gain, list_, spot_size());
    samples_.assign(corrections_.samples());
    sample_starts_.assign(corrections_.starts());
    weights_.copy(kept_weights_.span());
    foresee_weights(list_, {}, {});
    std::swap(aims_, new_aims_);
    weights_.copy(foreseen_.span());
    show(weights_, monitor.stop);
    return counted_once(settle({steps}, view(list_.holds_phases), monitor).score);
  }

  SpotScore judge(SpotList list, Levels frame) override {
    require_spots(list, sum());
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
    return {list_, weights_.to_host(), phases_.to_host(), kept_values_.to_host(), scales_};
  }

  void recall(const SpotMemory& memory) override {
    take(memory.list, memory.scales);
    weights_.assign(memory.weights);
    kept_weights_.copy(weights_.span());
    phases_.assign(memory.phases);
    kept_values_.assign(memory.values);
  }

  SpotMemory try_out(SpotList list, int steps, uint64_t seed, const SpotMonitor& monitor) override {
    const SpotMemory before = memory();
    require_spots(list, sum());
    require_apart(list, sum());
    std::swap(frame_, aside_);
    solve(std::move(list), steps, seed, 0, monitor);
    std::swap(frame_, aside_);
    SpotMemory found = memory();
    recall(before);
    return found;
  }

  void steer(const SpotMemory& end) override {
    const std::vector<Complex> phases = phases_.to_host();
    std::vector<Course> courses(end.phases.size());
    // All the phases may end turned by any one angle.
    Complex common{1e-20F, 0};
    for (size_t i = 0; i < courses.size(); ++i) common = common + phases[i] * conjugate(end.phases[i]);
    for (size_t i = 0; i < courses.size(); ++i) {
      courses[i] = {argument_turns(phases[i]), argument_turns(end.phases[i] * common * conjugate(phases[i])),
                    end.weights[i] * conjugate(end.phases[i]) * (1 / end.scales.weight)};
    }
    courses_.assign(courses);
    end_amplitude_ = end.scales.amplitude;
    progress_ = 0;
  }

  // A buffer that shrinks keeps its first values.
  void keep_first(int64_t first) override {
    if (first >= count()) return;
    list_.spots.resize(first);
    if (!list_.shapes.empty()) list_.shapes.resize(first);
    if (!stride_.empty()) stride_.resize(first);
    resize_arrays();
    path_.set_points(list_);
    dark_.assign(find_dark(list_, spot_size()));
  }

  [[nodiscard]] const Sum& sum() const override { return path_.sum(); }
  [[nodiscard]] Triple spot_size() const override {
    const auto [x, y, z] = spots::spot_size(list_.spots, sum());
    return {x * path_.widening(), y * path_.widening(), z * square(path_.widening())};
  }
  [[nodiscard]] std::optional<Triple> zero_order() const override {
    return geometry_of(sum()).zero_order(path_.modulation(), 0);
  }
  [[nodiscard]] const SpotList& list() const override { return list_; }
  [[nodiscard]] const DeviceFrame& frame() const override { return frame_; }

  [[nodiscard]] std::vector<Complex> values() const override {
    std::vector<Complex> found = kept_values_.to_host();
    for (Complex& value : found) value = value * path_.per_value();
    return found;
  }

  std::vector<Complex> light_at(const SpotList& places) override {
    const Buffer<Complex> found(executor_.memory(), places.spots.size());
    path_.set_points(places);
    path_.adjoint(path_.light_of(frame_), found.span(), {});
    path_.set_points(list_);
    return found.to_host();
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

  /// The same for a kernel to read, so that the host need not wait.
  const Tally* tally_on_device(const SpotsView& spots) {
    const auto of_spot = [=] HOLOSUM_HD(int64_t i) { return Tally::of(spots, i); };
    executor_.reduce_to_parts("tally spots", count(), Tally{}, of_spot, std::plus{}, tallies_);
    while (tallies_.size() > 1) {
      std::swap(tallies_, tally_parts_);
      const Tally* const parts = tally_parts_.data();
      const auto of_part = [=] HOLOSUM_HD(int64_t i) { return parts[i]; };
      executor_.reduce_to_parts("tally parts", std::ssize(tally_parts_), Tally{}, of_part, std::plus{}, tallies_);
    }
    return tallies_.data();
  }

  /// The first phases and weights. With `may_be_ordered`, evenly spaced rows get a quadratic phase.
  void set_out(uint64_t seed, bool may_be_ordered) {
    std::vector<Complex> phases(count());
    if (list_.holds_phases) {
      const auto own = [](const Source& spot) { return phasor(fraction_of_turn(spot.phase / kTwoPi)); };
      std::ranges::transform(list_.spots, phases.begin(), own);
    } else {
      std::ranges::transform(first_phases(list_.spots, seed, may_be_ordered && sum().fourier_lens), phases.begin(),
                             phasor);
    }
    phases_.assign(phases);
    const SpotsView spots = view(list_.holds_phases);
    executor_.for_each("first weights", count(), [=] HOLOSUM_HD(int64_t i) {
      spots.weights[i] = spots.phases[i] * (spots.aims[i] / spots.response(i));
    });
  }

  void gather(int step, const std::stop_token& stop) {
    constexpr float kEvening = 0.6F, kMomentum = 0.7F;
    path_.show(weights_.span(), 0, path_.can_be_ideal() ? nullptr : &trial_, values_.span(), Care::kRough, stop);
    const SpotsView spots = view(false);
    const Tally* const all = tally_on_device(spots);
    const float momentum = step > 0 ? kMomentum : 0;
    executor_.for_each("gather light", count(), [=] HOLOSUM_HD(int64_t i) {
      if (spots.aims[i] == 0) return;
      const float usual = all->shortfall / all->count, scale = sqrtf(all->aims / all->weights);
      const Complex phase = spots.own_phase(i), turned = phase * conjugate(spots.phases[i]);
      const float growth = expf(kEvening * std::min(1.0F, std::max(-1.0F, spots.shortfall(i) - usual)));
      spots.weights[i] =
          phase * phasor(momentum * argument_turns(turned)) * (sqrtf(intensity(spots.weights[i])) * growth * scale);
      spots.phases[i] = phase;
    });
  }

  struct Settled {
    SpotScore score;
    double first_merit = 0;
  };

  /// The first frame has been shown already. `done` is the progress so far.
  Settled settle(const SpotGoal& goal, const SpotsView& spots, const SpotMonitor& monitor, double done = 0) {
    const bool moves = spots.before != nullptr;
    guesses_.resize(2 * kGuesses * count());
    Anderson anderson;
    Settled settled;
    double best = std::numeric_limits<double>::lowest();
    float scale = 0;
    for (int step = 0;; ++step) {
      if (step > 0) show(weights_, monitor.stop);
      const Tally all = tally(spots);
      const Levelling levelling = levelling_of(all);
      const double merit = merit_of(all, levelling, goal);
      const bool better = step == 0 || merit > best;
      if (step == 0) settled.first_merit = merit;
      if (better) {
        best = merit;
        settled.score = all.score();
        scales_.weight = std::sqrt(all.weights / all.aims);
        scales_.value = all.level();
        std::swap(frame_, trial_);
        kept_weights_.copy(weights_.span());
        kept_values_.copy(values_.span());
      }
      if (step == 0 || scales_.held > 0) scale = all.pulls > 0 ? std::sqrt(all.weights / all.pulls) : 0;
      const bool last = step + 1 >= goal.steps || best >= goal.uniformity;
      // Spots that move go on from weights that have learnt from this frame too. That correction is not tried out, and
      // the drift repeats it: a whole one would overshoot.
      const float stride = last ? 0.7F : spots.holding ? 1.0F : 1.2F;
      if (!last || (moves && better)) improve(spots, all, levelling, stride * scale, anderson, last);
      if (monitor.on_step) monitor.on_step(last ? 1 : std::lerp(done, 1.0, (step + 1.0) / goal.steps));
      if (!last) continue;
      if (!better) weights_.copy(kept_weights_.span());
      if (!spots.holding) hold_phases();
      return settled;
    }
  }

  /// The value that an aim of 1 should have, and the factor on all the weights that would give it.
  struct Levelling {
    float wanted, growth = 1;
  };

  /// `stride` turns what a value lacks into a weight.
  void improve(const SpotsView& spots, const Tally& all, const Levelling& levelling, float stride, Anderson& anderson,
               bool last) {
    const float level = all.level(), usual = std::sqrt(all.aims / all.count);
    const int64_t length = count();
    const int place = anderson.next_place(), guesses = anderson.guesses();
    const auto next_weight = [=] HOLOSUM_HD(int64_t i) {
      if (spots.aims[i] == 0 && !spots.is_dark(i)) return Complex{};
      return (spots.weights[i] + spots.lack(i, level) * (stride / spots.response(i))) * levelling.growth;
    };
    if (last && guesses == 1) {  // There is nothing to mix, and so nothing to wait for.
      executor_.for_each("correct weights", length, [=] HOLOSUM_HD(int64_t i) { spots.weights[i] = next_weight(i); });
      return;
    }
    Complex *const misses = guesses_.data(), *const nexts = misses + kGuesses * length;
    const auto record = [=] HOLOSUM_HD(int64_t i) {
      const Complex miss =
          spots.lack(i, levelling.wanted) * (1 / (level * (spots.aims[i] > 0 ? spots.aims[i] : usual)));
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

  /// Each weight goes on drifting, changes as its aim does, and follows its course if it has one.
  void foresee_weights(const SpotList& list, const SpotGoal& goal, const Motion& motion) {
    if (aims_change(motion)) find_aims(list, new_aims_);
    const SpotsView spots = view(true);
    const float* const aims = aims_change(motion) ? new_aims_.data() : aims_.data();
    const Complex* const drifts = drifts_.data();
    Complex* const foreseen = foreseen_.data();
    const Course* const courses = courses_.data();
    const int64_t steered = goal.progress ? std::ssize(courses_) : 0;
    const auto progress = static_cast<float>(goal.progress.value_or(0));
    // The end's weights take over by equal parts. They have no ceiling, so they do not suit a depth that is held.
    const float blend = goal.depth || progress <= progress_ ? 0 : (progress - progress_) / (1 - progress_);
    const float onward = motion.onward, per_aim = scales_.weight,
                per_end = per_aim * end_amplitude_ / scales_.amplitude;
    progress_ = progress;
    executor_.for_each("foresee weights", count(), [=] HOLOSUM_HD(int64_t i) {
      Complex weight = spots.weights[i] * conjugate(spots.phases[i]) + drifts[i] * onward;
      if (spots.aims[i] > 0) {
        weight = weight * (aims[i] / spots.aims[i]);
      } else if (aims[i] > 0) {
        weight = {aims[i] * per_aim / spots.response(i), 0};
      }
      if (i < steered) {
        spots.phases[i] = phasor(courses[i].from + progress * courses[i].by);
        weight = weight * (1 - blend) + courses[i].weight * (blend * per_end);
      }
      foreseen[i] = weight * spots.phases[i];
    });
  }

  /// After a move. One whose first frame was uneven may be holding phases that leave no way to be even. They then give
  /// way to the spots' own. The weights relax a little too, or they would grow in ways that do not change the frame.
  void learn(const SpotGoal& goal, const Motion& motion, const Settled& settled) {
    constexpr double kEven = 0.96;
    constexpr float kLearning = 0.9F, kDoubt = 0.5F, kRelaxing = 0.03F;
    const bool steered = goal.progress.has_value();
    const bool on_track = steered || goal.slack == 0 || settled.first_merit >= std::min(goal.uniformity, kEven);
    const float keeping = motion.onward * (on_track ? 1 : kDoubt);
    const float learning = motion.amplitudes_change && !steered ? 0 : on_track ? kLearning : kDoubt;
    const auto give = static_cast<float>(on_track ? 0 : goal.slack / kTwoPi);
    const float relaxing = scales_.held > 0 ? 0 : kRelaxing, per_aim = scales_.weight;
    SpotsView spots = view(true);
    spots.values = kept_values_.data();
    const Complex* const foreseen = foreseen_.data();
    Complex* const drifts = drifts_.data();
    executor_.for_each("learn from move", count(), [=] HOLOSUM_HD(int64_t i) {
      const Complex phase = spots.phases[i], missed = (spots.weights[i] - foreseen[i]) * conjugate(phase);
      const Complex drift = drifts[i] * keeping + Complex{missed.re, steered ? missed.im : 0} * learning;
      drifts[i] = spots.aims[i] > 0 ? drift : Complex{};
      if (give == 0 || spots.aims[i] == 0) return;
      const Complex own = spots.own_phase(i);
      spots.weights[i] =
          spots.weights[i] * (1 - relaxing) + own * (relaxing * per_aim * spots.aims[i] / spots.response(i));
      spots.phases[i] =
          phasor(argument_turns(phase) + fminf(fmaxf(argument_turns(own * conjugate(phase)), -give), give));
    });
  }

  /// A spot that had no aim had no phase to turn from.
  void forget_values(const float* aims) {
    Complex* const before = before_.data();
    executor_.for_each("forget values", count(),
                       [=] HOLOSUM_HD(int64_t i) { before[i] = aims[i] > 0 ? before[i] : Complex{}; });
  }

  void hold_phases() {
    SpotsView spots = view(false);
    spots.values = kept_values_.data();
    executor_.for_each("hold phases", count(), [=] HOLOSUM_HD(int64_t i) { spots.phases[i] = spots.own_phase(i); });
  }

  /// A spot that is far fainter than a frame's rounding is aimed at that, which keeps its ratios in a float's range.
  void find_aims(const SpotList& list, Buffer<float>& aims) {
    constexpr float kFaintest = 1e-6F;
    spots_.assign(list.spots);
    CorrectionMap corrections = corrections_.map();
    corrections.samples = samples_.data();
    corrections.starts = sample_starts_.data();
    const Source* const spots = spots_.data();
    float* const found = aims.data();
    const float full = scales_.amplitude;
    executor_.for_each("aims", count(), [=] HOLOSUM_HD(int64_t i) {
      const float amplitude = fabsf(spots[i].amplitude);
      found[i] = amplitude > 0 ? fmaxf(amplitude / full * expf(corrections.at(spots[i])), +kFaintest) : 0;
    });
  }

 private:
  static constexpr double kGatheringShare = 0.45;
  static constexpr double kPerfectlyEven = 0.99995;  ///< To the four places that a uniformity is given to.

  /// Coarse levels leave a search in the first hollow that it meets, and the hollows of a few spots differ widely. So
  /// it starts several times, and goes on with the best.
  [[nodiscard]] int count_starts() const {
    constexpr int64_t kMostStarts = 12, kMostSpots = 128, kTexelsInAll = 1 << 24;
    if (!path_.has_coarse_phases() || list_.holds_phases || count() > kMostSpots) return 1;
    return static_cast<int>(std::clamp<int64_t>(kTexelsInAll / sum().grid.texels(), 1, kMostStarts));
  }

  [[nodiscard]] int64_t count() const { return std::ssize(list_.spots); }

  [[nodiscard]] SpotsView view(bool holding) const {
    return {aims_.data(),
            path_.responses(),
            weights_.data(),
            values_.data(),
            phases_.data(),
            path_.per_value(),
            holding,
            0,
            dark_.size() > 0 ? dark_.data() : nullptr};
  }

  void show(const Buffer<Complex>& weights, const std::stop_token& stop) {
    path_.show(weights.span(), scales_.ceiling, &trial_, values_.span(), Care::kExact, stop);
  }

  [[nodiscard]] bool aims_change(const Motion& motion) const {
    return motion.amplitudes_change || !corrections_.samples().empty();
  }

  /// Takes up or lets go of a depth, for a move to this list.
  void scale_for(const SpotList& list, const SpotGoal& goal, const Motion& motion, const std::stop_token& stop) {
    if (!goal.depth) {
      scales_.held = scales_.ceiling = 0;
      if (motion.amplitudes_change) scales_.amplitude = brightest(list);
      return;
    }
    if (scales_.held == 0) {
      // A first guess: the more light is left over, the more of the frame lies under the ceiling.
      const double surplus = 1 - *goal.depth * power_of(list) / power_of(list_);
      scales_.ceiling = path_.ceiling_for(weights_.span(), std::clamp(0.3 + 2 * surplus, 0.3, 0.9), stop);
      scales_.held = scales_.value;
    }
    scales_.held *= static_cast<float>(std::sqrt(*goal.depth));
  }

  /// Newton's step towards the depth that is held, unless all the light is in use and falls short of it.
  [[nodiscard]] Levelling levelling_of(const Tally& all) const {
    constexpr float kSpent = 0.02F, kFurthest = 0.4F;
    if (scales_.held == 0) return {all.level()};
    const float headroom = path_.headroom(), lacking = std::log(scales_.held / all.level());
    if (lacking > 0 && headroom < kSpent) return {all.level()};
    return {scales_.held, std::exp(std::clamp(lacking / std::max(headroom, kSpent), -kFurthest, kFurthest))};
  }

  /// The uniformity, or less if a dark spot has light, the depth is off, or a phase strays or turns too far.
  static double merit_of(const Tally& all, const Levelling& levelling, const SpotGoal& goal) {
    const SpotScore score = all.score();
    const double stray = all.stray * all.count / all.light, off = std::abs(square(all.level() / levelling.wanted) - 1);
    return std::min({score.uniformity, 1 - stray, 1 - 2 * off, 1 - (kTwoPi * all.astray - goal.slack) / 4,
                     score.turn > kMostTurn ? kLeastUniformity + kMostTurn - score.turn : 1});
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

  /// Of a new list, with the scales of an earlier frame if it had one.
  void take(SpotList list, const std::optional<SpotScales>& scales = {}) {
    list_ = std::move(list);
    scales_ = scales.value_or(SpotScales{brightest(list_)});
    path_.set_points(list_);
    resize_arrays();
    find_aims(list_, aims_);
    dark_.assign(find_dark(list_, spot_size()));
    may_overlap_ = true;
    stride_.clear();
    drifts_.zero();
  }

  void resize_arrays() {
    for (Buffer<Complex>* array :
         {&weights_, &values_, &phases_, &drifts_, &foreseen_, &before_, &kept_weights_, &kept_values_}) {
      array->resize(count());
    }
    aims_.resize(count());
    new_aims_.resize(count());
  }

  Executor executor_;
  LightPath<Executor> path_;
  SpotList list_;
  SpotScales scales_;
  bool may_overlap_ = true;
  Buffer<Source> spots_{executor_.memory()};
  Buffer<float> aims_{executor_.memory()}, new_aims_{executor_.memory()};
  Buffer<uint8_t> dark_{executor_.memory()};
  Buffer<Complex> weights_{executor_.memory()}, values_{executor_.memory()}, phases_{executor_.memory()};
  Buffer<Tally> tallies_{executor_.memory()}, tally_parts_{executor_.memory()};
  /// Anderson's: each one's relative misses, then each one's next weights.
  Buffer<Complex> guesses_{executor_.memory()};
  // A camera's, and their arrays.
  Corrections corrections_;
  Buffer<CorrectionMap::Sample> samples_{executor_.memory()};
  Buffer<uint32_t> sample_starts_{executor_.memory()};
  // Of spots that move.
  std::vector<Stride> stride_, next_stride_;
  Buffer<Complex> drifts_{executor_.memory()};  ///< Of each weight against its spot's phase, over a stride.
  Buffer<Complex> foreseen_{executor_.memory()}, before_{executor_.memory()};
  Buffer<Course> courses_{executor_.memory()};
  float progress_ = 0, end_amplitude_ = 1;
  DeviceFrame trial_{executor_.memory()}, aside_{executor_.memory()};
  // Of the best frame.
  DeviceFrame frame_{executor_.memory()};
  Buffer<Complex> kept_weights_{executor_.memory()}, kept_values_{executor_.memory()};
};

}  // namespace holosum::spots
