// Callers' arrays as the pipeline's points, against a scene of the same ones.
#include "tests/pipeline/watched_backend.hpp"
#include "tests/scene/staged.hpp"

namespace holosum::test {
namespace {

class Arrays : public Staged {
 protected:
  void SetUp() override {
    Staged::SetUp();
    if (IsSkipped() || HasFailure()) return;
    settings.hologram.size = {96, 64};
    settings.hologram.wavelengths = {638e-9, 450e-9};
    // More than one block of a GPU's census. The widest miss the hologram.
    Cloud cloud = scattered(3000, [](double u, double v, double w) {
      return Cloud::Position{4e-3 * (u - 0.5), 4e-4 * (v - 0.5), -0.02 - 0.01 * w};
    });
    cloud.metres_per_unit = 1;
    points_.emplace(backend().memory()).assign(cloud.positions);
    stage(cloud);
  }
  void TearDown() override { points_.reset(); }

  [[nodiscard]] SourceArrays arrays() const { return {.count = 3000, .points = {points_->data(), true}}; }

 private:
  std::optional<Buffer<Cloud::Position>> points_;
};

TEST_P(Arrays, GiveTheFieldAndThePlacementOfTheirScene) {
  settings.band_rows = 16;
  Stages borrowing(backend(), settings);
  borrowing.pipeline.set_arrays(arrays());
  const Buffer<Complex> own(backend().memory(), 2 * 96 * 64);
  borrowing.pipeline.sum_in_pieces(own.span(), {}, 2);
  EXPECT_TRUE(own.to_host() == field(2));
  EXPECT_GT(placement().missing, 0);
  EXPECT_EQ(describe(borrowing.pipeline.placement()), describe(placement()));
  const Recorded borrowed = borrowing.frames.recorded(2), loaded = maker().recorded(2);
  EXPECT_EQ(std::tie(borrowed.rms, borrowed.laser_weights, borrowed.scene_centre),
            std::tie(loaded.rms, loaded.laser_weights, loaded.scene_centre));

  borrowing.pipeline.set_arrays(arrays());
  EXPECT_EQ(describe(borrowing.pipeline.placement()), describe(placement()));
}

TEST_P(Arrays, AreQueuedWithoutAWait) {
  WatchedBackend watched(backend());
  watched.before_sum = [](const Monitor& monitor) { EXPECT_TRUE(monitor.queue); };
  Pipeline queueing(watched, settings);
  queueing.monitor = {.on_launch = [](const Launch&, double) {}, .queue = true};
  queueing.set_arrays(arrays());
  const Buffer<Complex> own(backend().memory(), 2 * 96 * 64);
  queueing.sum_in_pieces(own.span(), {});
  EXPECT_EQ(watched.summed, 2);
  EXPECT_EQ(watched.waits, 0);
  EXPECT_TRUE(own.to_host() == field());
}

TEST_P(Arrays, HaveSourcesEvenIfTheyAreDark) {
  Buffer<float> zero(backend().memory(), 1);
  zero.zero();
  SourceArrays dark = arrays();
  dark.amplitudes = {zero.data(), false, 0};
  Stages borrowing(backend(), settings);
  borrowing.pipeline.set_arrays(dark);
  EXPECT_EQ(borrowing.pipeline.sources(1).size(), 3000);
  EXPECT_THAT(download(backend().memory(), borrowing.pipeline.field()), testing::Each(Complex{}));
  borrowing.pipeline.set_scene(scene);
  EXPECT_TRUE(download(backend().memory(), borrowing.pipeline.field()) == field());
}

HOLOSUM_ON_EACH_BACKEND(Arrays);

}  // namespace
}  // namespace holosum::test
