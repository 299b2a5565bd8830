#include <fmt/format.h>

#include "tests/optics/optical_bench.hpp"

namespace holosum::test {
namespace {

class NearSources : public OpticalBench {
 protected:
  [[nodiscard]] double depth() const {
    return near_depth(grid(), settings.hologram.wavelengths[0], modulation().sum(0).band_limit);
  }
};

TEST_P(NearSources, KeepTheirPlaceAndBrightnessThroughThePlane) {
  resize(500, 420);
  for (const Encoding encoding : kEncodings) {
    settings.encoding.encoding = encoding;
    const double far = -1.2 * depth();
    const Image ordinary = image_of(sum({source_at(253, 210, far)}), {{far}});
    for (const double share : {-0.99, 0.0, 1e-6, 0.99}) {
      const Image image = image_of(sum({source_at(253, 210, share * depth())}), {{share * depth()}});
      EXPECT_EQ(brightest(image), 210 * 500 + 253);
      EXPECT_NEAR(std::ranges::max(image) / std::ranges::max(ordinary), 1, 0.02) << share;
      EXPECT_NEAR(total(image) / total(ordinary), 1, 0.02) << share;
    }
  }
}

TEST_P(NearSources, ContinueThePhaseOfTheOrdinaryOnesOnBothSides) {
  resize(128, 128);
  const double wavelength = 532e-9, edge = depth();
  for (const double side : {-1.0, 1.0}) {
    const double inside = (std::floor(edge / wavelength) - 1) * wavelength, outside = inside + 3 * wavelength;
    const Field near = sum({source_at(60, 63, side * inside)}), far = sum({source_at(60, 63, side * outside)});
    std::complex<double> overlap;
    for (size_t i = 0; i < near.size(); ++i) overlap += exact(near[i] * conjugate(far[i]));
    EXPECT_NEAR(std::arg(overlap), 0, 0.1);
  }
}

TEST_P(NearSources, AreAddedOnceBesideTheOthersAndAtTheEdge) {
  resize(96, 64);
  const std::vector<Source> sources{source_at(0, 63, 0), source_at(50, 30, -0.012, 2), source_at(-20, 10, 0),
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

// A Gaussian beam of radius w at its waist has exp(-r^2 / (w^2 q)) / q at a distance z, with q = 1 + i z wavelength /
// (pi w^2).
TEST_P(NearSources, ASmoothFieldIsWithinOnePercentAtEveryDistanceAndHasNoSeamBetweenBands) {
  constexpr double kWavelength = 532e-9;
  for (const double limit : {1.0, 0.5, 0.25, 0.1}) {
    const auto side = static_cast<int64_t>(std::max(96.0, 24 / limit));
    resize(side, side);
    settings.hologram.band_limit = {BandLimitSetting::Kind::kGiven, {limit, limit}};
    const double waist = static_cast<double>(side) * 8e-6 / 6.5;
    for (const double share : {-3.0, -1.3, -1.1, -1.001, -0.999, -0.5, -0.2, 0.0, 0.7, 0.999, 1.001}) {
      SCOPED_TRACE(fmt::format("band limit {}, {} near depths", limit, share));
      const double z = share * depth();
      std::vector<Source> sources;
      for (int64_t i = 0; i < side * side; ++i) {
        const int64_t row = i / side;
        const Source at = source_at(static_cast<double>(i % side), static_cast<double>(row), z);
        const double amplitude = std::exp(-(square(at.x) + square(at.y)) / square(waist)) * square(8e-6) / kWavelength;
        sources.push_back({at.x, at.y, z, static_cast<float>(amplitude), static_cast<float>(-kPi / 2)});
      }
      Field banded;
      for (const int64_t top : {int64_t{0}, side / 2}) {
        Sum band = modulation().sum(0);
        band.whole = band.grid;
        band.grid.height = side / 2;
        band.grid.centre_y = grid().y(static_cast<double>(2 * top + band.grid.height - 1) / 2);
        const Buffer<Complex> part(backend().memory(), band.grid.texels());
        backend().sums().evaluate(upload(sources).span(), band, part.span());
        std::ranges::copy(part.to_host(), std::back_inserter(banded));
      }
      const Field whole = sum(sources);
      const std::complex<double> q(1, -z * kWavelength / (kPi * square(waist)));
      double wrong = 0, power = 0, wanted_power = 0, seam = 0;
      for (int64_t i = 0; i < side * side; ++i) {
        const double r2 = square(sources[i].x) + square(sources[i].y);
        const std::complex<double> wanted =
            std::exp(-r2 / (square(waist) * q)) / q * std::polar(1.0, -kTwoPi * z / kWavelength);
        wrong += std::norm(exact(whole[i]) - wanted);
        power += intensity(whole[i]);
        wanted_power += std::norm(wanted);
        seam = std::max(seam, std::abs(exact(whole[i] - banded[i]) * q));
      }
      EXPECT_LT(std::sqrt(wrong / wanted_power), 0.01);
      EXPECT_NEAR(power / wanted_power, 1, 0.01);
      EXPECT_LT(seam, 3e-3);
    }
  }
}

HOLOSUM_ON_EACH_BACKEND(NearSources);

}  // namespace
}  // namespace holosum::test
