// The receiving plane, and a field as the scene.
#include <complex>

#include "tests/scene/staged.hpp"
#include "tests/support/footprint.hpp"

namespace holosum::test {
namespace {

constexpr double kWavelength = 532e-9, kPitch = 8e-6;

Complex narrow(std::complex<double> value) {
  return {static_cast<float>(value.real()), static_cast<float>(value.imag())};
}

class Plane : public Staged {
 protected:
  static constexpr double kTilt = 25 * kDegree;

  /// A point of a plane that is centred on (1, 2, 30) mm, and turned by kTilt about y.
  static Triple on_plane(double u, double v, double w = 0) {
    return {1e-3 + u * std::cos(kTilt) + w * std::sin(kTilt), 2e-3 + v,
            30e-3 - u * std::sin(kTilt) + w * std::cos(kTilt)};
  }

  void stage_source_facing_the_plane() {
    Cloud list = cloud_of({on_plane(1e-4, 0, -0.015)});
    list.amplitudes = {2};
    list.phases = {1};
    list.metres_per_unit = 1;
    stage(list);
    settings.hologram.size = {96, 64};
  }

  /// The distances are taken in the sources' own axes, and the band limit in the plane's.
  void expect_the_tilted_sum(const Grid& grid) {
    const Triple source = scene->cloud().positions[0];
    const Cone cone = light_cone(grid, kWavelength, BandLimit{});
    std::vector<Complex> expected;
    for (int64_t i = 0; i < grid.texels(); ++i) {
      const int64_t row = i / grid.width;
      const double u = grid.x(i % grid.width), v = grid.y(row);
      const Triple at = on_plane(u, v);
      const double r = std::hypot(at[0] - source[0], at[1] - source[1], at[2] - source[2]);
      const double weight = footprint_weight(u - 1e-4, 0.015 * cone.tan_x) * footprint_weight(v, 0.015 * cone.tan_y);
      expected.push_back(narrow(std::polar(2 * weight / r, kTwoPi * r / kWavelength + 1)));
    }
    EXPECT_LT(relative_difference(field(), expected), 1e-3);
  }

  /// A Gaussian beam at a slant, off the centre: well inside the band limit, and with no symmetry to hide behind.
  static ComplexArray beam(const Grid& grid) {
    ComplexArray light{1, grid.height, grid.width, {}};
    for (int row = 0; row < grid.height; ++row) {
      for (int column = 0; column < grid.width; ++column) {
        const double radius = std::hypot(grid.x(column) - 2 * kPitch, grid.y(row) + kPitch) / (4 * kPitch);
        light.values.push_back(narrow(std::polar(std::exp(-square(radius)), kTwoPi * (0.05 * column + 0.03 * row))));
      }
    }
    return light;
  }

  void expect_the_angular_spectrum(double distance) {
    const Grid from{32, 28, kPitch, kPitch}, to{64, 48, kPitch, kPitch};
    Buffer<Complex> light(backend().memory()), expected(backend().memory(), to.texels());
    light.assign(scene->cloud().field->values);
    expected.zero();
    backend().propagator().propagate(light.span(), Beam{from, kWavelength}, distance, to, expected.span());
    EXPECT_LT(relative_difference(field(), expected.to_host()), 0.01) << distance;
  }
};

TEST_P(Plane, APoseGivesTheSumOnThatPlane) {
  stage_source_facing_the_plane();
  settings.hologram.plane = {.position = on_plane(0, 0), .tilt = {0, kTilt, 0}};
  expect_the_tilted_sum({96, 64, kPitch, kPitch});
}

TEST_P(Plane, CornersGiveThePoseAndThePitch) {
  stage_source_facing_the_plane();
  const double u = 48 * 7e-6, v = 32 * 9e-6;
  settings.hologram.plane.corners = {on_plane(-u, v), on_plane(u, v), on_plane(u, -v), on_plane(-u, -v)};
  expect_the_tilted_sum({96, 64, 7e-6, 9e-6});
}

TEST_P(Plane, CornersMustMakeARectangle) {
  settings.hologram.plane.corners = {{{-1e-3, 1e-3, 0}, {1e-3, 1e-3, 0}, {1.1e-3, -1e-3, 0}, {-1e-3, -1e-3, 0}}};
  EXPECT_THAT([&] { pipeline().modulation(); }, refused_with("rectangle"));
  settings.hologram.plane.corners = {{{-1e-3, 1e-3, 0}, {1e-3, 1e-3, 0}, {-1e-3, -1e-3, 0}, {1e-3, -1e-3, 0}}};
  EXPECT_THAT([&] { pipeline().modulation(); }, refused_with("clockwise"));
}

TEST_P(Plane, AModelIsHiddenAsThePlaneSeesIt) {
  stage(scattered(20000, on_sphere));
  settings.hologram.plane = {.position = {0.1, 0, -0.2}, .tilt = {0, 90 * kDegree, 0}};
  EXPECT_NEAR(placement().centre(2), -0.1, 1e-4);
  int front = 0, back = 0;
  for (const Source& source : sources_in_view(4, 4)) (source.z > -0.101 ? front : back) += source.amplitude > 0;
  EXPECT_GT(front, 20 * back);
}

TEST_P(Plane, AFieldAsTheSceneMatchesTheAngularSpectrum) {
  stage({.field = beam({32, 28, kPitch, kPitch})});
  settings.hologram.size = {64, 48};
  for (const double distance : {10e-3, -10e-3}) {
    settings.hologram.plane.position = {0, 0, distance};
    expect_the_angular_spectrum(distance);
  }
  settings.hologram.plane = {};
  settings.scene.distance = 12e-3;
  expect_the_angular_spectrum(12e-3);
  EXPECT_EQ(placement().kind, Placement::Kind::kField);
}

TEST_P(Plane, AFieldHasItsOwnPitchAndAColourPerChannel) {
  stage({.field = ComplexArray{2, 1, 2, {{1, 0}, {0, 0}, {0, 0}, {0, 3}}}});
  EXPECT_THAT([&] { placement(); }, refused_with("2 colours"));
  settings.hologram.wavelengths = {600e-9, 400e-9};
  settings.scene.field_pitch = {{4e-6, 2e-6}};
  const Source texel = sources(1)[1];
  EXPECT_DOUBLE_EQ(texel.x, 2e-6);
  EXPECT_FLOAT_EQ(texel.amplitude, 3 * 4e-6 * 2e-6 / 400e-9);
  EXPECT_NEAR(texel.phase, 0, 1e-6);
}

HOLOSUM_ON_EACH_BACKEND(Plane);

}  // namespace
}  // namespace holosum::test
