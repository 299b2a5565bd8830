#include "core/solve/guarded_sum.hpp"

#include "core/base/error.hpp"
#include "core/solve/lanes.hpp"
#include "core/solve/sampling.hpp"

namespace holosum {
namespace {

using engine::Readings;
using engine::Scheduler;
using engine::Share;
using engine::Tiles;

/// The planner spends 0.92 of the tolerance, so the errors may have 1 / 0.92^2 = 1.18 times the power that it expects.
constexpr double kSparePower = 1.15;

/// In the adjoint of noise, the envelopes have 0.35 to 0.55 of the values' power by Watch's measure.
constexpr double kSpareReceivedPower = 0.8;

/// Sources too close to be told apart share one error, which is then a single random number and not a mean of many.
constexpr int64_t kFewestPencils = 16;

/// A measured error scatters by up to a tenth, so a result is kept only under this share of the tolerance.
constexpr double kMeasuredShare = 0.88;

/// The terms in double that a check may take, and the fewest and the most places that it looks at.
constexpr double kCheckedTerms = 1 << 26;
constexpr double kFewestTexels = 512, kMostTexels = 1 << 18, kFewestSources = 256, kMostSources = 4096;

void require_finite(const Readings& readings, const char* what) {
  if (readings.not_finite) throw InputError(std::string(what) + " a value that is not a finite number");
}

}  // namespace

struct GuardedSum::Attempt {
  std::function<void(const EngineOptions&, Tiles, const Receivers&)> run;
  std::function<std::vector<engine::Exact>(std::span<const int64_t>)> exact;
  int64_t places;
};

GuardedSum::GuardedSum(engine::Kernels& kernels)
    : kernels_(kernels), sum_(kernels), spare_(kernels), weighed_(kernels.memory()), second_(kernels.memory()) {}

void GuardedSum::evaluate(const Problem& problem, DeviceSpan<Complex> field, Scheduler& scheduler, Share share) {
  planned_.reset();
  sum_.sum_once(problem, field, scheduler, share);
  allotment_ = sum_.allotment();
  const Readings readings = sum_.readings();
  if (is_suspect(readings, field, scheduler)) mend_forward(problem, field, readings.expected, scheduler);
}

void GuardedSum::survey(const Problem& problem) {
  planned_.reset();
  sum_.survey(problem);
  allotment_ = sum_.allotment();
}

void GuardedSum::set_points(const Problem& problem, Scheduler& scheduler) {
  planned_.reset();
  sum_.set_points(problem, scheduler);
  allotment_ = sum_.allotment();
  planned_ = problem;
}

void GuardedSum::forward(DeviceSpan<const Complex> weights, DeviceSpan<Complex> field, Scheduler& scheduler,
                         Share share) {
  sum_.forward(weights, field, scheduler, share);
  allotment_ = sum_.allotment();
  if (scheduler.may_queue() && !allotment_.needs_watching) return;
  const Readings readings = sum_.readings();
  require_finite(readings, "the weights hold");
  if (is_suspect(readings, field, scheduler))
    mend_forward(weighed(weights, scheduler), field, readings.expected, scheduler);
}

void GuardedSum::adjoint(DeviceSpan<const Complex> field, const Receivers& receivers, Scheduler& scheduler,
                         Share share) {
  clear(kernels_.memory(), receivers.values);
  clear(kernels_.memory(), receivers.slopes);
  sum_.adjoint(field, receivers, scheduler, share);
  allotment_ = sum_.allotment();
  if (scheduler.may_queue() && !allotment_.needs_watching) return;
  const Readings readings = sum_.readings();
  require_finite(readings, "the field holds");
  if (readings.pencils > 0 && (readings.pencils < kFewestPencils || readings.excess > 0 ||
                               readings.observed > kSpareReceivedPower * readings.result)) {
    mend(adjoint_attempt(field, scheduler), planned_.value().options, receivers, 0, scheduler);
  }
}

Problem GuardedSum::weighed(DeviceSpan<const Complex> weights, Scheduler& scheduler) {
  Problem problem = planned_.value();
  const int64_t count = std::ssize(problem.sources);
  weighed_.resize(count);
  run_lanes(kernels_, scheduler, engine::RestateWork{problem.sources, weights.data(), 0, 0, weighed_.data()}, count,
            4 * count);
  problem.sources = weighed_.span();
  return problem;
}

GuardedSum::Attempt GuardedSum::forward_attempt(const Problem& problem, Scheduler& scheduler) {
  // With no plan to keep, its memory serves again.
  BatchedSum& other = planned_ ? spare_ : sum_;
  return {[=, &other, &scheduler](const EngineOptions& options, Tiles tiles, const Receivers& to) {
            other.sum_once({problem.sources, problem.sum, options}, to.values, scheduler, {0, 0}, tiles);
          },
          [=, this, &scheduler](std::span<const int64_t> texels) {
            return engine::Reference(kernels_).forward(problem.sources, problem.sum, texels, scheduler);
          },
          std::llround(
              std::clamp(kCheckedTerms / static_cast<double>(problem.sources.size() + 1), kFewestTexels, kMostTexels))};
}

GuardedSum::Attempt GuardedSum::adjoint_attempt(DeviceSpan<const Complex> field, Scheduler& scheduler) {
  const Problem problem = planned_.value();
  const double footprint = 1 + sum_.allotment().counts.source_texels / static_cast<double>(problem.sources.size());
  return {[=, this, &scheduler](const EngineOptions& options, Tiles tiles, const Receivers& to) {
            clear(kernels_.memory(), to.values);
            spare_.set_points({problem.sources, problem.sum, options}, scheduler, tiles);
            spare_.adjoint(field, to, scheduler, {0, 0});
          },
          [=, this, &scheduler](std::span<const int64_t> chosen) {
            return engine::Reference(kernels_).adjoint(problem.sources, problem.sum, field, chosen, scheduler);
          },
          std::llround(std::clamp(kCheckedTerms / 8 / footprint, kFewestSources, kMostSources))};
}

// Errors follow the light in the envelopes, and the tolerance follows that in the result or in the sources one by one.
bool GuardedSum::is_suspect(const Readings& readings, DeviceSpan<const Complex> result, Scheduler& scheduler) {
  if (readings.crowded || readings.excess > 0) return true;
  if (readings.look_random() || readings.at_worst <= kSparePower * readings.expected) return false;
  return readings.at_worst > kSparePower * sum_.power_of(result, scheduler);
}

Misfit GuardedSum::measure(const Attempt& attempt, const EngineOptions& options, DeviceSpan<const Complex> result,
                           Scheduler& scheduler, std::optional<double> incoherent) {
  second_.resize_exactly(result.size());
  attempt.run(options, Tiles::kShifted, {second_.span()});
  const Comparison comparison(kernels_, scheduler, result, second_.span());
  // The difference holds the errors of both, so if it is within the tolerance there is no need to tell them apart.
  const Misfit of_both{comparison.discord(), comparison.power(), incoherent.value_or(0)};
  if (incoherent && of_both.error() <= kMeasuredShare * options.tolerance) return of_both;
  return comparison.measure(attempt.places, attempt.exact);
}

// Each round aims at half of what would just do. Returns false if even the direct method misses the tolerance.
bool GuardedSum::mend(const Attempt& attempt, EngineOptions options, const Receivers& result, double incoherent,
                      Scheduler& scheduler) {
  const double allowed = kMeasuredShare * options.tolerance;
  allotment_.counts.checked = true;
  for (double error = 0; (error = measure(attempt, options, result.values, scheduler, incoherent).error()) > allowed;) {
    if (allotment_.counts.envelope_sources == 0) return false;
    options.tolerance *= 0.5 * allowed / error;
    attempt.run(options, Tiles::kBest, result);
    const int64_t repeats = allotment_.counts.repeats + 1;
    allotment_ = (planned_ ? spare_ : sum_).allotment();
    allotment_.counts.checked = true;
    allotment_.counts.repeats = repeats;
  }
  return true;
}

void GuardedSum::mend_forward(const Problem& problem, DeviceSpan<Complex> field, double incoherent,
                              Scheduler& scheduler) {
  if (mend(forward_attempt(problem, scheduler), problem.options, {field}, incoherent, scheduler)) return;
  engine::Reference(kernels_).forward(problem.sources, problem.sum, field, scheduler);
  ++allotment_.counts.repeats;
}

Misfit GuardedSum::verify(const Problem& problem, DeviceSpan<const Complex> field, Scheduler& scheduler) {
  return measure(forward_attempt(problem, scheduler), problem.options, field, scheduler);
}

Misfit GuardedSum::verify_adjoint(DeviceSpan<const Complex> field, DeviceSpan<const Complex> values,
                                  Scheduler& scheduler) {
  return measure(adjoint_attempt(field, scheduler), planned_.value().options, values, scheduler);
}

}  // namespace holosum
