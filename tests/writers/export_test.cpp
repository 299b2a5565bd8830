#include "core/export/export.hpp"

#include "core/io/read/picture.hpp"
#include "core/io/settings/settings_file.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/scratch.hpp"

namespace holosum {
namespace {

using testing::ElementsAre;

class Export : public test::OnEachBackend {
 protected:
  test::Scratch folder_;
  Settings settings_{.file = {.scene = folder_.write("scene.xyz", "0 0 0\n1 1 2\n1 0 1\n")},
                     .scene = {.distance = 0.02},
                     .hologram = {.size = {160, 128}, .frames = 2}};
};

TEST_P(Export, ReconstructsItsOwnFramesAsItDoesTheirFiles) {
  Stages stages(backend(), settings_);
  std::vector<double> progress;
  EXPECT_THAT(export_files(stages, {.outputs = {folder_ / "a.png"},
                                    .on_progress = [&](double done) { progress.push_back(done); }}),
              ElementsAre(folder_ / "a-000.png", folder_ / "a-001.png"));
  EXPECT_TRUE(std::ranges::is_sorted(progress));
  EXPECT_EQ(progress.back(), 1);
  export_files(stages, {.product = Product::kReconstruction, .outputs = {folder_ / "live.npy"}});

  const Settings kept = read_settings_file(folder_ / "a-000.png.toml");
  Stages other(backend(), kept);
  export_files(other, {Product::kReconstruction, {folder_ / "stored.npy"}, stored_frames(kept, folder_ / "a.png")});
  EXPECT_TRUE(folder_.read("stored.npy") == folder_.read("live.npy"));
}

TEST_P(Export, ExposesAFocalStackEvenlyAcrossBatches) {
  settings_.reconstruction.focus = {0.01, 0.015, 0.018, 0.02, 0.03};
  Stages stages(backend(), settings_);
  export_files(stages, {.outputs = {folder_ / "a.png"}});
  const auto stack = [&](int64_t workspace) {
    Settings settings = read_settings_file(folder_ / "a-000.png.toml");
    settings.engine.workspace = workspace;
    stages.pipeline.set_settings(settings);
    std::vector<int> levels;
    for (const auto& file : export_files(
             stages, {Product::kReconstruction, {folder_ / "seen.png"}, stored_frames(settings, folder_ / "a.png")})) {
      std::ranges::copy(read_picture(file).samples, std::back_inserter(levels));
    }
    EXPECT_EQ(stages.pipeline.settings(), settings);
    return levels;
  };
  EXPECT_TRUE(stack(1'000'000) == stack(1'000'000'000));
}

TEST_P(Export, WritesNothingUnlessItWritesEverything) {
  folder_.write("a-000.png", "earlier");
  Stages stages(backend(), settings_);
  std::stop_source stop;
  EXPECT_THROW(export_files(stages, {.outputs = {folder_ / "a.png"},
                                     .stop = stop.get_token(),
                                     .on_frame = [&](const FrameResult&) { stop.request_stop(); }}),
               Cancelled);
  const auto reject_last = [](const FrameResult& frame) {
    if (frame.number == 1) throw std::range_error("over the tolerance");
  };
  EXPECT_THROW(export_files(stages, {.outputs = {folder_ / "a.png"}, .on_frame = reject_last}), std::range_error);
  EXPECT_THAT(folder_.names(), ElementsAre("a-000.png", "scene.xyz"));
  EXPECT_EQ(folder_.read("a-000.png"), "earlier");
}

HOLOSUM_ON_EACH_BACKEND(Export);

}  // namespace
}  // namespace holosum
