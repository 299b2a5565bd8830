#include "core/solve/fit/fit.hpp"

#include "core/io/read/input.hpp"
#include "core/optics/encoding.hpp"
#include "core/solve/fit/checks.hpp"
#include "core/solve/fit/descent.hpp"
#include "core/solve/fit/finder.hpp"
#include "core/solve/fit/result.hpp"
#include "core/solve/fit/zero_order.hpp"

namespace holosum::fit {
namespace {

using CameraStep = LeastSquares<Camera::kUnknowns>;

constexpr double kWorstError = 0.25, kDoubtfulError = 0.12;
constexpr float kFaintest = 5e-4F;  // Of the power, for a zero order that marks the axis.
constexpr float kUsualZeroOrder = 0.12F;

class Fit {
 public:
  Fit(Model& model, const Rig& rig, std::span<const Capture> captures, const Watch& watch)
      : model_(model), rig_(rig), captures_(captures), watch_(watch) {}

  Fitted run() {
    require_usable(rig_, captures_);
    share_out();
    const size_t knots = Knots::over(rig_.grid.width, rig_.grid.height).count();
    light_ = {std::vector<float>(knots), std::vector<float>(knots), {}, rig_.start.crosstalk.value()};
    find();
    descend();
    const double seen = misfit(fitted_, part_),
                 held_out = misfit(kept_, part_ == Part::kWhole ? part_ : Part::kKeptBack);
    require_no_outlier();
    judge(held_out);
    Fitted fitted{fitted_bench(rig_, light_, model_.maps(), camera_), notes_};
    fitted.bench.measurements[0].seen_error = seen;
    fitted.bench.measurements[0].held_out_error = held_out;
    fitted.bench.measurements[0].camera.black =
        double{camera_.values[Camera::kBlack]} / captures_[0].photograph.full_scale;
    return fitted;
  }

 private:
  /// A frame that was shown before only tells whether anything has moved.
  void share_out() {
    constexpr size_t kOneIn = 6;
    std::vector<int> distinct;
    for (int i = 0; i < std::ssize(captures_); ++i) {
      const auto twin =
          std::ranges::find(distinct, captures_[i].frame, [&](int j) -> auto& { return captures_[j].frame; });
      if (twin == distinct.end()) {
        distinct.push_back(i);
      } else if (const double pixels = drift(captures_[*twin], captures_[i]); pixels > drift_.pixels) {
        drift_ = {pixels, *twin, i};
      }
    }
    for (size_t i = 0; i < distinct.size(); ++i) (i % kOneIn == kOneIn - 1 ? kept_ : fitted_).push_back(distinct[i]);
    if (!kept_.empty()) return;
    kept_ = fitted_;
    part_ = Part::kFitted;
    notes_.push_back(
        fmt::format("With fewer than {} frames, the check is on parts of the same photographs, and says "
                    "little about other frames.",
                    kOneIn));
  }

  Sighting sight(const Rig& rig, const Scales& scales) {
    model_.set(rig, captures_);
    const std::array<int, 2> pair{fitted_[0], fitted_[1 % fitted_.size()]};
    std::array<std::vector<float>, 2> images;
    Camera sharp;
    sharp.values[1] = sharp.values[5] = static_cast<float>(2 * window_.unit() / std::ranges::min(window_.cell));
    for (const int i : {0, 1}) {
      model_.show(light_, pair[i]);
      images[i] = model_.image(sharp);
    }
    return find_camera(window_, images, {&captures_[pair[0]].photograph, &captures_[pair[1]].photograph}, scales,
                       watch_.stop);
  }

