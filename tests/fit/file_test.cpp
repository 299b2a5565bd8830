#include "core/solve/fit/painting.hpp"
#include "core/solve/fit/result.hpp"
#include "tests/support/scratch.hpp"

namespace holosum {
namespace {

using testing::HasSubstr;

/// Its beam brightens to the right.
FittedBench some_bench(double wavelength, int64_t width = 80) {
  Settings settings;
  settings.hologram = {{width, 64}, {8e-6, 8e-6}, {wavelength}};
  const fit::Rig rig = fit::Rig::of(settings, std::nullopt);
  std::vector<fit::Sums<2>> maps(rig.grid.texels());
  for (size_t i = 0; i < maps.size(); ++i) maps[i] = {{1.0F + i % width, i * 1e-3F}};
  const fit::Light light{
      .crosstalk = Crosstalk::of({0.3, 0.1}), .zero_order = {0.1F, 0.2F}, .relay_phase = {{0, 0, 0.3F}}};
  FittedBench fitted = fit::fitted_bench(rig, light, maps, {{{0, 1, 0, 0, 0, -1}}, {49.5F, 39.5F}, 64});
  fitted.measurements[0].held_out_error = 0.03;
  return fitted;
}

TEST(BenchFile, KeepsEverything) {
  const test::Scratch scratch;
  const FittedBench written = some_bench(532e-9);
  write_bench_file(written, scratch / "a.bench");
  const FittedBench read = read_bench_file(scratch / "a.bench");
  const Bench &before = written.channels[0], &after = read.channels.at(0);
  EXPECT_EQ(read.size, written.size);
  EXPECT_EQ(read.wavelengths, written.wavelengths);
  EXPECT_EQ(*after.wavefront, *before.wavefront);
  EXPECT_EQ(*after.response, *before.response);
  EXPECT_THAT(after.beam->amplitudes, testing::Pointwise(testing::FloatEq(), before.beam->amplitudes));
  EXPECT_EQ(after.relay->gains, before.relay->gains);
  EXPECT_EQ(after.zero_order, before.zero_order);
  EXPECT_THAT(after.crosstalk->taps[1][0], testing::ElementsAreArray(before.crosstalk->taps[1][0]));
  EXPECT_EQ(read.measurements[0].camera.cubic, written.measurements[0].camera.cubic);
  EXPECT_THAT(read.measurements[0].camera.size, testing::ElementsAre(100, 80));
  EXPECT_EQ(read.measurements[0].camera_z, -0.2);
  EXPECT_EQ(read.measurements[0].held_out_error, 0.03);
}

TEST(BenchFile, GainsAWavelengthAndLosesNothing) {
  const test::Scratch scratch;
  const std::filesystem::path file = scratch / "a.bench";
  for (const double wavelength : {532e-9, 638e-9, 532.2e-9})
    write_bench_file(added_to_file(some_bench(wavelength), file), file);
  const FittedBench read = read_bench_file(file);
  EXPECT_THAT(read.wavelengths, testing::ElementsAre(532.2e-9, 638e-9));
  EXPECT_EQ(read.channel_at(638e-9), 1);
  EXPECT_EQ(read.channel_at(520e-9), std::nullopt);
  EXPECT_THAT(test::refusal([&] { added_to_file(some_bench(450e-9, 96), file); }), HasSubstr("another modulator"));
  EXPECT_THAT(test::refusal([&] { added_to_file(read, scratch.write("notes.txt", "mine")); }),
              HasSubstr("not a bench file"));
}

TEST(BenchFile, RefusesDamage) {
  const test::Scratch scratch;
  write_bench_file(some_bench(532e-9), scratch / "a.bench");
  const std::string whole = scratch.read("a.bench");
  const auto refusal = [&](const std::string& bytes) {
    return test::refusal([&] { read_bench_file(scratch.write("b.bench", bytes)); });
  };
  EXPECT_THAT(refusal(whole.substr(0, whole.size() / 2)), HasSubstr("cut short"));
  std::string changed = whole;
  changed[whole.find("beam_0.npy") + 1000] ^= 1;
  EXPECT_THAT(refusal(changed), HasSubstr("beam_0 is damaged"));
  // A change to the directory is refused, unless it is to a field that means nothing here.
  for (size_t i = whole.size() - 150; i < whole.size(); ++i) {
    changed = whole;
    changed[i] = '\xff';
    EXPECT_THAT(refusal(changed), testing::AnyOf("accepted", HasSubstr("b.bench")));
  }
  std::filesystem::resize_file(scratch / "b.bench", (uintmax_t{1} << 31) + 1);
  EXPECT_THAT(test::refusal([&] { read_bench_file(scratch / "b.bench"); }), HasSubstr("larger than 2 GiB"));
}

TEST(BenchPicture, ShowsTheBeamAndTheResponse) {
  const fit::Painting painting = fit::paint_bench(some_bench(532e-9), 0);
  ASSERT_EQ(std::ssize(painting.pixels), painting.width * painting.height);
  const auto at = [&](int64_t column, int64_t row) { return painting.pixels[row * painting.width + column]; };
  EXPECT_EQ(at(0, 100).g, 0);
  EXPECT_EQ(at(painting.height * 80 / 64 - 1, 100).g, 255);
  // A straight response runs from the plot's bottom left corner to near its top right one.
  const int64_t left = painting.width - painting.height;
  for (const int64_t along : {0, 100, 300}) EXPECT_EQ(at(left + along, painting.height - 1 - along * 100 / 105).r, 255);
  EXPECT_LT(at(left + 20, 20).r, 255);
}

}  // namespace
}  // namespace holosum
