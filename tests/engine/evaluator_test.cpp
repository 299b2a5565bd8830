#include <gmock/gmock.h>
#include <hwy/targets.h>

#include <thread>

#include "core/backends/open.hpp"
#include "core/engine/reference.hpp"
#include "tests/engine/exact_sum.hpp"

namespace holosum::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;
using Evaluating = EngineTest;

TEST_P(Evaluating, OneSourceOnOneTexel) {
  for (const double z : {-0.1, 0.1}) {
    const Complex got = evaluate({{0, 0, z, 2, 0.5F}}, {{1, 1}}).field[0];
    const std::complex<double> want = 2 / -z * std::polar(1.0, kTwoPi * -z / 532e-9 + 0.5);
    EXPECT_LT(std::abs(want - std::complex<double>(got.re, got.im)), 1e-4 * std::abs(want));
  }
}

TEST_P(Evaluating, NoSourcesGiveADarkField) {
  EXPECT_EQ(evaluate({}, kSum).field, std::vector<Complex>(kSum.grid.texels()));
}

TEST_P(Evaluating, AllThreeMethodsShareAField) {
  const auto sources = mixed_scene();
  const Result result = evaluate(sources, kSum);
  EXPECT_LE(exact_error(sources, kSum, result.field, 3'000'000), 1e-3);
  EXPECT_GT(result.evaluation.envelope_sources, 0);
  EXPECT_THAT(result.evaluation.tile_sizes, testing::Contains(32));
}

// Small enough for compute-sanitizer, and it runs every kernel in every shape.
TEST_P(Evaluating, EveryKernelOnASmallScene) {
  const auto sources = mixed_scene(700);
  const std::vector<Source> few(sources.end() - 80, sources.end());
  for (const Sum& sum : {Sum{{150, 70}}, Sum{{70, 150}, 532e-9, std::nullopt}}) {
    EXPECT_LE(exact_error(sources, sum, evaluate(sources, sum, {Engine::kEnvelope}).field), 1e-3);
    for (const int block_size : {32, 64, 128, 256, 512}) {
      EXPECT_LE(
          exact_error(few, sum, evaluate(few, sum, {.engine = Engine::kDirect, .block_size = block_size}).field, 8000),
          1e-4);
    }
  }
}

TEST_P(Evaluating, AddsOntoTheFieldThatIsThere) {
  const auto sources = mixed_scene(50);
  Buffer<Source> on_device(backend().memory());
  on_device.assign(sources);
  Buffer<Complex> field(backend().memory(), kSum.grid.texels());
  const EngineOptions direct{Engine::kDirect};
  backend().sums().evaluate(on_device.span().first(77), kSum, field.span(), direct);
  backend().sums().evaluate(on_device.span().subspan(77), kSum, field.span(), direct, Start::kFromField);
  EXPECT_LE(exact_error(sources, kSum, field.to_host()), 1e-4);
}

TEST_P(Evaluating, TheBytesDependOnNeitherTheBudgetNorTheBlockSize) {
  const auto sources = mixed_scene();
  for (const Engine engine : {Engine::kDirect, Engine::kEnvelope}) {
    const Result whole = evaluate(sources, kSum, {.engine = engine, .launch_budget = 10});
    const Result sliced = evaluate(sources, kSum, {.engine = engine, .launch_budget = 1e-5});
    EXPECT_GT(sliced.evaluation.launches.size(), whole.evaluation.launches.size());
    EXPECT_TRUE(sliced.field == whole.field);
    for (const int block_size : {32, 64, 128, 512}) {
      if (!on_gpu()) break;
      EXPECT_TRUE(evaluate(sources, kSum, {.engine = engine, .block_size = block_size}).field == whole.field)
          << block_size;
    }
  }
}