  /// Behind a lens, the opposite sign of phase looks just like a camera that is upside down.
  void find() {
    constexpr double kFound = 0.25, kBeyondDoubt = 0.8, kMostDrift = 0.3;
    Sighting found = sight(rig_, {rig_.camera_pitch});
    // Close to the modulator, the light of the wrong sign is alike enough to convince.
    if (found.correlation < kBeyondDoubt && !rig_.geometry.fourier_lens) {
      const Rig inverted = rig_.inverted();
      const Scales scales = found.correlation < kConvincing ? Scales{rig_.camera_pitch} : Scales{found.pitch, 1};
      if (const Sighting other = sight(inverted, scales); other.correlation > found.correlation) {
        found = other;
        rig_ = inverted;
        notes_.emplace_back(
            "The phase runs the other way than the settings say, and the bench allows for that. If it is --side that "
            "is wrong, mend it and fit again.");
      }
      model_.set(rig_, captures_);
    }
    if (found.correlation < kFound) {
      refuse("the light of its frame cannot be found in {}: the best correlation is {:.2f}. {}", captures_[0].name,
             found.correlation, advice());
    }
    camera_ = found.camera;
    if (drift_.pixels > kMostDrift * camera_.pixels_per_cell(window_, 0))
      refuse_moved(captures_[drift_.earlier], captures_[drift_.later]);
    camera_.values[Camera::kBlack] = static_cast<float>(Exposure::of(captures_[0].photograph).black);
    least_black_ = std::max(0.0F, camera_.values[Camera::kBlack] - captures_[0].photograph.full_scale / 32.0F);
    coarsest_ = std::max(1, static_cast<int>(std::lround(std::log2(found.cells) + 0.5)));
    align(coarsest_, coarsest_);
  }

  /// Moves the camera alone, on pictures with fewer and fewer halvings.
  void align(int coarsest, int finest) {
    constexpr int kSteps = 8;
    model_.show(light_, fitted_[0]);
    for (int halvings = coarsest; halvings >= finest; --halvings) {
      for (int step = 0; step < kSteps; ++step)
        move_camera(model_.compare(camera_, fitted_[0], halvings, part_).step, 1, Camera::kBend);
    }
  }

  /// The unknowns from `held` on stay as they are.
  void move_camera(CameraStep equations, double share, int held) {
    for (int i = held; i < Camera::kGain; ++i) equations.matrix[i][i] = 1e30;
    const CameraStep::Vector step = equations.solve(1e-3);
    for (int i = 0; i < held; ++i)
      camera_.values[i] += std::isfinite(step[i]) ? static_cast<float>(share * step[i]) : 0;
    camera_.values[Camera::kBlack] = std::max(camera_.values[Camera::kBlack], least_black_);
    camera_.values[Camera::kBlur] = std::clamp(camera_.values[Camera::kBlur], -0.3F, 10.0F);
  }

  // The pictures sharpen over the first part of the steps, while rougher frames join in. Each step takes one capture.
  void descend() {
    constexpr int kSteps = 320, kSharp = 105, kAxis = 135, kSettling = 190, kJudged = 255;
    Descent descent(rig_);
    for (int step = 0, next = 0; step < kSteps; ++step) {
      if (watch_.stop.stop_requested()) throw Cancelled();
      if (watch_.progress) watch_.progress(static_cast<double>(step) / kSteps);
      if (step == kAxis) find_axis();
      if (step == kJudged) judge_zero_order();
      const Pace pace{square(std::min(1.0F, static_cast<float>(kSteps - step) / (kSteps - kSettling))),
                      ceil_div(coarsest_ * std::max(0, kSharp - step), kSharp), has_zero_order_};
      const auto joined = static_cast<int>(std::ceil(fitted_.size() * std::min(1.0, 0.25 + 1.0 * step / kAxis)));
      next = (next + 1) % joined;
      const int capture = fitted_[next % 2 == 0 ? next / 2 : joined - 1 - next / 2];
      model_.show(light_, capture);
      const Comparison compared = model_.compare(camera_, capture, pace.halvings, part_);
      // A capture that fits worse than the rest holds something that the model lacks, and counts for less.
      usual_misfit_ = step == 0 ? compared.misfit() : usual_misfit_ * std::pow(compared.misfit() / usual_misfit_, 0.25);
      const auto weight = static_cast<float>(std::min(1.0, square(usual_misfit_ / compared.misfit())));
      Slopes slopes = model_.pull_back(weight);
      if (has_zero_order_ && rig_.geometry.fourier_lens) follow_zero_order(slopes.zero_order, pace.rate);
      descent.step(light_, std::move(slopes.light), pace);
      const auto held = step > kAxis ? Camera::kGain : pace.halvings > 1 ? Camera::kBend : Camera::kBlack;
      move_camera(steadied(compared.step, step), 0.5 * weight * std::sqrt(pace.rate), held);
    }
  }

