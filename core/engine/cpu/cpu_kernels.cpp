#include "core/engine/cpu/cpu_kernels.hpp"

#include "core/base/error.hpp"
#include "core/base/stopwatch.hpp"

namespace holosum {
namespace {

Complex term(const Source& s, double x, double y, double wavelength, const Cone& cone) {
  const double dx = x - s.x, dy = y - s.y, z = std::abs(s.z);
  const double w = footprint_weight(dx, z * cone.tan_x) * footprint_weight(dy, z * cone.tan_y);
  if (w == 0) return {};
  const double r = -std::copysign(std::sqrt(dx * dx + dy * dy + z * z), s.z);
  return phasor(fraction_of_turn(r / wavelength + s.phase / kTwoPi)) * static_cast<float>(s.amplitude * w / r);
}

class ScalarEvaluator final : public Evaluator {
 public:
  explicit ScalarEvaluator(const CpuExecutor& executor) : executor_(executor) {}

  Evaluation evaluate(DeviceSpan<const Source> sources, const Sum& sum, DeviceSpan<Complex> field, const EngineOptions&,
                      Start start, const Monitor& monitor) override {
    const Stopwatch watch;
    const Grid& grid = sum.grid;
    const Cone cone = light_cone(grid, sum.wavelength, sum.band_limit);
    Evaluation result;
    for (const Source& s : sources) {
      if (s.amplitude != 0) ++(std::abs(s.z) < near_depth(grid, cone) ? result.near_sources : result.direct_sources);
    }
    if (start == Start::kFromZero) std::ranges::fill(field, Complex{});
    executor_.pool().run(grid.height, [&](int64_t row) {
      if (monitor.stop.stop_requested()) throw Cancelled();
      for (const Source& s : sources) {
        const double z = std::abs(s.z);
        if (s.amplitude == 0 || z < near_depth(grid, cone) || std::abs(grid.y(row) - s.y) >= z * cone.tan_y) continue;
        const double last = std::min<double>(grid.width - 1, grid.column(s.x + z * cone.tan_x));
        for (int64_t i = std::clamp<double>(grid.column(s.x - z * cone.tan_x), 0, grid.width); i <= last; ++i) {
          Complex& texel = field[row * grid.width + i];
          texel = texel + term(s, grid.x(i), grid.y(row), sum.wavelength, cone);
        }
      }
    });
    result.evaluate_ms = watch.elapsed_ms();
    return result;
  }
  double measure_error(DeviceSpan<const Source>, const Sum&, DeviceSpan<const Complex>, const std::stop_token&) override {
    throw DeviceError("measuring the error is not built yet");
  }
  std::vector<Complex> sample(DeviceSpan<const Source>, const Sum&, std::span<const int64_t>,
                              const std::stop_token&) override {
    throw DeviceError("sampling the sum is not built yet");
  }
  double evaluate_textbook(DeviceSpan<const Source>, const Sum&, DeviceSpan<Complex>) override {
    throw DeviceError("the textbook kernel is not built yet");
  }

 private:
  CpuExecutor executor_;
};

}  // namespace

std::unique_ptr<Evaluator> make_cpu_evaluator(const CpuExecutor& executor) {
  return std::make_unique<ScalarEvaluator>(executor);
}

const char* cpu_instruction_set() { return "scalar"; }

}  // namespace holosum
