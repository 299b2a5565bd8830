// The sum behind a Fourier lens, on either executor.
#pragma once

#include <fmt/format.h>

#include <functional>

#include "core/base/stopwatch.hpp"
#include "core/solve/lens/reference.hpp"
#include "core/solve/lens/sheet_sum.hpp"
#include "core/solve/wave_sum.hpp"

namespace holosum::lens {

template <class Executor, class Transform, class Loops>
class LensSumOn final : public WaveSum {
 public:
  explicit LensSumOn(const Executor& executor) : executor_(executor) {}

  Evaluation evaluate(const Problem& problem, DeviceSpan<Complex> field, Start start, const Monitor& monitor) override {
    const double planning_ms = set_points(problem).evaluate_ms;
    Evaluation result = emit(own_weights(), field, start, monitor);
    result.evaluate_ms += planning_ms;
    return result;
  }

  Evaluation set_points(const Problem& problem) override {
    return copy_points(download(executor_.memory(), problem.sources), problem.sum, problem.options, {});
  }

  Evaluation copy_points(std::span<const Source> sources, const Sum& sum, const EngineOptions& options,
                         const PointHints& hints) override {
    const Stopwatch watch;
    plan_ = nullptr;
    const Plan& plan = planner_.plan(sources, sum, options, hints);
    sum_ = sum;
    sources_.assign(sources);
    if (!plan.kept) {
      order_.assign(plan.order);
      starts_.assign(plan.starts);
    }
    plan.by_lines ? lines_.set_points(plan, placed()) : sheet_.set_points(plan, placed());
    plan_ = &plan;
    Evaluation result = counts();
    result.evaluate_ms = watch.elapsed_ms();
    return result;
  }

  Evaluation forward(DeviceSpan<const Complex> weights, DeviceSpan<Complex> field, const Monitor& monitor) override {
    if (!monitor.queue) require_finite(weights, "a weight");
    return emit(weights, field, Start::kFromZero, monitor);
  }

  // K's derivatives by X, Y and Z are K times i k x / f, i k y / f and i k (x^2 + y^2) / (2 f^2). So each slope is the
  // adjoint of the field times such a factor.
  Evaluation adjoint(DeviceSpan<const Complex> field, const Receivers& receivers, const Monitor& monitor) override {
    if (!monitor.queue) require_finite(field, "a texel of the field");
    Evaluation result = receive(field.data(), receivers.values, monitor);
    for (int along = 0; along < 3 && !receivers.slopes.empty(); ++along) {
      tilted_.resize(field.size());
      weights_.resize(sources_.size());
      Complex *const tilted = tilted_.data(), *const values = weights_.data(), *const slopes = receivers.slopes.data();
      const LensAxis across = plan_->axes.x, down = plan_->axes.y;
      const auto per_metre = static_cast<float>(-kTwoPi / sum_.wavelength);
      const float* const step = receivers.axes.steps[along];
      const float by_x = per_metre * step[0], by_y = per_metre * step[1], by_z = per_metre * step[2];
      executor_.for_each("tilt field", across.texels, down.texels, [=] HOLOSUM_HD(int64_t column, int64_t row) {
        const float x = across.slope(column), y = down.slope(row);
        const int64_t i = row * across.texels + column;
        tilted[i] = field[i] * Complex{0, by_x * x + by_y * y + 0.5F * by_z * (x * x + y * y)};
      });
      result.evaluate_ms +=
          receive(tilted, weights_.span(), {.stop = monitor.stop, .queue = monitor.queue}).evaluate_ms;
      executor_.for_each("keep slopes", std::ssize(weights_),
                         [=] HOLOSUM_HD(int64_t i) { slopes[3 * i + along] = values[i]; });
    }
    return result;
  }

  Misfit verify(const Problem& problem, DeviceSpan<const Complex> field, const std::stop_token& stop) override {
    set_points(problem);
    return reference(stop).of_field(field, own_weights().data());
  }

  Misfit verify_adjoint(DeviceSpan<const Complex> field, DeviceSpan<const Complex> values,
                        const std::stop_token& stop) override {
    return reference(stop).of_values(field, values.data());
  }

  DeviceSpan<const Source> weighed(DeviceSpan<const Complex> weights) override {
    weighed_.resize(sources_.size());
    Source *const from = sources_.data(), *const to = weighed_.data();
    executor_.for_each("weigh sources", std::ssize(weighed_), [=] HOLOSUM_HD(int64_t i) {
      const Polar weight = polar_of(weights[i]);
      to[i] = {from[i].x, from[i].y, from[i].z, from[i].amplitude != 0 ? weight.magnitude : 0, weight.angle};
    });
    return weighed_.span();
  }

