#include "core/export/sequence.hpp"

#include "core/backends/open.hpp"
#include "core/io/settings/settings_file.hpp"
#include "core/scene/plane.hpp"
#include "tests/cli/program.hpp"

namespace holosum {
namespace {

using testing::HasSubstr;

class Sequence : public test::Program {
 protected:
  /// Three points stand still, far from the file's origin, while a fourth walks out of their bounds.
  Sequence() {
    for (const int number : {8, 9, 10, 11}) {
      folder_.write("walk" + std::to_string(number) + ".xyz",
                    "500 0 70\n502 0 70\n500 1 71\n" + std::to_string(501 + 0.55 * (number - 9)) + " 0.5 70\n");
    }
  }

  [[nodiscard]] std::vector<Source> sources_of(const Settings& settings) const {
    const std::unique_ptr<Backend> cpu = open_cpu(1);
    Stages stages(*cpu, settings);
    return download(cpu->memory(), stages.pipeline.sources(0));
  }
  [[nodiscard]] std::vector<Source> sources_of(const std::string& output) const {
    return sources_of(read_settings_file(folder_ / (output + ".toml")));
  }
  [[nodiscard]] bool exists(const std::string& name) const { return std::filesystem::exists(folder_ / name); }
};

TEST_F(Sequence, ANumberedSetKeepsThePlacementOfItsFirst) {
  const std::string pose = " --rotate 10deg,20deg,0deg --offset 0.01mm,0mm";
  EXPECT_THAT(render("walk9.xyz --sequence -o a.png" + pose).err, HasSubstr("3 files, a-9.png to a-11.png"));
  EXPECT_FALSE(exists("a-8.png"));
  render("walk9.xyz -o alone.png" + pose);
  const std::vector<Source> alone = sources_of("alone.png"), last = sources_of("a-11.png");
  for (int i = 0; i < 3; ++i) {
    EXPECT_LT(std::hypot(last[i].x - alone[i].x, last[i].y - alone[i].y, last[i].z - alone[i].z), 1e-9);
  }
  EXPECT_GT(last[3].x - alone[3].x, 1e-4);

  succeed("holosum render a-10.png.toml -o again.png");
  EXPECT_TRUE(folder_.read("again.png") == folder_.read("a-10.png"));
  render("walk10.xyz walk11.xyz walk9.xyz -o b.png" + pose);
  EXPECT_TRUE(folder_.read("b-11.png") == folder_.read("a-11.png"));
}

TEST_F(Sequence, ABadSceneKeepsTheFramesBeforeItForResume) {
  const std::string good = folder_.read("walk10.xyz");
  folder_.write("walk10.xyz", "1 2 3\n4 five 6\n");
  const test::Outcome outcome = run("holosum render walk8.xyz --sequence -o a.png --size 96x64 --distance 20mm");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("walk10.xyz"));
  EXPECT_TRUE(exists("a-9.png") && !exists("a-10.png"));

