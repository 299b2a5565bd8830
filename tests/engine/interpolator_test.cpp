// The interpolator's stated errors, measured again.
#include "core/engine/maths/interpolator.hpp"

#include <gtest/gtest.h>

#include <complex>
#include <functional>

namespace holosum::engine {
namespace {

constexpr int kPoints = 400;

/// One design's weights at evenly spread points.
struct Table {
  explicit Table(int index) : design(kDesigns[index]), interpolator(interpolators()[index]) {
    for (int point = 0; point < kPoints; ++point) {
      for (int node = 0; node < kNodes; ++node)
        weights.push_back(interpolator.weight(node, static_cast<float>(2 * point + 1) / kPoints - 1));
    }
  }

  const Design& design;
  const Interpolator& interpolator;
  std::vector<float> weights;
};

/// The mean squared error over one tile.
double squared_error(const Table& table, const std::function<std::complex<double>(double t)>& wave) {
  std::complex<double> nodes[kNodes];
  for (int node = 0; node < kNodes; ++node) nodes[node] = wave(table.interpolator.nodes[node]);
  double total = 0;
  for (int i = 0; i < kPoints; ++i) {
    std::complex<double> error = wave((2.0 * i + 1) / kPoints - 1);
    for (int node = 0; node < kNodes; ++node) error -= nodes[node] * double{table.weights[i * kNodes + node]};
    total += std::norm(error);
  }
  return total / kPoints;
}

class EachDesign : public testing::TestWithParam<int> {
 protected:
  Table table{GetParam()};
  const Design& design = table.design;
};

TEST_P(EachDesign, HoldsATone) {
  for (int step = 0; step <= 110; ++step) {
    const double cycles = design.most_cycles * step / 110;
    const double error = std::sqrt(squared_error(table, [&](double t) { return std::polar(1.0, kPi * cycles * t); }));
    EXPECT_LE(error, step <= 108 ? design.tone_error : 1.18 * design.tone_error) << cycles;
  }
}

TEST_P(EachDesign, LosesWhatTheFitSaysAtAnEdge) {
  double closest = 0;
  for (const double cycles : {4.0, 5.5, 7.0, 8.5, 10.0, design.most_cycles}) {
    for (const double tile : {0.5, 1.0, 2.0, 3.0, 5.0}) {  // In edge widths.
      const double stated = kEdgeError * std::pow(tile / (design.edge_cycles - cycles), kEdgePower);
      // A looser tolerance than this gets the next design.
      if (GetParam() + 1 < std::ssize(kDesigns) && stated > 40 * kDesigns[GetParam() + 1].tone_error) continue;
      for (int shift = 0; shift < 40; ++shift) {
        // The tiles that the edge lies on. The tone's own error is in the budget already.
        double energy = 0;
        for (int index = 0; (index - shift / 40.0) * tile < 1; ++index) {
          const double start = (index - shift / 40.0) * tile;
          const double error = squared_error(table, [&](double t) {
            return std::polar(double{edge_weight(static_cast<float>(start + tile * (t + 1) / 2))}, kPi * cycles * t);
          });
          energy += tile * std::max(0.0, error - square(design.tone_error));
        }
        EXPECT_LE(std::sqrt(energy), 1.35 * stated) << cycles << " cycles, tile " << tile;
        closest = std::max(closest, std::sqrt(energy) / stated);
      }
    }
  }
  EXPECT_GT(closest, 0.7);
}

INSTANTIATE_TEST_SUITE_P(Interpolator, EachDesign, testing::Range<int>(0, kDesigns.size()));

}  // namespace
}  // namespace holosum::engine