  // These two are public only because CUDA allows no device lambda in a private function.

  DeviceSpan<const Complex> own_weights() {
    weights_.resize(sources_.size());
    const Source* const sources = sources_.data();
    Complex* const weights = weights_.data();
    executor_.for_each("own weights", std::ssize(weights_), [=] HOLOSUM_HD(int64_t i) {
      weights[i] = Complex{cosf(sources[i].phase), sinf(sources[i].phase)} * sources[i].amplitude;
    });
    return weights_.span();
  }

  void require_finite(DeviceSpan<const Complex> values, const char* what) {
    const auto zero_if_finite = [=] HOLOSUM_HD(int64_t i) { return 0 * values[i].re + 0 * values[i].im; };
    if (executor_.reduce("finite", std::ssize(values), 0.0F, zero_if_finite, std::plus{}) != 0) {
      throw InputError(fmt::format("{} is not a finite number", what));
    }
  }

 private:
  [[nodiscard]] Placed placed() const { return {sources_.data(), order_.data(), starts_.data()}; }
  [[nodiscard]] int64_t pieces() const { return plan_->by_lines ? lines_.pieces() : sheet_.pieces(); }
  [[nodiscard]] Reference<Executor> reference(const std::stop_token& stop) const {
    return {executor_, sum_, placed(), std::ssize(order_), stop};
  }

  [[nodiscard]] Evaluation counts() const {
    Evaluation result{.engine = plan_->by_lines ? Engine::kDirect : Engine::kEnvelope};
    (plan_->by_lines ? result.direct_sources : result.envelope_sources) = std::ssize(order_);
    result.missing_sources = plan_->missing;
    result.source_texels = static_cast<double>(order_.size()) * static_cast<double>(sum_.grid.texels());
    return result;
  }

  Evaluation emit(DeviceSpan<const Complex> weights, DeviceSpan<Complex> field, Start start, const Monitor& monitor) {
    if (pieces() == 0 && start == Start::kFromZero) clear(executor_.memory(), field);
    return run(plan_->by_lines ? "lines" : "sheet", monitor, [&](int64_t piece) {
      const bool add = piece > 0 || start == Start::kFromField;
      plan_->by_lines ? lines_.forward(piece, weights.data(), field.data(), add)
                      : sheet_.forward(piece, weights.data(), field.data(), add);
    });
  }

  Evaluation receive(const Complex* field, DeviceSpan<Complex> values, const Monitor& monitor) {
    if (order_.size() < values.size()) clear(executor_.memory(), values);
    return run(plan_->by_lines ? "lines_adjoint" : "sheet_adjoint", monitor, [&](int64_t piece) {
      plan_->by_lines ? lines_.adjoint(piece, field, values.data()) : sheet_.adjoint(piece, field, values.data());
    });
  }

  /// Each piece counts as a launch. A caller that queues is still waited for now and then, so that it can stop.
  Evaluation run(const char* name, const Monitor& monitor, const std::function<void(int64_t)>& work) {
    constexpr int64_t kMostQueued = 16;
    Evaluation result = counts();
    const Stopwatch watch;
    for (int64_t piece = 0; piece < pieces(); ++piece) {
      if (monitor.stop.stop_requested()) throw Cancelled();
      const double start_ms = watch.elapsed_ms();
      work(piece);
      if (monitor.queue && (piece + 1) % kMostQueued != 0) continue;
      executor_.memory().finish();
      result.launches.push_back(
          {name, start_ms, watch.elapsed_ms() - start_ms, std::nullopt, {0, 0, sum_.grid.width, sum_.grid.height}});
      if (monitor.on_launch) monitor.on_launch(result.launches.back(), (piece + 1.0) / pieces());
    }
    result.evaluate_ms = watch.elapsed_ms();
    return result;
  }

  Executor executor_;
  Planner planner_{Loops::kCosts};
  const Plan* plan_ = nullptr;
  Sum sum_;
  LineSum<Executor, Loops> lines_{executor_};
  SheetSum<Executor, Transform, Loops> sheet_{executor_};
  Buffer<Source> sources_{executor_.memory()}, weighed_{executor_.memory()};
  Buffer<uint32_t> order_{executor_.memory()}, starts_{executor_.memory()};
  Buffer<Complex> weights_{executor_.memory()}, tilted_{executor_.memory()};
};

}  // namespace holosum::lens
