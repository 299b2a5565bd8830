#include "core/solve/near_sum.hpp"

#include "core/solve/lanes.hpp"

namespace holosum {
namespace {

using engine::Scheduler;
using engine::Share;

/// In near depths. The nearest source is then at 1.25 of them, where the sum is within 0.3% of the angular spectrum.
constexpr double kStandOff = 2.25;

/// The stand-off plane fades out over this many texels, over the band limit: 2.5 Fresnel zones of the way back.
constexpr double kRim = 32;

/// Light at grazing angles travels any distance sideways, and the plane has to end somewhere.
constexpr double kWidestMargin = 2048;

/// A coarse grid is at most half filled by the band. A sinc under a Gaussian of this width then has its band and the
/// band's copies 3.3 standard deviations from its edge, which leaves an error of 5e-4.
constexpr double kCoarseLimit = 0.5, kGaussianWidth = 2.1;
constexpr int kKernelReach = 8;

std::vector<float> interpolation_kernel(int factor, int reach) {
  std::vector<float> kernel(reach * factor + 1, 1);
  for (size_t i = 1; i < kernel.size(); ++i) {
    const double u = static_cast<double>(i) / factor;
    kernel[i] = static_cast<float>(std::sin(kPi * u) / (kPi * u) * std::exp(-square(u / kGaussianWidth) / 2));
  }
  return kernel;
}

}  // namespace

NearSum::NearSum(engine::Kernels& kernels, Propagator& propagator)
    : kernels_(kernels),
      propagator_(propagator),
      sum_(kernels),
      interpolation_{Buffer<float>(kernels.memory()), Buffer<float>(kernels.memory())},
      sources_(kernels.memory()),
      light_(kernels.memory()),
      carried_(kernels.memory()),
      half_way_(kernels.memory()),
      received_(kernels.memory()) {}

void NearSum::stand_off(const Problem& problem, Scheduler& scheduler) {
  const Sum& sum = problem.sum;
  const Grid& grid = sum.grid;
  const Cone cone = light_cone(grid, sum.wavelength, sum.band_limit);
  const double depth = near_depth(grid, sum.wavelength, sum.band_limit);
  distance_ = kStandOff * depth;

  // Only the light within a footprint's reach of the hologram comes back onto it.
  std::array<double, 2> limit{sum.band_limit.value().x, sum.band_limit.value().y};
  std::array<int64_t, 2> margin{};
  for (int a = 0; a < 2; ++a) {
    Axis& axis = axes_[a];
    axis.factor = std::max(1, static_cast<int>(kCoarseLimit / limit[a]));
    axis.reach = axis.factor > 1 ? kKernelReach : 0;
    axis.fine = a == 0 ? grid.width : grid.height;
    axis.coarse = ceil_div<int64_t>(axis.fine - 1, axis.factor) + 1 + 2 * axis.reach;
    limit[a] *= axis.factor;
    axis.per_rim = static_cast<float>(limit[a] / kRim);
    const double travel = distance_ * (a == 0 ? cone.tan_x / grid.pitch_x : cone.tan_y / grid.pitch_y) / axis.factor;
    margin[a] = std::llround(std::min(travel, kWidestMargin) + kRim / limit[a]);
    interpolation_[a].assign(interpolation_kernel(axis.factor, axis.reach));
  }
  const auto middle = [](const Axis& axis) {
    return (0.5 * static_cast<double>(axis.coarse - 1) - axis.reach) * axis.factor;
  };
  coarse_ = {
      axes_[0].coarse,          axes_[1].coarse,         grid.pitch_x * axes_[0].factor, grid.pitch_y * axes_[1].factor,
      grid.x(middle(axes_[0])), grid.y(middle(axes_[1]))};
  Grid plane = coarse_;
  plane.width += 2 * margin[0];
  plane.height += 2 * margin[1];

  const int64_t count = std::ssize(problem.sources);
  sources_.resize(count);
  light_.resize(plane.texels());
  run_lanes(kernels_, scheduler, engine::RestateWork{problem.sources, nullptr, depth, distance_, sources_.data()},
            count, 4 * count);
  problem_ = {sources_.span(), {plane, sum.wavelength, BandLimit{limit[0], limit[1]}}, problem.options};
  problem_.sum.visibility = sum.visibility;
}

void NearSum::taper(DeviceSpan<Complex> light, Scheduler& scheduler) {
  const Grid& plane = problem_.sum.grid;
  const engine::TaperWork work{{plane.width, plane.height}, light.data(), {axes_[0].per_rim, axes_[1].per_rim}};
  run_lanes(kernels_, scheduler, work, plane.texels(), plane.texels());
}

// From the coarse grid, x goes first. The last step adds to the field.
void NearSum::resample(int a, bool to_coarse, DeviceSpan<const Complex> from, DeviceSpan<Complex> to,
                       Scheduler& scheduler) {
  const Axis& axis = axes_[a];
  const int64_t width = a == 0 && to_coarse ? axis.coarse : axes_[0].fine;
  const int64_t texels = std::ssize(to);
  const engine::ResampleWork work{{width, texels / width},
                                  from.data(),
                                  to.data(),
                                  interpolation_[a].data(),
                                  a,
                                  axis.factor,
                                  axis.reach,
                                  to_coarse ? axis.fine : axis.coarse,
                                  to_coarse,
                                  a == 1 && !to_coarse};
  run_lanes(kernels_, scheduler, work, texels, (1 + axis.reach) * std::max(texels, std::ssize(from)));
}

void NearSum::carry_back(DeviceSpan<Complex> field, Scheduler& scheduler) {
  const Beam beam{problem_.sum.grid, problem_.sum.wavelength};
  taper(light_.span(), scheduler);
  if (!is_coarse()) return propagator_.propagate(light_.span(), beam, -distance_, coarse_, field);
  carried_.resize(coarse_.texels());
  half_way_.resize(axes_[0].fine * axes_[1].coarse);
  carried_.zero();
  propagator_.propagate(light_.span(), beam, -distance_, coarse_, carried_.span());
  resample(0, false, carried_.span(), half_way_.span(), scheduler);
  resample(1, false, half_way_.span(), field, scheduler);
}

void NearSum::carry_out(DeviceSpan<const Complex> field, Scheduler& scheduler) {
  if (is_coarse()) {
    carried_.resize(coarse_.texels());
    half_way_.resize(axes_[0].fine * axes_[1].coarse);
    resample(1, true, field, half_way_.span(), scheduler);
    resample(0, true, half_way_.span(), carried_.span(), scheduler);
    field = carried_.span();
  }
  light_.zero();
  propagator_.propagate(field, Beam{coarse_, problem_.sum.wavelength}, distance_, problem_.sum.grid, light_.span());
  taper(light_.span(), scheduler);
}

void NearSum::evaluate(const Problem& problem, DeviceSpan<Complex> field, Scheduler& scheduler, Share share) {
  stand_off(problem, scheduler);
  sum_.evaluate(problem_, light_.span(), scheduler, share);
  carry_back(field, scheduler);
}

void NearSum::set_points(const Problem& problem, Scheduler& scheduler) {
  stand_off(problem, scheduler);
  sum_.set_points(problem_, scheduler);
}

void NearSum::forward(DeviceSpan<const Complex> weights, DeviceSpan<Complex> field, Scheduler& scheduler, Share share) {
  sum_.forward(weights, light_.span(), scheduler, share);
  carry_back(field, scheduler);
}

void NearSum::adjoint(DeviceSpan<const Complex> field, const Receivers& receivers, Scheduler& scheduler, Share share) {
  carry_out(field, scheduler);
  const size_t count = receivers.values.size();
  received_.resize(count + receivers.slopes.size());
  Receivers own = receivers;
  own.values = received_.span().first(count);
  own.slopes = received_.span().subspan(count);
  sum_.adjoint(light_.span(), own, scheduler, share);
  add(kernels_, scheduler, own.values, receivers.values);
  add(kernels_, scheduler, own.slopes, receivers.slopes);
}

Misfit NearSum::verify(Scheduler& scheduler) {
  sum_.evaluate(problem_, light_.span(), scheduler, {0, 0});  // Without the taper.
  const Misfit misfit = sum_.verify(problem_, light_.span(), scheduler);
  const double texels_each = axes_[0].factor * axes_[1].factor;
  return {misfit.wrong * texels_each, misfit.coherent * texels_each, misfit.incoherent * texels_each};
}

Misfit NearSum::verify_adjoint(Scheduler& scheduler) {
  return sum_.verify_adjoint(light_.span(), received_.span().first(sources_.size()), scheduler);
}

}  // namespace holosum