  folder_.write("walk10.xyz", good);
  EXPECT_THAT(render("walk8.xyz --sequence -o a.png --resume").err, HasSubstr("2 of 4 holograms are already written"));
  EXPECT_THAT(render("walk8.xyz --sequence -o a.png --resume").err, HasSubstr("4 of 4"));
  EXPECT_THAT(render("walk8.xyz --sequence -o a.png --resume --seed 1").err, HasSubstr("0 of 4"));
}

TEST_F(Sequence, ResumingRendersAgainWhateverIsNotAsItWas) {
  const std::string command = "walk8.xyz --sequence -o a.png --wavelength 638nm,450nm";
  render(command);
  const std::string frame = folder_.read("a-9-450nm.png");
  for (const std::string damage : {": >a-9-450nm.png", "cp a-8-450nm.png a-9-450nm.png", ": >a-9-450nm.png.toml",
                                   "truncate -s -9 a-9-450nm.png"}) {
    succeed(damage);
    EXPECT_THAT(render(command + " --resume").err, HasSubstr("3 of 4")) << damage;
    EXPECT_TRUE(folder_.read("a-9-450nm.png") == frame) << damage;
  }
  succeed("cp -p walk10.xyz then && sed -i 's/502/501/' walk10.xyz && touch -r then walk10.xyz");
  EXPECT_THAT(render(command + " --resume").err, HasSubstr("3 of 4"));
  succeed("touch walk*.xyz");
  EXPECT_THAT(render(command + " --resume --launch-budget 9ms").err, HasSubstr("4 of 4"));
}

TEST_F(Sequence, ResumingNoticesAChangedMaterial) {
  folder_.write("face.obj", "mtllib face.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 1\nusemtl m\nf 1 2 3\n");
  folder_.write("face.mtl", "newmtl m\nKd 1 0.5 0\n");
  const std::string command = "face.obj --turntable 3 -o a.png --resume";
  render(command);
  EXPECT_THAT(render(command).err, HasSubstr("3 of 3"));
  folder_.write("face.mtl", "newmtl m\nKd 0 0.5 1\n");
  EXPECT_THAT(render(command).err, HasSubstr("0 of 3"));
}

TEST_F(Sequence, FramesThatAreThereNeedNoRoomOnTheDisk) {
  // A run that passes the sequence's check ends at that of its first hologram, which needs half as much.
  const std::string command =
      "holosum render model.xyz --turntable 2 --frames 2 --size 1048576x1048576 --offset 900m,0m --resume -o a.npy";
  EXPECT_THAT(run(command).err, HasSubstr("the output needs 35.2 TB"));
  succeed("touch a-000-000.npy a-000-001.npy a-001-000.npy a-001-001.npy");
  EXPECT_THAT(run(command).err, HasSubstr("the output needs 17.6 TB"));
}

TEST_F(Sequence, AStopOrAFailedCheckKeepsEveryFinishedFrame) {
  const std::unique_ptr<Backend> cpu = open_cpu(1);
  const Settings settings{.file = {folder_ / "model.xyz"}, .scene = {.distance = 0.02}, .hologram = {.size = {96, 64}}};
  for (const std::string name : {"stopped", "failed"}) {
    const std::vector<Shot> shots = shots_of_turntable(settings, 8, {folder_ / (name + ".png")});
    Stages stages(*cpu, shots.front().settings);
    std::stop_source stop;
    int frames = 0;
    const auto interfere = [&](const FrameResult&) {
      if (++frames == 5 && name == "stopped") stop.request_stop();
      if (frames == 6) throw std::runtime_error("over the tolerance");
    };
    EXPECT_THROW(export_sequence(stages, shots, {.stop = stop.get_token(), .on_frame = interfere}), std::runtime_error);
    EXPECT_THAT(find_exported(shots, {}), testing::ElementsAre(true, true, true, true, true, false, false, false));
  }
}

TEST_F(Sequence, SaysWhichFrameLeavesTheHologram) {
  folder_.write("walk12.xyz", "500 0 70\n502 0 70\n500 1 71\n503 0.5 70\n");
  folder_.write("walk13.xyz", "500 0 70\n502 0 70\nnan 1 71\n520 0.5 70\n");
  const std::string said = render("walk8.xyz --sequence -o a.png").err;
  EXPECT_THAT(said, testing::Not(HasSubstr("a-11.png:")));
  EXPECT_THAT(said, HasSubstr("a-12.png: the scene partly leaves the hologram"));
  EXPECT_THAT(said, testing::ContainsRegex("a-13.png: .*no light arrives from 1 of 3 points"));
}

TEST_F(Sequence, ATurntableMakesOneTurn) {
  render("walk9.xyz --turntable 4 -o a.tif --band-rows 32");
  const std::vector<Source> start = sources_of("a-000.tif"), half = sources_of("a-002.tif");
  for (size_t i = 0; i < start.size(); ++i) {
    EXPECT_LT(std::hypot(half[i].x + start[i].x, half[i].y - start[i].y, half[i].z + start[i].z + 0.04), 1e-9);
  }
  succeed("holosum render a-003.tif.toml -o again.tif");
  EXPECT_TRUE(folder_.read("again.tif") == folder_.read("a-003.tif"));
}

TEST_F(Sequence, ATiltedTurntableTurnsAboutTheModelsOwnAxis) {
  for (const Triple& tilt : {Triple{0.4, 0, 0}, Triple{0.4, 1, -0.3}, Triple{kPi, 0, 0}}) {
    const std::vector<Shot> shots = shots_of_turntable({.scene = {.rotate = tilt}}, 8, {"a.png"});
    for (int i = 0; i < 8; ++i) {
      const dmat3 wrong = rotation(shots[i].settings.scene.rotate) - rotation(tilt) * rotation({0, kTwoPi * i / 8, 0});
      EXPECT_LT(glm::length(wrong[0]) + glm::length(wrong[1]), 1e-12);
    }
  }
}

TEST_F(Sequence, RefusesWhatIsNoSequence) {
  for (const auto& [arguments, message] :
       std::vector<std::pair<std::string, std::string>>{{"model.xyz --sequence", "numbered file"},
                                                        {"walk8.xyz model.xyz", "not of one numbered set"},
                                                        {"points.csv --turntable 4", "--units model"},
                                                        {"model.xyz --turntable 0", "--turntable"},
                                                        {"--pattern ramp --turntable 4", "pattern"}}) {
    const test::Outcome outcome = run("holosum render -o a.png " + arguments);
    EXPECT_EQ(outcome.status, 2) << arguments;
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
}

}  // namespace
}  // namespace holosum