  /// One capture's equations may leave an unknown nearly free, so their matrix is a running mean.
  const CameraStep& steadied(const CameraStep& latest, int step) {
    for (int i = 0; i < Camera::kUnknowns; ++i) {
      for (int j = 0; j < Camera::kUnknowns; ++j) {
        steady_.matrix[i][j] = std::lerp(steady_.matrix[i][j], latest.matrix[i][j], std::max(0.2, 1.0 / (step + 1)));
      }
    }
    steady_.right = latest.right;
    return steady_;
  }

  /// Moves the axis toward the zero order's spot, and no other light.
  void follow_zero_order(std::span<const Complex> slopes, float rate) {
    constexpr float kLongestStep = 0.02F;
    Sums<2> tilt = slopes_by_tilt(rig_, light_.zero_order, slopes);
    axis_.step(tilt.values, kLongestStep * rate);
    remove({{tilt[0], tilt[1]}});
  }

  /// Settles what the wavefront and the camera can trade between them, by the zero order.
  void find_axis() {
    std::vector<Complex> slopes(light_.beam.size());
    for (const int capture : fitted_) {
      model_.show(light_, capture);
      model_.compare(camera_, capture, 0, part_);
      std::ranges::transform(slopes, model_.pull_back(1.0F / fitted_.size()).zero_order, slopes.begin(), std::plus{});
    }
    const bool lens = rig_.geometry.fourier_lens.has_value();
    const Quartic excess = lens ? excess_against_spot(rig_, camera_, captures_) : excess_against_wave(rig_, slopes);
    // A missing wave of amplitude z adds about |z|^2 / 2 to the squared misfit, whose slope by it is then -z.
    const Complex zero_order = slope_without(rig_, excess, slopes) * -1;
    has_zero_order_ = lens || intensity(zero_order) > kFaintest;
    if (lens) {
      light_.zero_order = phasor(argument_turns(zero_order)) * kUsualZeroOrder;
    } else if (has_zero_order_) {
      light_.zero_order = zero_order;
    }
    remove(has_zero_order_ ? excess : excess_of_pitch());
    align(1, 0);
  }

  /// Failing a zero order, a camera whose scale is near its own is taken to have no relay that magnifies.
  [[nodiscard]] Quartic excess_of_pitch() const {
    constexpr double kUnmagnified = 0.03;
    const double pixels = camera_.pixels_per_cell(window_, 0) * camera_.pixels_per_cell(window_, 1);
    const double scale = std::sqrt(rig_.pitch(0) * rig_.pitch(1) / pixels) / rig_.camera_pitch.value_or(1);
    return std::abs(scale - 1) < kUnmagnified ? excess_of_scale(rig_, scale) : Quartic{};
  }

  void remove(const Quartic& excess) {
    remove_excess(rig_, excess, light_, camera_);
    removed_ = removed_ + excess;
  }

  /// Behind a lens, a spot that came to nothing was not the zero order. The tilt goes back to the least that fitted.
  void judge_zero_order() {
    if (intensity(light_.zero_order) > kFaintest) return;
    notes_.emplace_back(
        "No zero order was seen, so a tilt of the wavefront cannot be told from a shift of the camera.");
    light_.zero_order = {};
    has_zero_order_ = false;
    if (rig_.geometry.fourier_lens) remove(removed_ * -1);
  }

