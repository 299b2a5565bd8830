// The adjoint and its slopes, against an independent sum, in the sweeps that the forward sum has.
#include <numeric>

#include "core/engine/standard_scenes.hpp"
#include "tests/engine/sweep.hpp"

namespace holosum::test {
namespace {

using Wide = std::complex<double>;

/// The last ones, of which there are as many as `terms` terms allow.
std::vector<size_t> last_few(const std::vector<Source>& sources, const Sum& sum, int64_t terms = 3'000'000) {
  std::vector<size_t> chosen(std::min<size_t>(std::max<int64_t>(terms / sum.grid.texels(), 8), sources.size()));
  std::iota(chosen.begin(), chosen.end(), sources.size() - chosen.size());
  return chosen;
}

std::vector<Complex> weights_of(const std::vector<Source>& sources) {
  std::vector<Complex> weights(sources.size());
  std::ranges::transform(sources, weights.begin(), [](const Source& source) {
    return Complex{std::cos(source.phase), std::sin(source.phase)} * source.amplitude;
  });
  return weights;
}

Wide inner(const std::vector<Complex>& a, const std::vector<Complex>& b) {
  Wide total;
  for (size_t i = 0; i < a.size(); ++i) total += std::conj(widened(a[i])) * widened(b[i]);
  return total;
}

double norm(const std::vector<Complex>& a) { return std::sqrt(inner(a, a).real()); }

class Adjoint : public Sweep {
 protected:
  // One value's error is a random number, and the tolerance bounds the rms. So a few sources are tried on several
  // fields.
  void expect_within(HostPlan& plan, const std::vector<Source>& sources, const Sum& sum,
                     const std::vector<size_t>& chosen, double tolerance, Draw& draw) {
    std::vector<std::vector<Wide>> terms;
    for (const size_t index : chosen) {
      std::vector<Wide>& own = terms.emplace_back(sum.grid.texels());
      const Source unit{sources[index].x, sources[index].y, sources[index].z, 1, 0};
      for (int64_t texel = 0; texel < sum.grid.texels(); ++texel) own[texel] = std::conj(exact_term(unit, sum, texel));
    }
    Misfit misfit;
    for (size_t draws = 0; draws < 24; draws += chosen.size()) {
      const std::vector<Complex> field = draw.noise(sum.grid.texels());
      const std::vector<Complex> values = plan.adjoint(field).values;
      for (size_t i = 0; i < chosen.size(); ++i) {
        Wide total;
        for (size_t texel = 0; texel < field.size(); ++texel) {
          total += terms[i][texel] * widened(field[texel]);
          misfit.incoherent += std::norm(terms[i][texel]) * intensity(field[texel]);
        }
        misfit.wrong += std::norm(total - widened(values[chosen[i]]));
        misfit.coherent += std::norm(total);
      }
    }
    expect_error(misfit.error(), tolerance);
  }
};

TEST_P(Adjoint, DirectAtEveryGeometry) {
  for (int seed = 0; seed < cases(100); ++seed) {
    Draw draw(seed);
    const Case drawn = draw_case(draw, 300);
    SCOPED_TRACE(fmt::format("seed {}: {}", seed, drawn.describe()));
    const auto sources = draw.cloud(12, drawn.sum.grid, draw.spread(0.5, 10), drawn.z, 2 * drawn.z);
    HostPlan plan(backend(), sources, drawn.sum, {Engine::kDirect, 1e-4});
    expect_within(plan, sources, drawn.sum, last_few(sources, drawn.sum), 1e-4, draw);
  }
}

TEST_P(Adjoint, RandomClouds) {
  int through_envelopes = 0;
  for (int seed = 0; seed < cases(50); ++seed) {
    Draw draw(1'000'000 + seed);
    const Case drawn = draw_case(draw, 500);
    SCOPED_TRACE(fmt::format("seed {}: {}", seed, drawn.describe()));
    auto sources = draw.cloud(static_cast<int>(draw.spread(20, 3000)), drawn.sum.grid, draw.spread(0.2, 5), drawn.z,
                              drawn.z * (draw.chance(0.2) ? 1 : draw.spread(1, 6)));
    if (draw.chance(0.2)) sources.back().z *= -1;
    HostPlan plan(backend(), sources, drawn.sum, {Engine::kEnvelope, drawn.tolerance});
    through_envelopes += plan.latest.engine == Engine::kEnvelope;
    expect_within(plan, sources, drawn.sum, last_few(sources, drawn.sum, 1'500'000), drawn.tolerance, draw);
    const auto weights = weights_of(sources);
    expect_error(exact_error(sources, drawn.sum, plan.forward(weights), 100'000), drawn.tolerance);
  }
  EXPECT_GT(through_envelopes, cases(50) / 2);
}

// The tolerance is on the norm over the sources, so nine in ten of them stand at the corner.
TEST_P(Adjoint, SourcesAtAPencilsCorner) {
  for (int seed = 0; seed < cases(10); ++seed) {
    Draw draw(2'000'000 + seed);
    const Case drawn = draw_case(draw, on_gpu() ? 1000 : 600);
    SCOPED_TRACE(fmt::format("seed {}: {}", seed, drawn.describe()));
    auto [sources, corner] = crowd_with_bright_corner(draw, drawn, on_gpu() ? 300'000 : 6000);
    if (misses(corner, drawn.sum)) continue;
    for (size_t i = sources.size() / 10; i < sources.size(); ++i) {
      const auto near = [&](double at) { return at * draw.uniform(0.997, 1); };
      sources[i] = {near(corner.x), near(corner.y), corner.z, 1, 0};
    }
    HostPlan plan(backend(), sources, drawn.sum, {Engine::kEnvelope, drawn.tolerance});
    expect_within(plan, sources, drawn.sum, {sources.size() - 1}, drawn.tolerance, draw);
  }
}

TEST_P(Adjoint, TheStandardScenes) {
  for (const StandardScene& scene : kStandardScenes) {
    if (scene.name == "wide" || (!on_gpu() && scene.name != "shallow")) continue;
    SCOPED_TRACE(scene.name);
    const auto sources = scene.sources(std::min<int64_t>(scene.count, on_gpu() ? 1'000'000 : 30'000));
    HostPlan plan(backend(), sources, scene.sum());
    const auto field = Draw(1).noise(scene.sum().grid.texels());
    expect_error(plan.verify_adjoint(field, plan.adjoint(field).values), 1e-3);
  }
}

TEST_P(Adjoint, IsTheTransposeOfTheSumWithEveryMethodAndNearSources) {
  Draw draw(21);
  for (const BandLimit limit : {BandLimit{1, 1}, {0.5, 0.5}, {0.25, 0.1}, {1, 0.2}}) {
    for (const auto& [engine, workspace] : {std::pair{Engine::kEnvelope, 2'000'000'000},
                                            {Engine::kDirect, 2'000'000'000},
                                            {Engine::kEnvelope, 1'000'000}}) {
      SCOPED_TRACE(fmt::format("limit {},{} workspace {}", limit.x, limit.y, workspace));
      auto sources = mixed_scene(engine == Engine::kDirect ? 30 : 1600);
      for (const Source& source : draw.cloud(200, kSum.grid, 1.1, -0.004, 0.004)) sources.push_back(source);
      const Sum sum{kSum.grid, 532e-9, limit};
      HostPlan plan(backend(), sources, sum, {.engine = engine, .workspace = workspace});
      EXPECT_GE(plan.latest.near_sources, 200);
      const auto x = draw.noise(sources.size());
      const auto ax = plan.forward(x);
      // With y = Ax neither product is small by chance.
      EXPECT_LT(std::abs(inner(x, plan.adjoint(ax).values) / inner(ax, ax) - 1.0), 3e-4);
      const auto y = draw.noise(sum.grid.texels());
      const double typical = norm(ax) * norm(y) / std::sqrt(y.size());
      EXPECT_LT(std::abs(inner(ax, y) - inner(x, plan.adjoint(y).values)), 2e-3 * typical);
    }
  }
}

/// By central differences of the independent sum, with the wave's own change along z taken out and put back.
std::array<Wide, 4> exact_value_and_slopes(const Source& at, const Sum& sum, const std::vector<Complex>& field) {
  const double steepest = std::min(1.0, 2 * std::hypot(sum.grid.x(-1), sum.grid.y(-1)) / std::abs(at.z));
  const double step = 1e-3 * sum.wavelength / steepest, deep = 0.03 * sum.wavelength / steepest;
  const auto value = [&](double x, double y, double z) {
    Wide total;
    for (int64_t texel = 0; texel < sum.grid.texels(); ++texel) {
      total += std::conj(exact_term({at.x + x, at.y + y, at.z + z, 1, 0}, sum, texel)) * widened(field[texel]);
    }
    return total * std::polar(1.0, -kTwoPi * z / sum.wavelength);
  };
  return {value(0, 0, 0), (value(step, 0, 0) - value(-step, 0, 0)) / (2 * step),
          (value(0, step, 0) - value(0, -step, 0)) / (2 * step), (value(0, 0, deep) - value(0, 0, -deep)) / (2 * deep)};
}

// The slope along z is nearly all i k times the value, which moves no light. What is left has to be right by itself.
TEST_P(Adjoint, SlopesAreThoseOfTheExactSum) {
  double worst = 0;
  for (int seed = 0; seed < cases(30); ++seed) {
    Draw draw(4'000'000 + seed);
    const Case drawn = draw_case(draw, 260);
    SCOPED_TRACE(fmt::format("seed {}: {}", seed, drawn.describe()));
    const Sum& sum = drawn.sum;
    const auto sources =
        draw.cloud(draw.chance(0.5) ? 20 : 20'000, sum.grid, draw.spread(0.5, 1.5), drawn.z, 1.2 * drawn.z);
    HostPlan plan(backend(), sources, sum,
                  {draw.chance(0.3) && sources.size() < 100 ? Engine::kDirect : Engine::kEnvelope});
    const auto field = draw.noise(sum.grid.texels());
    const HostPlan::Adjoint got = plan.adjoint(field, true);
    const Wide piston(0, kTwoPi / sum.wavelength);
    Misfit misfits[4];
    for (size_t i = 0; i < 8; ++i) {
      const std::array<Wide, 4> wanted = exact_value_and_slopes(sources[i], sum, field);
      const Wide value = widened(got.values[i]);
      const Wide found[4] = {value, widened(got.slopes[3 * i]), widened(got.slopes[3 * i + 1]),
                             widened(got.slopes[3 * i + 2]) - piston * value};
      for (int part = 0; part < 4; ++part) {
        // Float holds the whole slope along z to 3e-7, which is all that there is to have.
        const double floor = part == 3 ? 1e-4 * std::abs(piston * value) : 0;
        misfits[part] =
            misfits[part] + Misfit{std::norm(found[part] - wanted[part]), std::norm(wanted[part]), square(floor)};
      }
    }
    for (int part = 0; part < 4; ++part) {
      EXPECT_LE(misfits[part].error(), 1e-2) << "vxyz"[part];
      worst = std::max(worst, misfits[part].error());
    }
  }
  fmt::print("largest error of a slope: {:.1e}\n", worst);
}

TEST_P(Adjoint, FieldsOfAnyScale) {
  const auto sources = Draw(6).cloud(1000, kSum.grid, 0.8, 0.1, 0.12);
  HostPlan plan(backend(), sources, kSum, {Engine::kEnvelope});
  for (const float scale : {1e-25F, 1e25F}) {
    auto field = Draw(7).noise(kSum.grid.texels());
    for (Complex& value : field) value = value * scale;
    expect_error(exact_adjoint_error(sources, kSum, field, plan.adjoint(field).values, last_few(sources, kSum)), 1e-3);
  }
}

// Every block of a large tile then adds in phase, at the top of half precision's range.
TEST_P(Adjoint, ASourcesOwnWaveOverflowsNothing) {
  const Sum sum{{1024, 700}};
  const auto sources = Draw(8).cloud(20'000, sum.grid, 0.01, -5, -5.01);
  HostPlan plan(backend(), sources, sum, {Engine::kEnvelope});
  EXPECT_GE(plan.latest.tile_sizes.front(), 256);
  const std::vector<Complex> field(sum.grid.texels(), Complex{0.999F, 0.999F});
  expect_error(exact_adjoint_error(sources, sum, field, plan.adjoint(field).values, last_few(sources, sum)), 1e-3);
}

TEST_P(Adjoint, TheReferenceMeasuresValuesThatAreWrong) {
  auto sources = mixed_scene(2000);
  for (const Source& source : Draw(9).cloud(100, kSum.grid, 0.8, -0.004, 0.004)) sources.push_back(source);
  HostPlan plan(backend(), sources, kSum);
  const auto field = Draw(10).noise(kSum.grid.texels());
  const std::vector<Complex> right = plan.adjoint(field).values;
  EXPECT_GT(plan.verify_adjoint(field, right), 0);
  EXPECT_LE(plan.verify_adjoint(field, right), 1e-3);
  for (const size_t source : {size_t{1234}, sources.size() - 1}) {
    std::vector<Complex> wrong = right;
    wrong[source].im += static_cast<float>(0.02 * norm(right));
    EXPECT_NEAR(plan.verify_adjoint(field, wrong), 0.02, 0.003) << source;
  }
}

HOLOSUM_AT_EACH_PRECISION(Adjoint);

}  // namespace
}  // namespace holosum::test
