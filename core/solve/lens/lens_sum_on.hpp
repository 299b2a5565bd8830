// The sum behind a Fourier lens, on either executor.
#pragma once

#include <fmt/format.h>

#include <functional>

#include "core/base/stopwatch.hpp"
#include "core/solve/lens/reference.hpp"
#include "core/solve/lens/sheet_sum.hpp"
#include "core/solve/lens/texel_sum.hpp"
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
    if (plan.way == Way::kLines) lines_.set_points(plan, placed());
    if (plan.way == Way::kSheet) sheet_.set_points(plan, placed());
    if (plan.way == Way::kTexels) texels_.set_points(plan, placed(), hints);
    plan_ = &plan;
    Evaluation result = counts();
    result.evaluate_ms = watch.elapsed_ms();
    return result;
  }

  Evaluation forward(DeviceSpan<const Complex> weights, DeviceSpan<Complex> field, const Monitor& monitor) override {
    if (!monitor.queue) require_finite(weights, "a weight");
    return emit(weights, field, Start::kFromZero, monitor);
  }

  // K's derivatives by X, Y and Z are K times i k x / f, i k y / f and i k (n - sqrt(n^2 - u^2 - v^2)). So each slope
  // is the adjoint of the field times such a factor.
  Evaluation adjoint(DeviceSpan<const Complex> field, const Receivers& receivers, const Monitor& monitor) override {
    if (!monitor.queue) require_finite(field, "a texel of the field");
    Evaluation result = receive(field.data(), receivers.values, monitor);
    for (int along = 0; along < 3 && !receivers.slopes.empty(); ++along) {
      tilted_.resize(field.size());
      weights_.resize(sources_.size());
      Complex *const tilted = tilted_.data(), *const values = weights_.data(), *const slopes = receivers.slopes.data();
      const LensAxes axes = plan_->axes;
      const LensAxis across = axes.x, down = axes.y;
      const auto per_metre = static_cast<float>(-kTwoPi / sum_.wavelength);
      const float* const step = receivers.axes.steps[along];
      const float by_x = per_metre * step[0], by_y = per_metre * step[1], by_z = per_metre * step[2];
      executor_.for_each("tilt field", across.texels, down.texels, [=] HOLOSUM_HD(int64_t column, int64_t row) {
        const float x = across.slope(column), y = down.slope(row);
        const int64_t i = row * across.texels + column;
        tilted[i] = field[i] * Complex{0, by_x * x + by_y * y + by_z * axes.depth(x * x + y * y)};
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

  void set_rough(bool rough) override { lines_.rough = rough_ = rough; }

  // The rest is public only because CUDA allows no device lambda in a private function.

  /// to = from times each source's share of a layer, added to what is there if `add`.
  void share_out(int layer, const Complex* from, Complex* to, bool add) {
    const Layers all = layers();
    const auto place = static_cast<float>(all.place(layer));
    const Placed own = placed();
    executor_.for_each("share out", std::ssize(order_), [=] HOLOSUM_HD(int64_t k) {
      const uint32_t i = own.order[k];
      to[i] = (add ? to[i] : Complex{}) + from[i] * all.share(place, own.sources[i].z);
    });
  }

  /// The same with the rest of the wave at a layer's Z, or its conjugate for a `sign` of -1.
  void apply_rest(int layer, float sign, const Complex* from, Complex* to, bool add) {
    const LensAxes axes = plan_->axes;
    const float z = sign * static_cast<float>(layers().middle + layers().half * layers().place(layer));
    executor_.for_each("rest of wave", axes.x.texels, axes.y.texels, [=] HOLOSUM_HD(int64_t column, int64_t row) {
      const int64_t i = row * axes.x.texels + column;
      to[i] = (add ? to[i] : Complex{}) + from[i] * axes.rest(column, row, z);
    });
  }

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
  [[nodiscard]] const Layers& layers() const { return rough_ ? plan_->rough_layers : plan_->layers; }
  /// call(the sum of the plan's way).
  template <class Call>
  auto by_way(Call call) {
    return plan_->way == Way::kLines ? call(lines_) : plan_->way == Way::kSheet ? call(sheet_) : call(texels_);
  }
  /// Of each layer.
  [[nodiscard]] int64_t parts() {
    return by_way([](const auto& sum) { return sum.pieces(); });
  }
  [[nodiscard]] Reference<Executor> reference(const std::stop_token& stop) const {
    return {executor_, sum_, placed(), std::ssize(order_), stop};
  }

  [[nodiscard]] Evaluation counts() const {
    const bool direct = plan_->way != Way::kSheet;
    Evaluation result{.engine = direct ? Engine::kDirect : Engine::kEnvelope};
    (direct ? result.direct_sources : result.envelope_sources) = std::ssize(order_);
    result.missing_sources = plan_->missing;
    result.source_texels = static_cast<double>(order_.size()) * static_cast<double>(sum_.grid.texels());
    return result;
  }

  Evaluation emit(DeviceSpan<const Complex> weights, DeviceSpan<Complex> field, Start start, const Monitor& monitor) {
    constexpr std::array kNames{"lines", "sheet", "texels"};
    if (parts() == 0 && start == Start::kFromZero) clear(executor_.memory(), field);
    const bool layered = make_room(), adds = start == Start::kFromField;
    return run(kNames[static_cast<size_t>(plan_->way)], monitor, [&](int layer, int64_t part) {
      if (layered && part == 0) share_out(layer, weights.data(), shared_.data(), false);
      by_way([&](auto& sum) {
        sum.forward(part, layered ? shared_.data() : weights.data(), layered ? layer_.data() : field.data(),
                    part > 0 || (adds && !layered));
      });
      if (layered && part + 1 == parts()) apply_rest(layer, 1, layer_.data(), field.data(), layer > 0 || adds);
    });
  }

  Evaluation receive(const Complex* field, DeviceSpan<Complex> values, const Monitor& monitor) {
    constexpr std::array kNames{"lines_adjoint", "sheet_adjoint", "texels_adjoint"};
    if (order_.size() < values.size()) clear(executor_.memory(), values);
    const bool layered = make_room();
    return run(kNames[static_cast<size_t>(plan_->way)], monitor, [&](int layer, int64_t part) {
      if (layered && part == 0) apply_rest(layer, -1, field, layer_.data(), false);
      by_way([&](auto& sum) {
        sum.adjoint(part, layered ? layer_.data() : field, layered ? shared_.data() : values.data());
      });
      if (layered && part + 1 == parts()) share_out(layer, shared_.data(), values.data(), layer > 0);
    });
  }

  /// For a layer. Returns whether there are any.
  bool make_room() {
    const bool layered = layers().count > 0;
    layer_.resize(layered ? sum_.grid.texels() : 0);
    shared_.resize(layered ? sources_.size() : 0);
    return layered;
  }

  /// Each piece counts as a launch. A caller that queues is still waited for now and then, so that it can stop.
  /// A search may queue one run after another, so the count goes on through those that are rough.
  Evaluation run(const char* name, const Monitor& monitor, const std::function<void(int layer, int64_t part)>& work) {
    constexpr int64_t kMostQueued = 16;
    Evaluation result = counts();
    const Stopwatch watch;
    const int64_t each = parts(), pieces = each * std::max(layers().count, 1);
    if (!rough_) queued_ = 0;
    for (int64_t piece = 0; piece < pieces; ++piece) {
      if (monitor.stop.stop_requested()) throw Cancelled();
      const double start_ms = watch.elapsed_ms();
      work(static_cast<int>(piece / each), piece % each);
      if (monitor.queue && ++queued_ % kMostQueued != 0) continue;
      executor_.memory().finish();
      result.launches.push_back(
          {name, start_ms, watch.elapsed_ms() - start_ms, std::nullopt, {0, 0, sum_.grid.width, sum_.grid.height}});
      if (monitor.on_launch) monitor.on_launch(result.launches.back(), (piece + 1.0) / pieces);
    }
    result.evaluate_ms = watch.elapsed_ms();
    return result;
  }

  Executor executor_;
  Planner planner_{Loops::kCosts};
  const Plan* plan_ = nullptr;
  Sum sum_;
  bool rough_ = false;
  int64_t queued_ = 0;
  LineSum<Executor, Loops> lines_{executor_};
  SheetSum<Executor, Transform, Loops> sheet_{executor_};
  TexelSum<Executor> texels_{executor_};
  Buffer<Complex> layer_{executor_.memory()},
      shared_{executor_.memory()};  ///< One layer's field, and its weights or values.
  Buffer<Source> sources_{executor_.memory()}, weighed_{executor_.memory()};
  Buffer<uint32_t> order_{executor_.memory()}, starts_{executor_.memory()};
  Buffer<Complex> weights_{executor_.memory()}, tilted_{executor_.memory()};
};

}  // namespace holosum::lens