  /// Over all the light of some captures.
  double misfit(std::span<const int> captures, Part part) {
    Comparison total;
    for (const int capture : captures) {
      if (watch_.stop.stop_requested()) throw Cancelled();
      model_.show(light_, capture);
      total += checked_.emplace_back(capture, model_.compare(camera_, capture, 0, part)).second;
    }
    return total.misfit();
  }

  /// A dim photograph may miss by much with noise alone, but then its error is no larger than the others'.
  void require_no_outlier() {
    constexpr double kOutlying = 6;
    std::ranges::stable_sort(checked_, {},
                             [](const auto& own) { return std::isnan(own.second.error) ? 0 : own.second.error; });
    const Comparison& usual = checked_[checked_.size() / 2].second;
    for (const auto& [capture, own] : checked_) {
      if (!(own.misfit() > kWorstError && own.error > kOutlying * usual.error)) continue;
      refuse(
          "{} does not match its frame, which it misses by {:.0f}% where others miss by {:.0f}%. It is stale or "
          "misnamed, or the bench moved while it was taken",
          captures_[capture].name, 100 * own.misfit(), 100 * usual.misfit());
    }
  }

  /// Photographs of little contrast are never missed by much, so each must also fit its own frame far better than the
  /// frame before.
  void judge(double held_out) {
    constexpr double kOfChance = 0.6, kMostOfIt = 0.7;
    Comparison chance;
    for (const int capture : kept_) {
      model_.show(light_, capture > 0 ? capture - 1 : fitted_.back());
      chance += model_.compare(camera_, capture, 0, Part::kWhole);
    }
    const double limit = fitted_.size() > 1 ? std::min(kWorstError, kOfChance * chance.misfit()) : kWorstError;
    if (!(held_out <= limit)) {
      refuse("the fit failed: it misses photographs that it has not seen by {:.0f}%, and the limit is {:.0f}%. {}",
             100 * held_out, 100 * limit, advice());
    }
    if (held_out > kDoubtfulError) {
      notes_.push_back(
          fmt::format("The fit misses by {:.0f}%, so frames that are made through it will be noisy.", 100 * held_out));
    }
    if (const double share = chance.overlap / (kept_.size() * rig_.grid.texels());
        !rig_.geometry.fourier_lens && share < kMostOfIt) {
      notes_.push_back(fmt::format(
          "The camera sees only {:.0f}% of the modulator's image, and the rest of the bench is a guess.", 100 * share));
    }
  }

  [[nodiscard]] std::string advice() const {
    return fmt::format(
        "Check {}, --aperture and --two-pi, that each photograph belongs to its frame, and that the "
        "polarisation suits the modulator",
        rig_.geometry.fourier_lens ? "the camera's focus" : "--distance");
  }

  Model& model_;
  Rig rig_;
  std::span<const Capture> captures_;
  const Watch& watch_;
  const Window window_ = Window::of(rig_);
  std::vector<int> fitted_, kept_;
  Part part_ = Part::kWhole;
  struct {
    double pixels = 0;
    int earlier = 0, later = 0;
  } drift_;
  std::vector<std::pair<int, Comparison>> checked_;
  Light light_;
  Camera camera_;
  Quartic removed_;  ///< From the wavefront, in all.
  CameraStep steady_;
  Adam axis_;
  float least_black_ = 0;  ///< A lower one would flatten the photographs, until anything fitted them.
  double usual_misfit_ = 0;
  int coarsest_ = 0;  ///< The halvings that the fit starts at.
  bool has_zero_order_ = false;
  std::vector<std::string> notes_;
};

}  // namespace

Fitted fit_bench(Model& model, const Rig& rig, std::span<const Capture> captures, const Watch& watch) {
  return Fit(model, rig, captures, watch).run();
}

}  // namespace holosum::fit
