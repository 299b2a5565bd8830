// The optics run backward: the adjoint of a propagation, and the gradient of a reconstruction.
#include "tests/optics/optical_bench.hpp"

namespace holosum::test {
namespace {

/// Uniform in a square about 0, and independent for each seed.
Field noise(int64_t texels, int seed) {
  Field field(texels);
  for (int64_t i = 0; i < texels; ++i)
    field[i] = {random_unit(seed, 2 * i) - 0.5F, random_unit(seed, 2 * i + 1) - 0.5F};
  return field;
}

std::complex<double> inner(const Field& a, const Field& b) {
  std::complex<double> sum = 0;
  for (size_t i = 0; i < a.size(); ++i) sum += std::conj(exact(a[i])) * exact(b[i]);
  return sum;
}

double length(const Field& field) { return std::sqrt(inner(field, field).real()); }

class Adjoint : public OpticalBench {
 protected:
  Field propagate(const Field& field, const Beam& beam, double distance, const Grid& to) {
    Buffer<Complex> light(backend().memory(), to.texels());
    light.zero();
    backend().propagator().propagate(upload(field).span(), beam, distance, to, light.span());
    return light.to_host();
  }

  /// sum(weights * intensity).
  double loss(const Field& field, const Views& views, const Image& weights) {
    Reconstructor reconstructor(backend().optics());
    reconstructor.start(modulation(), views);
    reconstructor.add_field(upload(field).span());
    double sum = 0;
    auto weight = weights.begin();
    for (int plane = 0; plane < std::ssize(views.focus); ++plane) {
      for (const double light : download(backend().memory(), reconstructor.intensity(plane))) sum += light * *weight++;
    }
    return sum;
  }

  Field gradient(const Field& field, const Views& views, const Image& weights) {
    const Buffer<Complex> result = upload(Field(field.size(), {NAN, NAN}));
    Reconstructor(backend().optics())
        .pull_back(modulation(), views, upload(field).span(), upload(weights).span(), result.span());
    return result.to_host();
  }
};

TEST_P(Adjoint, OfAPropagationIsThePropagationBack) {
  struct Case {
    Grid from, to;
    double distance;
    Pair passband = kNoAperture;
  };
  const Grid small{50, 37, 8e-6, 6e-6};
  for (const auto& [from, to, distance, passband] :
       {Case{small, small, 0},
        {small, small, -0.004, {0.3, 0.2}},
        {{146, 133, 8e-6, 6e-6}, small, -0.0077},
        {small, {21, 64, 8e-6, 6e-6, 0.51e-3, -0.2e-3}, 0.03},
        {{8, 8, 8e-6, 8e-6}, {8, 8, 8e-6, 8e-6, 72e-6, 0}, 0.003},
        {{40, 40, 0.2e-6, 0.3e-6}, {33, 45, 0.2e-6, 0.3e-6, 1e-6, 0}, 5e-6}}) {
    const Field x = noise(from.texels(), 1), y = noise(to.texels(), 2);
    const Field there = propagate(x, {from, 532e-9, passband}, distance, to);
    const Field back = propagate(y, {to, 532e-9, passband}, -distance, from);
    ASSERT_GT(length(there), 0.05 * length(x));
    // Unrelated fields would differ by |there| |y| / sqrt(texels).
    EXPECT_LT(std::abs(inner(there, y) - inner(x, back)), 1e-5 * length(there) * length(y) / std::sqrt(y.size()))
        << distance;
  }
}

TEST_P(Adjoint, OfAReconstructionGivesItsFiniteDifferences) {
  resize(45, 38);
  settings.hologram.pitch = {8e-6, 7e-6};
  settings.hologram.wavelengths = {638e-9, 450e-9};
  const Field field = noise(2 * grid().texels(), 1);
  const Pupil pupil{0.3e-3, {0.05e-3, -0.03e-3, 0.002}};
  int number = 0;
  for (const Views& views : {Views{{-0.002}},
                             {{0, -0.003, 0.008, 0.02}},
                             {{-0.002}, 2},
                             {{0.001, -0.002}, 3},
                             {{-0.001, -0.01}, 1, pupil},
                             {{-0.003}, 2, pupil, Pair{0.4, 0.3}},
                             {.focus = {-0.002, 0.001}, .passband = Pair{0.5, 0.2}},
                             {.focus = {-0.002}, .passband = Pair{0.25, 0.25}}}) {
    SCOPED_TRACE(number++);
    Image weights(field.size() * views.focus.size() * square(views.oversample));
    for (size_t i = 0; i < weights.size(); ++i) weights[i] = random_unit(3, i) - 0.4F;
    const Field slope = gradient(field, views, weights);
    EXPECT_TRUE(slope == gradient(field, views, weights));

    // The loss is quadratic, so a central difference is exact however long its step.
    std::vector<Field> steps{noise(std::ssize(field), 4), noise(std::ssize(field), 5), Field(field.size())};
    steps.back().front() = {10, 0};
    steps.back().back() = {0, 10};
    for (const Field& step : steps) {
      Field ahead = field, behind = field;
      for (size_t i = 0; i < field.size(); ++i) {
        ahead[i] = field[i] + step[i];
        behind[i] = field[i] - step[i];
      }
      EXPECT_NEAR(inner(slope, step).real(), (loss(ahead, views, weights) - loss(behind, views, weights)) / 2,
                  1e-4 * length(slope) * length(step) / std::sqrt(field.size()));
    }
  }
}

TEST_P(Adjoint, RefusesAGradientOfAnotherSize) {
  resize(4, 4);
  EXPECT_THROW(gradient(Field(16), {{0.1, 0.2}}, Image(16)), InputError);
}

HOLOSUM_ON_EACH_BACKEND(Adjoint);

}  // namespace
}  // namespace holosum::test
