// The tolerance where sources, or the texels of a field, act together.
#include "tests/engine/sweep.hpp"

namespace holosum::test {
namespace {

using Wide = std::complex<double>;

struct Lattice {
  Sum sum;
  int side;            // Of the lattice, in sources.
  double spacing, z;   // Of the lattice.
  double column, row;  // Of its focus, in the hologram's plane.
  double taper;        // The Gaussian's radius, over the lattice's. 0 for none.

  [[nodiscard]] std::vector<Source> sources() const {
    const Grid lattice{side, side, spacing, spacing};
    std::vector<Source> all;
    for (int j = 0; j < side; ++j) {
      for (int i = 0; i < side; ++i) {
        const double x = lattice.x(i), y = lattice.y(j);
        const double r = std::copysign(std::hypot(x - sum.grid.x(column), y - sum.grid.y(row), z), -z);
        const double amplitude = taper > 0 ? std::exp(-(x * x + y * y) / square(taper * lattice.x(0))) : 1;
        all.push_back({x, y, z, static_cast<float>(amplitude),
                       static_cast<float>(-kTwoPi * std::remainder(r / sum.wavelength, 1))});
      }
    }
    return all;
  }

  [[nodiscard]] std::string describe() const {
    return fmt::format("{}x{}, {} sources {:.3g} apart at {:.3g}, focus {:.1f},{:.1f}, taper {:.2}", sum.grid.width,
                       sum.grid.height, side, spacing, z, column, row, taper);
  }
};

/// Its focus lies on the hologram, or just off it.
Lattice draw_lattice(Draw& draw, int longest_side, int most_sources) {
  Lattice beam{
      {{static_cast<int64_t>(draw.uniform(128, longest_side)), static_cast<int64_t>(draw.uniform(128, longest_side))}}};
  beam.side = static_cast<int>(draw.uniform(most_sources / 3.0, most_sources));
  beam.spacing = 8e-6 * draw.spread(0.5, 2);
  beam.z = draw.spread(0.012, 1) * (draw.chance(0.7) ? -1 : 1);
  const auto place = [&](int64_t texels) {
    const auto length = static_cast<double>(texels);
    return draw.chance(0.5)   ? draw.uniform(0, length)
           : draw.chance(0.5) ? -draw.spread(1, 150)
                              : length + draw.spread(1, 150);
  };
  beam.column = place(beam.sum.grid.width);
  beam.row = place(beam.sum.grid.height);
  beam.taper = draw.chance(0.5) ? 0 : draw.uniform(0.3, 1);
  return beam;
}

class Coherent : public Sweep {
 protected:
  /// At every texel, since the error may sit in a few. The direct method, which has its own sweep, stands for the sum.
  double error_everywhere(const std::vector<Source>& sources, const Sum& sum, const std::vector<Complex>& field) {
    const std::vector<Complex> direct = evaluate(sources, sum, {Engine::kDirect}).field;
    Misfit misfit;
    for (size_t i = 0; i < field.size(); ++i)
      misfit = misfit + Misfit{intensity(field[i] - direct[i]), intensity(direct[i])};
    Draw draw(1);
    constexpr int kTerms = 200'000;
    for (int i = 0; i < kTerms; ++i) {
      const auto any = [&](size_t count) { return static_cast<int64_t>(draw.uniform(0, static_cast<double>(count))); };
      misfit.incoherent += std::norm(exact_term(sources[any(sources.size())], sum, any(field.size())));
    }
    misfit.incoherent *= static_cast<double>(sources.size() * field.size()) / kTerms;
    return misfit.error();
  }
};

TEST_P(Coherent, BeamsThatFocusOnOrBesideTheHologram) {
  int checked = 0, repeated = 0;
  for (int seed = 0; seed < cases(on_gpu() ? 100 : 16); ++seed) {
    Draw draw(5'000'000 + seed);
    const Lattice beam = on_gpu() ? draw_lattice(draw, 600, 512) : draw_lattice(draw, 300, 200);
    SCOPED_TRACE(fmt::format("seed {}: {}", seed, beam.describe()));
    const auto sources = beam.sources();
    const Result result = evaluate(sources, beam.sum, {Engine::kEnvelope});
    const double error = error_everywhere(sources, beam.sum, result.field);
    expect_error(error, 1e-3);
    checked += result.evaluation.checked;
    repeated += result.evaluation.repeats > 0;
  }
  fmt::print("{} were checked, and {} summed again\n", checked, repeated);
}

TEST_P(Coherent, ALatticeThatFocusesJustPastTheRim) {
  const int side = on_gpu() ? 512 : 256;
  const Lattice beam{{{side, side}}, side, 8e-6, -0.3 * square(side / 512.0), side - 1 + 42.0 * side / 512,
                     side / 2.0,     0};
  const auto sources = beam.sources();
  const Result result = evaluate(sources, beam.sum);
  const double error = error_everywhere(sources, beam.sum, result.field);
  expect_error(error, 1e-3);
  EXPECT_NEAR(backend().sums().verify(upload(sources).span(), beam.sum, upload(result.field).span()).error(), error,
              0.2 * error + 2e-5);
}

TEST_P(Coherent, StacksOfDuplicatesThatCancel) {
  const Sum sum{{96, 64}};
  for (const double z : {-0.1, 0.011}) {
    for (const auto& [count, stacks, apart] :
         {std::tuple{20'000, 2, 0.0}, {20'000, 2, 1e-8}, {9000, 3, 0.0}, {40, 3, 0.0}, {15, 3, 0.0}}) {
      for (const Engine engine : {Engine::kEnvelope, Engine::kDirect}) {
        SCOPED_TRACE(fmt::format("{} stacks of {}, {} apart at {}", stacks, count, apart, z));
        std::vector<Source> sources, merged;
        for (int stack = 0; stack < stacks; ++stack) {
          const Source one{1e-4 + stack * apart, -7e-5, z, 1, static_cast<float>(0.3 + kTwoPi * stack / stacks)};
          sources.insert(sources.end(), count, one);
          merged.push_back({one.x, one.y, one.z, static_cast<float>(count), one.phase});
        }
        const Result result = evaluate(sources, sum, {engine});
        Misfit misfit;
        for (int64_t texel = 0; texel < sum.grid.texels(); ++texel) {
          Wide total;
          for (const Source& stack : merged) {
            total += exact_term(stack, sum, texel);
            misfit.incoherent += std::norm(exact_term(stack, sum, texel)) / count;
          }
          misfit = misfit + Misfit{std::norm(total - widened(result.field[texel])), std::norm(total)};
        }
        expect_error(misfit.error(), 1e-3);
      }
    }
  }
}

TEST_P(Coherent, APlanHoldsTheToleranceForEachSetOfWeights) {
  Lattice beam{{{256, 256}}, 160, 8e-6, -0.4, 0, 100, 0};
  HostPlan plan(backend(), beam.sources(), beam.sum, {Engine::kEnvelope});
  for (const double column : {128.0, 270.0, 300.0, 400.0}) {
    beam.column = column;
    const auto sources = beam.sources();
    std::vector<Complex> weights;
    weights.reserve(sources.size());
    for (const Source& source : sources) weights.push_back({std::cos(source.phase), std::sin(source.phase)});
    expect_error(error_everywhere(sources, beam.sum, plan.forward(weights, {.queue = true})), 1e-3);
  }
}

TEST_P(Coherent, RandomPhasesAreNotChecked) {
  const Sum sum{{1200, 700}};
  EXPECT_FALSE(evaluate(Draw(1).cloud(30'000, sum.grid, 0.8, -0.1, -0.15), sum).evaluation.checked);
}

// The field is a Gaussian beam that comes from among the sources, or from beside them, down to the faintest light that
// counts.
TEST_P(Coherent, TheAdjointOfBeams) {
  for (int seed = 0; seed < cases(on_gpu() ? 100 : 30); ++seed) {
    Draw draw(6'000'000 + seed);
    const Lattice beam = draw_lattice(draw, on_gpu() ? 600 : 400, 80);
    const Grid& grid = beam.sum.grid;
    const auto sources = draw.cloud(square(beam.side), grid, draw.spread(0.1, 1), beam.z, beam.z * draw.spread(1, 1.1));
    const double beside = draw.spread(0.3, 4) * grid.x(0), radius = draw.chance(0.4) ? 1e9 : draw.spread(3, 300);
    const Source from{draw.uniform(-1, 1) * beside, draw.chance(0.5) ? 0 : draw.uniform(-1, 1) * beside,
                      beam.z * (draw.chance(0.6) ? 1 : draw.spread(0.3, 30)), 1, 0};
    SCOPED_TRACE(fmt::format("seed {}: {}, from {:.3g},{:.3g},{:.3g}, radius {:.3g}", seed, beam.describe(), from.x,
                             from.y, from.z, radius));
    std::vector<Complex> field(grid.texels());
    for (int64_t i = 0; i < grid.texels(); ++i) {
      const int64_t row = i / grid.width;
      const double apart =
          std::hypot(static_cast<double>(i % grid.width) - beam.column, static_cast<double>(row) - beam.row);
      const Wide wave = exact_term(from, {grid, beam.sum.wavelength, std::nullopt}, i) *
                        std::exp(-std::min(13.0, square(apart / radius)));
      field[i] = {static_cast<float>(wave.real()), static_cast<float>(wave.imag())};
    }
    HostPlan plan(backend(), sources, beam.sum, {Engine::kEnvelope});
    const auto values = plan.adjoint(field).values;
    const auto direct = HostPlan(backend(), sources, beam.sum, {Engine::kDirect}).adjoint(field).values;
    Misfit misfit;
    for (size_t i = 0; i < values.size(); ++i) {
      misfit = misfit + Misfit{std::norm(widened(values[i] - direct[i])), std::norm(widened(direct[i]))};
    }
    for (int64_t texel = 0; texel < grid.texels(); ++texel) {
      for (int k = 0; k < 4; ++k) {
        Source one = sources[(4 * texel + k) % sources.size()];
        one.amplitude = 1;
        misfit.incoherent += std::norm(exact_term(one, beam.sum, texel) * widened(field[texel])) *
                             static_cast<double>(sources.size()) / 4;
      }
    }
    expect_error(misfit.error(), 1e-3);
  }
}

HOLOSUM_AT_EACH_PRECISION(Coherent);

}  // namespace
}  // namespace holosum::test
