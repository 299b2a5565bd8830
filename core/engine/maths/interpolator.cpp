#include "core/engine/maths/interpolator.hpp"

#include <tuple>

namespace holosum::engine {
namespace {

// A node's exposure is 1 + kRimExposure t^8. At the rim that is 4.8 times its mean: the square of how far an error in
// t^2 there exceeds its rms.
constexpr double kRimExposure = 8;
constexpr int kTerms = Interpolator::kTerms;

double sinc(double x) { return x == 0 ? 1 : std::sin(kPi * x) / (kPi * x); }

double chebyshev_angle(int point, int points) { return kPi * (point + 0.5) / points; }

void weigh_nodes(Interpolator& out) {
  double moments[3]{};  // Of t^0, t^2 and t^4.
  for (int i = 0; i < kNodes; ++i) {
    const double t = out.nodes[i];
    out.exposure[i] = static_cast<float>(1 + kRimExposure * std::pow(t, 8));
    for (int k = 0; k < 3; ++k) moments[k] += out.exposure[i] * std::pow(t, 2 * k);
  }
  for (float& share : out.exposure) share /= static_cast<float>(moments[0]);
  const double sides = square(moments[1]) / (moments[0] * moments[2]);
  out.probe = {static_cast<float>(std::sqrt(moments[2] / moments[1])), static_cast<float>(1 - sides),
               static_cast<float>(sides / 2)};
}

// The least-squares weights w(t) solve G w = g(t), where G correlates the nodes with each other and g with t.
Interpolator fit(const Design& design) {
  const auto correlation = [&](double distance) {
    return sinc(design.flat_cycles * distance) + design.spill_power * sinc(design.spill_cycles * distance);
  };
  Interpolator out{};
  for (int i = 0; i < kNodes; ++i) {
    const double t =
        std::asin(design.crowding * std::cos(chebyshev_angle(i / 16 * 8 + i % 8, kNodes))) / std::asin(design.crowding);
    out.nodes[i] = static_cast<float>(design.outermost * (i / 8 % 2 == 0 ? t : -t));
  }
  std::array<std::array<double, kNodes + kTerms>, kNodes> system{};
  for (int i = 0; i < kNodes; ++i) {
    const double node = out.nodes[i];
    for (int j = 0; j < kNodes; ++j) system[i][j] = correlation(node - out.nodes[j]) + (i == j ? design.ridge : 0);
    for (int j = 0; j < kTerms; ++j) system[i][kNodes + j] = correlation(node - std::cos(chebyshev_angle(j, kTerms)));
  }
  for (int pivot = 0; pivot < kNodes; ++pivot) {  // G is positive definite, so no rows need swapping.
    for (int row = 0; row < kNodes; ++row) {
      const double factor = row == pivot ? 0 : system[row][pivot] / system[pivot][pivot];
      for (int j = 0; j < kNodes + kTerms; ++j) system[row][j] -= factor * system[pivot][j];
    }
  }
  for (int k = 0; k < kTerms; ++k) {
    std::array<double, kNodes> total{};
    for (int j = 0; j < kTerms; ++j) {
      const double basis = std::cos(k * chebyshev_angle(j, kTerms)) * (k == 0 ? 1 : 2) / kTerms;
      for (int i = 0; i < kNodes; ++i) total[i] += basis * system[i][kNodes + j];
    }
    for (int i = 0; i < kNodes; ++i) out.chebyshev[k][i] = static_cast<float>(total[i] / system[i][i]);
  }
  weigh_nodes(out);
  return out;
}

}  // namespace

const std::array<Interpolator, kDesigns.size()>& interpolators() {
  static const std::array all = std::apply([](const auto&... each) { return std::array{fit(each)...}; }, kDesigns);
  return all;
}

}  // namespace holosum::engine