TEST_P(Evaluating, ASmallWorkspaceIsKeptTo) {
  constexpr int64_t kWorkspace = 4'000'000;
  Draw draw(12);
  const auto sources = draw.cloud(100'000, kSum.grid, 0.8, -0.1, -0.15);
  const size_t before = backend().memory().peak_bytes();
  const Result result = evaluate(sources, kSum, {.workspace = kWorkspace});
  EXPECT_LE(exact_error(sources, kSum, result.field), 1e-3);
  EXPECT_LE(backend().memory().peak_bytes() - before,
            kWorkspace + sources.size() * sizeof(Source) + result.field.size() * sizeof(Complex));
}

TEST_P(Evaluating, ABandIsAGridWithAnotherCentre) {
  const auto sources = mixed_scene(200);
  const Sum band{{331, 64, 8e-6, 8e-6, 1e-4, -5e-4}};
  EXPECT_LE(exact_error(sources, band, evaluate(sources, band).field), 1e-3);
}

TEST_P(Evaluating, CountsWhatItLeavesOut) {
  const Source lit{0, 0, -0.01, 1, 0};
  const Result result = evaluate({lit, {1, 0, -0.01, 1, 0}, {0, 0, 0, 0, 0}}, kSum, {Engine::kDirect});
  EXPECT_EQ(result.evaluation.direct_sources, 1);
  EXPECT_EQ(result.evaluation.missing_sources, 1);
  EXPECT_NEAR(result.evaluation.source_texels, 84 * 84, 100);
  EXPECT_LE(exact_error({lit}, kSum, result.field), 1e-4);
  EXPECT_EQ(evaluate({lit, {0, 0, -1e-4, 1, 0}, {0, 0, 0, 1, 0}}, kSum).evaluation.near_sources, 2);
}

TEST_P(Evaluating, RefusesWhatHasNoSum) {
  const Sum unlimited{kSum.grid, 532e-9, std::nullopt};
  EXPECT_THAT([&] { evaluate({{0, 0, 1e-7, 1, 0}}, unlimited); },
              ThrowsMessage<InputError>(HasSubstr("within a wavelength")));
  EXPECT_THAT([&] { evaluate({{NAN, 0, 1, 1, 0}}, kSum); },
              ThrowsMessage<InputError>(HasSubstr("not a finite number")));
  EXPECT_THAT([&] { evaluate({}, kSum, {.block_size = 96}); }, ThrowsMessage<InputError>(HasSubstr("block size")));
}

TEST_P(Evaluating, WithNoBandLimitASourceMayComeVeryClose) {
  const Sum unlimited{{200, 150}, 532e-9, std::nullopt};
  for (const double z : {-2e-6, 3e-5}) {
    const std::vector<Source> sources{{1.23e-5, -2e-4, z, 1, 0}};
    EXPECT_LE(exact_error(sources, unlimited, evaluate(sources, unlimited).field), 1e-3);
  }
}

TEST_P(Evaluating, CancellingLeavesItUsable) {
  const auto sources = mixed_scene();
  const Result before = evaluate(sources, kSum);
  std::stop_source stop;
  int launches = 0;
  const Monitor monitor{stop.get_token(), [&](const Launch&, double) {
                          ++launches;
                          stop.request_stop();
                        }};
  EXPECT_THROW(evaluate(sources, kSum, {.launch_budget = 1e-5}, monitor), Cancelled);
  EXPECT_LE(launches, 2);
  EXPECT_TRUE(evaluate(sources, kSum).field == before.field);
}

TEST_P(Evaluating, ProgressRisesToOne) {
  std::vector<double> progress;
  evaluate(mixed_scene(), kSum, {.launch_budget = 1e-4},
           {{}, [&](const Launch&, double done) { progress.push_back(done); }});
  EXPECT_TRUE(std::ranges::is_sorted(progress, [](double a, double b) { return a < b - 1e-9; }));
  EXPECT_NEAR(progress.back(), 1, 1e-9);
}

TEST_P(Evaluating, WorksOnAnotherThreadThanItWasMadeOn) {
  const auto sources = mixed_scene(100);
  Result elsewhere;
  std::thread([&] { elsewhere = evaluate(sources, kSum); }).join();
  EXPECT_TRUE(evaluate(sources, kSum).field == elsewhere.field);
}

TEST_P(Evaluating, MeasuresTheErrorOfAFieldThatIsWrong) {
  const auto sources = mixed_scene(10);
  Buffer<Source> on_device(backend().memory());
  on_device.assign(sources);
  std::vector<Complex> host = evaluate(sources, kSum, {Engine::kDirect}).field;
  Buffer<Complex> field(backend().memory());
  const auto measured = [&] {
    field.assign(host);
    return backend().sums().verify(on_device.span(), kSum, field.span()).error();
  };
  EXPECT_LT(measured(), 1e-4);
  for (Complex& texel : host) texel = texel * 1.01F;
  EXPECT_NEAR(measured(), 0.01, 0.001);
  host[5].re = NAN;
  EXPECT_TRUE(std::isinf(measured()));
}

TEST_P(Evaluating, FindsAnErrorThatSitsInAFewTexels) {
  const auto sources = mixed_scene(40'000);
  const Buffer<Source> on_device = upload(sources);
  const std::vector<Complex> right = evaluate(sources, kSum).field;
  double power = 0;
  for (const Complex texel : right) power += intensity(texel);
  for (const int count : {1, 5, 331}) {
    std::vector<Complex> wrong = right;
    for (int i = 0; i < count; ++i) wrong[20'000 + i].re += static_cast<float>(0.01 * std::sqrt(power / count));
    EXPECT_NEAR(backend().sums().verify(on_device.span(), kSum, upload(wrong).span()).error(), 0.01, 0.001) << count;
  }
}

TEST_P(Evaluating, ChecksNearSourcesToo) {
  const auto sources = Draw(14).cloud(300, kSum.grid, 0.8, -0.002, 0.002);
  const auto measured = [&](const std::vector<Complex>& field) {
    return backend().sums().verify(upload(sources).span(), kSum, upload(field).span()).error();
  };
  std::vector<Complex> field = evaluate(sources, kSum).field;
  EXPECT_GT(measured(field), 0);
  EXPECT_LE(measured(field), 1e-3);
  for (Complex& texel : field) texel = texel * 1.02F;
  EXPECT_NEAR(measured(field), 0.02, 0.004);
}

TEST_P(Evaluating, TheTextbookKernelIsTheSameSumInFloat) {
  const Sum sum{{64, 48}, 532e-9, std::nullopt};
  const auto error_at = [&](double z) {
    const auto sources = Draw(13).cloud(20, sum.grid, 0.8, z, 1.5 * z);
    Buffer<Source> on_device(backend().memory());
    on_device.assign(sources);
    Buffer<Complex> field(backend().memory(), sum.grid.texels());
    engine::Reference(backend().engine()).evaluate_textbook(on_device.span(), sum, field.span());
    return exact_error(sources, sum, field.to_host());
  };
  EXPECT_LT(error_at(-1e-3), 1e-2);
  EXPECT_GT(error_at(-0.5), 0.1);
}

TEST_P(Evaluating, OnlyAGpuReportsKernels) {
  const Evaluation evaluation = evaluate(mixed_scene(), kSum).evaluation;
  EXPECT_EQ(evaluation.kernels.empty(), !on_gpu());
  for (const KernelReport& kernel : evaluation.kernels) {
    EXPECT_GT(kernel.registers, 0) << kernel.name;
    EXPECT_GT(kernel.grid[0], 0) << kernel.name;
    EXPECT_GT(kernel.achieved_occupancy.value_or(0), 0) << kernel.name;
    EXPECT_LE(kernel.achieved_occupancy.value_or(0), kernel.theoretical_occupancy + 0.01) << kernel.name;
  }
}

TEST_P(Evaluating, ALargeArrayOfAnOddLengthComesBackWhole) {
  std::vector<uint8_t> bytes(20'000'003);
  for (size_t i = 0; i < bytes.size(); ++i) bytes[i] = i % 251;
  EXPECT_TRUE(upload(bytes).to_host() == bytes);
}

TEST_P(Evaluating, TooLittleMemoryIsAnErrorThatItSurvives) {
  EXPECT_THAT([&] { const Buffer<Complex> field(backend().memory(), size_t{1} << 46); },
              ThrowsMessage<OutOfDeviceMemory>(HasSubstr("MB more")));
  const auto sources = mixed_scene(20);
  EXPECT_LE(exact_error(sources, kSum, evaluate(sources, kSum).field), 1e-3);
}

// HOLOSUM_SWEEP=250 makes 100,000 evaluations.
TEST_P(Evaluating, SoakAtAwkwardSizes) {
  std::vector<Sum> sums;
  for (int64_t width = 32; width <= 512; width += 16) sums.push_back({{width, width % 32 == 0 ? 137 : 61}});
  for (const int64_t width : {1, 3, 31, 33, 63, 65, 127, 251, 509}) sums.push_back({{width, width < 100 ? 137 : 1}});
  const auto sources = mixed_scene(on_gpu() ? 50 : 20);
  Memory& memory = backend().memory();
  Buffer<Source> on_device(memory);
  on_device.assign(sources);
  Buffer<Complex> field(memory);
  std::vector<std::vector<Complex>> first;
  size_t settled_bytes = 0;
  const size_t kinds = 2 * sums.size();
  for (size_t i = 0; std::cmp_less(i, cases(400)); ++i) {
    const Sum& sum = sums[i % sums.size()];
    field.resize(sum.grid.texels());
    const Engine engine = i % kinds < sums.size() ? Engine::kDirect : Engine::kEnvelope;
    backend().sums().evaluate(on_device.span(), sum, field.span(), {engine});
    if (i < kinds) {
      first.push_back(field.to_host());
      ASSERT_LE(exact_error(sources, sum, first.back(), 20'000), 1e-3) << sum.grid.width;
      settled_bytes = memory.bytes_in_use();
    }
    ASSERT_TRUE(field.to_host() == first[i % kinds]) << "evaluation " << i;
    ASSERT_EQ(memory.bytes_in_use(), settled_bytes);
  }
}

HOLOSUM_ON_EACH_BACKEND(Evaluating);

TEST(CpuEvaluator, TheBytesDoNotDependOnTheThreads) {
  const auto sources = mixed_scene();
  const auto field_with = [&](int threads) {
    std::vector<Complex> field(kSum.grid.texels());
    open_cpu(threads)->sums().evaluate({sources.data(), sources.size()}, kSum, {field.data(), field.size()});
    return field;
  };
  EXPECT_TRUE(field_with(1) == field_with(5));
}

TEST(CpuEvaluator, EveryInstructionSetHoldsTheTolerance) {
  const auto sources = mixed_scene(200);
  const Sum steep{{200, 150, 20e-6, 20e-6}, 532e-9, std::nullopt};
  for (const int64_t target : {HWY_AVX3, HWY_AVX2, HWY_SSE4, HWY_SSE2, HWY_NEON}) {
    if ((hwy::SupportedTargets() & target) == 0) continue;
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    for (const auto& [sum, engine, tolerance] :
         {std::tuple{kSum, Engine::kEnvelope, 1e-3}, {steep, Engine::kDirect, 1e-4}}) {
      std::vector<Complex> field(sum.grid.texels());
      open_cpu()->sums().evaluate({sources.data(), sources.size()}, sum, {field.data(), field.size()},
                                  {engine, tolerance});
      EXPECT_LE(exact_error(sources, sum, field), tolerance);
    }
    hwy::SetSupportedTargetsForTest(0);
  }
}

}  // namespace
}  // namespace holosum::test
