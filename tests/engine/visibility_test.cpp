// Sources with a weight for each direction, against the definition.
#include <numeric>

#include "core/device/cpu_executor.hpp"
#include "core/engine/roughness.hpp"
#include "tests/engine/sweep.hpp"

namespace holosum::test {
namespace {

using Wide = std::complex<double>;

/// Sources and their weights, on the host.
struct Veiled {
  Sum sum;
  std::vector<Source> sources;
  std::vector<uint32_t> entries;
  std::vector<uint8_t> weights;

  /// A `share` of the sources get a slanted shadow, a pole's, a haze or a chessboard.
  Veiled(Draw& draw, const Sum& plain, std::vector<Source> all, int views, double share)
      : sum(plain), sources(std::move(all)) {
    const Cone cone = light_cone(sum.grid, sum.wavelength, sum.band_limit.value_or(BandLimit{}));
    const auto spacing = [&](double tangent) { return static_cast<float>(1.6 * std::min(tangent, 1.0) / (views - 1)); };
    sum.visibility.views = {views, {spacing(cone.tan_x), spacing(cone.tan_y)}};
    for (size_t i = 0; i < sources.size(); ++i) {
      const bool veiled = i + 1 == sources.size() || draw.chance(share);
      entries.push_back(veiled ? static_cast<uint32_t>(weights.size() / (views * views)) : Visibility::kClear);
      const double kind = draw.uniform(0, 1), angle = draw.uniform(0, kTwoPi), edge = draw.uniform(-0.2, 0.4) * views;
      for (int node = 0; veiled && node < views * views; ++node) {
        const int g = node % views, h = node / views;
        const double along = (g - 0.5 * views) * std::cos(angle) + (h - 0.5 * views) * std::sin(angle) - edge;
        const bool lit = kind < 0.5 ? along < 0 : kind < 0.7 ? std::abs(along) > 0.6 : (g + h) % 2 == 0;
        weights.push_back(kind > 0.8 ? static_cast<uint8_t>(draw.uniform(0, 256)) : lit ? 255 : 0);
      }
    }
  }

  [[nodiscard]] double seen(size_t index, int64_t texel) const {
    if (entries[index] == Visibility::kClear) return 1;
    const ViewLattice& views = sum.visibility.views;
    const Source& source = sources[index];
    const int64_t row = texel / sum.grid.width;
    const double half = 0.5 * (views.count - 1);
    const double u =
        (sum.grid.x(static_cast<double>(texel % sum.grid.width)) - source.x) / -source.z / views.spacing[0];
    const double v = (sum.grid.y(static_cast<double>(row)) - source.y) / -source.z / views.spacing[1];
    const auto bump = [&](double place, double node) {
      const double q = std::max(0.0, 1 - std::abs(std::clamp(place, -half, half) - node));
      return q * q * (3 - 2 * q);
    };
    double total = 0;
    for (int h = 0; h < views.count; ++h) {
      const double down = bump(v, half - h);
      for (int g = 0; down > 0 && g < views.count; ++g)
        total += weights[(entries[index] * views.count + h) * views.count + g] * bump(u, g - half) * down;
    }
    return total / 255;
  }

  [[nodiscard]] Wide term(size_t index, int64_t texel) const {
    const Wide plain = exact_term(sources[index], sum, texel);
    return plain == 0.0 ? plain : plain * seen(index, texel);
  }

  [[nodiscard]] double error(const std::vector<Complex>& field) const {
    Draw draw(5);
    Misfit misfit;
    std::vector<size_t> bright;
    for (size_t i = 0; i < sources.size(); ++i) {
      if (sources[i].amplitude > 1e-10F) bright.push_back(i);
    }
    for (size_t tries = std::clamp<size_t>(400'000 / bright.size(), 128, 20'000); tries > 0; --tries) {
      const auto texel = static_cast<int64_t>(draw.uniform(0, static_cast<double>(field.size())));
      Wide total;
      for (const size_t i : bright) {
        const Wide own = term(i, texel);
        total += own;
        misfit.incoherent += std::norm(own);
      }
      misfit.wrong += std::norm(total - widened(field[texel]));
      misfit.coherent += std::norm(total);
    }
    return misfit.incoherent == 0 ? 0 : misfit.error();
  }
};

class Visible : public Sweep {
 protected:
  /// The scene's sum, with its weights on the device and their roughness measured.
  Sum on_device(const Veiled& scene) {
    Sum sum = scene.sum;
    sum.visibility.entries = scene.entries.data();
    sum.visibility.weights = scene.weights.data();
    ThreadPool pool(1);
    sum.visibility.roughness = engine::measure_roughness(CpuExecutor(backend().memory(), pool),
                                                         {scene.sources.data(), scene.sources.size()}, sum);
    entries_ = upload(scene.entries);
    weights_ = upload(scene.weights);
    sum.visibility.entries = entries_->data();
    sum.visibility.weights = weights_->data();
    return sum;
  }

  static int draw_views(Draw& draw) { return draw.chance(0.6) ? 9 : static_cast<int>(draw.uniform(2, kMostViews + 1)); }

