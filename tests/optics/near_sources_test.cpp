#include "tests/optics/optical_bench.hpp"

namespace holosum::test {
namespace {

class NearSources : public OpticalBench {
 protected:
  [[nodiscard]] double depth() const {
    return near_depth(grid(), light_cone(grid(), settings.hologram.wavelengths[0], modulation().sum(0).band_limit));
  }
};

TEST_P(NearSources, KeepTheirPlaceAndBrightnessThroughThePlane) {
  resize(160, 128);
  for (const Encoding encoding : kEncodings) {
    settings.encoding.encoding = encoding;
    const double far = -3 * depth();
    const Image ordinary = image_of(sum({source_at(83, 60, far)}), {{far}});
    for (const double share : {-0.99, -0.3, 0.0, 1e-6, 0.5, 0.99}) {
      const Image image = image_of(sum({source_at(83, 60, share * depth())}), {{share * depth()}});
      EXPECT_EQ(brightest(image), 60 * 160 + 83);
      EXPECT_NEAR(std::ranges::max(image) / std::ranges::max(ordinary), 1, 0.02) << share;
      EXPECT_NEAR(total(image) / total(ordinary), 1, 0.02) << share;
    }
  }
}

TEST_P(NearSources, ContinueThePhaseOfTheOrdinaryOnesOnBothSides) {
  resize(64, 64);
  const double wavelength = 532e-9, edge = depth();
  for (const double side : {-1.0, 1.0}) {
    const double inside = (std::floor(edge / wavelength) - 1) * wavelength, outside = inside + 3 * wavelength;
    const Field near = sum({source_at(30, 33, side * inside)}), far = sum({source_at(30, 33, side * outside)});
    std::complex<double> overlap;
    for (size_t i = 0; i < near.size(); ++i) overlap += exact(near[i] * conjugate(far[i]));
    // A footprint of 8 texels is too small to be a clean spherical wave. A wrong sign would give pi.
    EXPECT_NEAR(std::arg(overlap), 0, 0.25);
  }
}

TEST_P(NearSources, AreAddedOnceBesideTheOthersAndAtTheEdge) {
  resize(96, 64);
  const std::vector<Source> sources{source_at(0, 63, 0), source_at(50, 30, -0.004, 2), source_at(-20, 10, 0),
                                    source_at(70, 20, 0.0005, 1, 2)};
  Field expected(grid().texels());
  for (const Source& source : sources) {
    std::ranges::transform(expected, sum({source}), expected.begin(), [](Complex a, Complex b) { return a + b; });
  }
  const Field together = sum(sources);
  const double peak = std::abs(exact(sum({source_at(40, 30, 0)})[30 * 96 + 40]));
  for (size_t i = 0; i < together.size(); ++i) ASSERT_LT(std::abs(exact(together[i] - expected[i])), 1e-3 * peak);
  EXPECT_NEAR(std::abs(exact(together[63 * 96])), peak, 0.01 * peak);

  // Nothing wraps round from beyond the edge: the field is the middle of a wider one.
  resize(3 * 96, 64);
  const Field wider = sum(sources);
  for (int i = 0; i < 96 * 64; ++i) {
    ASSERT_LT(std::abs(exact(together[i] - wider[i / 96 * 3 * 96 + 96 + i % 96])), 0.01 * peak) << i;
  }
}

HOLOSUM_ON_EACH_BACKEND(NearSources);

}  // namespace
}  // namespace holosum::test