 private:
  std::optional<Buffer<uint32_t>> entries_;
  std::optional<Buffer<uint8_t>> weights_;
};

TEST_P(Visible, EachMethodHoldsTheTolerance) {
  int through_envelopes = 0, through_patches = 0, checked = 0;
  for (int seed = 0; seed < cases(60); ++seed) {
    Draw draw(7'000'000 + seed);
    const Case drawn = draw_case(draw, on_gpu() ? 1200 : 600);
    SCOPED_TRACE(fmt::format("seed {}: {}", seed, drawn.describe()));
    const bool direct = seed % 4 == 0;
    const int count = on_gpu() ? 40'000 : 1500;  // A GPU takes patches for fewer.
    const Veiled scene(draw, drawn.sum,
                       draw.cloud(direct ? 20 : count, drawn.sum.grid, draw.spread(0.3, 1.5), drawn.z, 1.3 * drawn.z),
                       draw_views(draw), draw.spread(0.03, 1));
    const double tolerance = direct ? 1e-4 : drawn.tolerance;
    const auto [field, evaluation] =
        evaluate(scene.sources, on_device(scene), {direct ? Engine::kDirect : Engine::kEnvelope, tolerance});
    expect_error(scene.error(field), tolerance);
    if (evaluation.envelope_sources > 0) ++(evaluation.tile_sizes.front() > 32 ? through_envelopes : through_patches);
    checked += evaluation.checked ? 1 : 0;
  }
  EXPECT_GT(through_envelopes, cases(60) / 5);
  EXPECT_GT(through_patches, 0);
  EXPECT_LT(checked, cases(60) / 6);
}

TEST_P(Visible, OneShadowedSourceAtAPencilsCorner) {
  for (int seed = 0; seed < cases(40); ++seed) {
    Draw draw(8'000'000 + seed);
    const Case drawn = draw_case(draw, 900);
    SCOPED_TRACE(fmt::format("seed {}: {}", seed, drawn.describe()));
    const Veiled scene(draw, drawn.sum, crowd_with_bright_corner(draw, drawn, 3000).first, draw_views(draw), 0);
    // A fringe of a shadow, with no other light on the hologram, is past what the tolerance covers.
    if (scene.seen(scene.sources.size() - 1, drawn.sum.grid.texels() / 2) < 0.01) continue;
    expect_error(scene.error(evaluate(scene.sources, on_device(scene), {Engine::kEnvelope, drawn.tolerance}).field),
                 drawn.tolerance);
  }
}

TEST_P(Visible, TheAdjointIsTheDefinitions) {
  Draw draw(3);
  const Veiled scene(draw, kSum, mixed_scene(600), 9, 0.5);
  const std::vector<Complex> field = draw.noise(kSum.grid.texels());
  for (const Engine engine : {Engine::kDirect, Engine::kEnvelope}) {
    HostPlan plan(backend(), scene.sources, on_device(scene), {engine});
    const std::vector<Complex> values = plan.adjoint(field).values;
    Misfit misfit;
    for (size_t i = 0; i < values.size(); i += 50) {
      const Wide weight = std::polar<double>(scene.sources[i].amplitude, scene.sources[i].phase);
      Wide total;
      for (int64_t texel = 0; texel < kSum.grid.texels(); ++texel)
        total += std::conj(scene.term(i, texel) / weight) * widened(field[texel]);
      misfit = misfit + Misfit{std::norm(total - widened(values[i])), std::norm(total)};
    }
    expect_error(misfit.error(), 1e-3);
    EXPECT_LT(plan.verify_adjoint(field, values), 1e-3);
    EXPECT_THROW(plan.adjoint(field, true), std::invalid_argument);
  }
}

TEST_P(Visible, VerifyKnowsTheWeightsInEveryBatch) {
  Draw draw(4);
  const Veiled scene(draw, kSum, mixed_scene(4000), 9, 0.5);
  const Sum sum = on_device(scene);
  const EngineOptions options{.workspace = 1'000'000};
  const std::vector<Complex> field = evaluate(scene.sources, sum, options).field;
  expect_error(scene.error(field), 1e-3);
  const Buffer<Source> sources = upload(scene.sources);
  EXPECT_LT(backend().sums().verify(sources.span(), sum, upload(field).span(), options).error(), 1e-3);
  EXPECT_GT(backend().sums().verify(sources.span(), kSum, upload(field).span(), options).error(), 0.1);
}

// Light that leaves a source to the right moves a pattern's phase one way, on either side of the hologram.
TEST_P(Visible, ANearSourceSendsLightOnlyWhereItIsSeen) {
  for (const double z : {-0.004, 0.004}) {
    Draw draw(1);
    Veiled scene(draw, kSum, {{0, 0, z, 1, 0}}, 9, 1);
    for (int node = 0; node < 81; ++node) scene.weights[node] = node % 9 > 4 ? 255 : 0;
    const auto [field, evaluation] = evaluate(scene.sources, on_device(scene));
    EXPECT_EQ(evaluation.near_sources, 1);
    Wide across;
    double power = 0;
    for (size_t i = 1; i < field.size(); ++i) {
      across += widened(field[i] * conjugate(field[i - 1]));
      power += intensity(field[i]);
    }
    EXPECT_NEAR(std::arg(across) / kPi, 0.5, 0.05);  // The middle of the band's right half.
    const std::vector<Complex> whole = evaluate(scene.sources, kSum).field;
    EXPECT_NEAR(power / std::transform_reduce(whole.begin(), whole.end(), 0.0, std::plus{}, intensity), 0.43, 0.02);
  }
}

HOLOSUM_AT_EACH_PRECISION(Visible);

}  // namespace
}  // namespace holosum::test
