// Whatever goes wrong, the message names the cause, and every earlier file is as it was.
#include <chrono>
#include <csignal>
#include <map>
#include <thread>

#include "core/io/settings/settings_file.hpp"
#include "tests/cli/program.hpp"

namespace holosum {
namespace {

using testing::HasSubstr;

class Faults : public test::Program {
 protected:
  using Contents = std::map<std::string, std::string>;

  Faults() { render("points.csv -o a.png -o a.npy"); }

  [[nodiscard]] Contents contents() const {
    Contents files;
    for (const std::string& name : folder_.names()) files[name] = folder_.read(name);
    return files;
  }

  void expect_failure(const std::string& command, int status, const std::string& message) const {
    const Contents before = contents();
    const test::Outcome outcome = run(command);
    EXPECT_EQ(outcome.status, status) << command;
    EXPECT_THAT(outcome.err, HasSubstr(message)) << command;
    EXPECT_TRUE(contents() == before) << command;
  }

  /// Sends the signal to a long render, once its first frames are written and waiting for their names.
  [[nodiscard]] test::Outcome interrupt(int signal) const {
    const size_t waiting = folder_.names().size() + 6;
    const pid_t process =
        start("exec holosum render model.xyz -o b.png --size 256x256 --frames 1000 --optimise 0 --device cpu");
    for (int tries = 0; tries < 6000 && folder_.names().size() < waiting; ++tries) {
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    kill(process, signal);
    std::this_thread::yield();
    kill(process, signal);  // As timeout(1) does.
    return finish(process);
  }
};

TEST_F(Faults, BadUsageHasStatusTwo) {
  for (const auto& [arguments, message] : std::vector<std::pair<std::string, std::string>>{
           {"rendr points.csv -o a.png", "neither a command nor a file"},
           {"render points.csv", "--output is required"},
           {"render -o a.png", "needs a FILE"},
           {"render points.csv model.xyz -o a.png", "model.xyz"},
           {"render points.csv -o a.png --wavelenght 450nm", "did you mean --wavelength?"},
           {"render points.csv -o a.png --pitch 8", "--pitch: \"8\" needs a unit, as in 8um"},
           {"render points.csv -o a.png --size 0x10", "--size"},
           {"render points.csv -o a.png --size 100000x100000", "TIFF"},
           {"render points.csv -o a.npy --size 9000000x9000000", "limit"},
           {"render points.csv -o a.png --slm nothing", "holoeye-pluto"},
           {"render points.csv -o a.png -o a.jpg", "a.jpg"},
           {"render points.csv -o a.png -o nowhere/a.png", "folder does not exist"},
           {"render points.csv -o a.png --report a.png.toml", "twice"},
           {"render --pattern ramp -o a.npy", "no field"},
           {"reconstruct a.png -o seen.csv", ".npy"},
           {"reconstruct a.png -o seen.png --bits 16", "8 bits"},
           {"reconstruct a.png -o seen.png --laser rgb", "--wavelength"},
           {"reconstruct nothing.png -o seen.png", "nothing.png"},
           {"info nothing.ply", "nothing.ply"},
           {"nothing.ply", "nothing.ply"},
           {"render points.csv -o a.png --carrier 30deg", "carrier"},
           {"render points.csv -o a.npy -o a.png --lut nothing.csv", "nothing.csv"},
           {"points.csv --distance 20", "20mm"}}) {
    expect_failure("holosum " + arguments, 2, message);
  }
}

TEST_F(Faults, ABadFileHasStatusTwo) {
  folder_.write("short.ply",
                "ply\nformat binary_little_endian 1.0\nelement vertex 400000000\nproperty float x\nproperty float y\n"
                "property float z\nend_header\n0123456789ab");
  folder_.write("word.csv", "x,y,z\n1,2,3\n4,five,6\n");
  folder_.write("bare.csv", "x,y,z,amplitude,phase\n0,0,-1,1,0\n");
  folder_.write("newer.toml", "format = 4\n");
  expect_failure("holosum render short.ply -o a.png", 2, "short.ply");
  expect_failure("holosum render word.csv -o a.png", 2, "line 3");
  expect_failure("holosum render bare.csv -o a.png", 2, "--units");
  expect_failure("holosum render newer.toml -o a.png", 2, "newer holosum");
}

TEST_F(Faults, NoOutputReplacesAnInput) {
  expect_failure("holosum render points.csv -o ./points.csv", 2, "is an input");
  expect_failure("holosum render a.png.toml -o b.png --report points.csv", 2, "is an input");
  expect_failure("holosum render a.png.toml -o b.png --report a.png.toml", 2, "is an input");
  expect_failure("holosum render a.png.toml -o a.npy --add-to a.npy", 2, "is an input");
  expect_failure("holosum reconstruct a.png -o a.png", 2, "is an input");
}

TEST_F(Faults, NoOutputReplacesAFileThatTheSceneNames) {
  render("--pattern ramp -o skin.png -o bumps.png -o flat-2.png");
  succeed("rm skin.png.toml bumps.png.toml flat-2.png.toml");
  const std::string square = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\nusemtl m\nf 1/1 2/2 3/3\n";
  folder_.write("quad.obj", "mtllib quad.mtl\n" + square);
  folder_.write("quad.mtl", "newmtl m\nmap_Kd skin.png\nmap_bump bumps.png\n");
  folder_.write("flat.ply",
                "ply\nformat ascii 1.0\ncomment TextureFile flat-2.png\nelement vertex 3\nproperty float x\n"
                "property float y\nproperty float z\nend_header\n0 0 0\n1 0 0\n0 1 0\n");
  folder_.write("corners.bin", std::string(36, '\0'));
  folder_.write("bare.gltf", R"({"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}],
      "nodes": [{"mesh": 0}], "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
      "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
      "bufferViews": [{"buffer": 0, "byteLength": 36}], "buffers": [{"uri": "corners.bin", "byteLength": 36}]})");
  succeed("ln -s skin.png link.png && cp flat.ply step3.ply && cp flat.ply step2.ply && sed -i /comment/d step2.ply");
  for (const std::string arguments :
       {"quad.obj -o skin.png", "quad.obj -o link.png", "quad.obj -o bumps.png", "quad.obj -o b.png --report quad.mtl",
        "flat.ply -o flat-2.png", "bare.gltf -o b.png --report corners.bin", "step2.ply --sequence -o flat.png"}) {
    expect_failure("holosum render --size 96x64 " + arguments, 2, "is an input");
  }
}

TEST_F(Faults, ASidecarReplacesOnlyASidecar) {
  folder_.write("own.png.toml", "scene = \"points.csv\"\nsize = \"96x64\"\n");
  write_settings_file({}, folder_ / "saved.png.toml");
  expect_failure("holosum render own.png.toml -o own.png", 2, "own.png.toml");
  expect_failure("holosum render points.csv --slm own.png.toml -o own.png", 2, "own.png.toml");
  expect_failure("holosum render points.csv --slm a.png.toml -o a.png", 2, "is an input");
  expect_failure("holosum render points.csv -o own.png", 2, "own.png.toml, which no export wrote");
  expect_failure("holosum render points.csv -o saved.png", 2, "saved.png.toml, which no export wrote");
  expect_failure("holosum reconstruct a.png -o own.png", 2, "own.png.toml, which no export wrote");
  expect_failure("holosum reconstruct a.npy --settings a.png.toml -o a.png", 2, "is an input");

  // Edited, without its mark, and without its hologram.
  succeed("sed -i 's/^seed = 0/seed = 5/; /An export wrote/d' a.png.toml && rm a.png");
  succeed("holosum render a.png.toml -o a.png");
  EXPECT_EQ(read_settings_file(folder_ / "a.png.toml").scene.seed, 5);
  render("--pattern ramp -o ramp.png && rm ramp.png");
  render("--pattern ramp -o ramp.png");
}

TEST_F(Faults, AnEditedSidecarIsRenderedOrKept) {
  const std::string edit = "sed -i 's/^seed = .*/seed = 5/' a.png.toml";
  EXPECT_THAT(succeed(edit + " && holosum render a.png.toml -o a.png").err, testing::Not(HasSubstr("Kept")));
  EXPECT_THAT(render("points.csv -o a.png").err, testing::Not(HasSubstr("Kept")));
  succeed(edit);
  EXPECT_THAT(render("points.csv -o a.png").err, HasSubstr("a.png.kept-1.toml"));
  EXPECT_EQ(read_settings_file(folder_ / "a.png.kept-1.toml").scene.seed, 5);
}

TEST_F(Faults, TooLittleMemoryIsRefusedByTheSettingsName) {
  const auto limited = [](const std::string& arguments) {
    return "ulimit -v 3000000; holosum " + arguments + " --device cpu --threads 1 -o b.png";
  };
  if (run("ulimit -v 3000000; holosum --version").status != 0)
    GTEST_SKIP() << "a sanitizer needs more addresses than that";
  folder_.write("face.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
  for (const auto& [arguments, message] : std::vector<std::pair<std::string, std::string>>{
           {"render face.obj --samples 250000000", "--samples 250000000 needs at least"},
           {"render points.csv --size 4000x4000 --wavelength 400nm:700nm:64", "64 values of --wavelength"},
           {"render points.csv --size 30000x30000 --band-rows 30000", "--band-rows 30000"}}) {
    expect_failure(limited(arguments), 2, message);
  }
  render("--pattern ramp --size 2900x2900 -o ramp.bmp --laser rgb");
  expect_failure(limited("reconstruct ramp.bmp --oversample 8"), 2, "--oversample 8");
}

TEST_F(Faults, AMissingGpuHasStatusOne) {
  expect_failure("holosum render a.png.toml -o a.png --device cuda:99", 1, "holosum: ");
}

// A limit on the size of files, in blocks of 512 bytes, makes a write fail part of the way, as a full disk does.
TEST_F(Faults, AFailedWriteLeavesEveryOutputAsItWas) {
  const std::string command = "holosum render a.png.toml --pitch 7um --device cpu -o ";
  for (const char* output : {"a.png", "a.png --bits 16", "a.bmp", "a.bmp --laser rgb", "a.tif", "a.csv", "a.npy"}) {
    expect_failure("ulimit -f 4; " + command + output, 1, "cannot write " + std::string(output, 5));
  }
  expect_failure("ulimit -f 40; " + command + "a.png -o a.npy", 1, "cannot write a.npy");
}

TEST_F(Faults, AReadOnlyFolderIsFoundBeforeTheWork) {
  const std::string as_user = geteuid() == 0 ? "setpriv --reuid 65534 " : "";
  if (run(as_user + "holosum --version").status != 0) GTEST_SKIP() << "root writes anywhere";
  succeed("chmod a-w .");
  expect_failure(as_user + "holosum render nothing.ply -o a.png", 2, "cannot write a.png: Permission denied");
  succeed("chmod u+w .");
}

TEST_F(Faults, CtrlCLeavesNothingBehind) {
  folder_.write("b-000.png", "earlier");
  const Contents before = contents();
  for (const int signal : {SIGINT, SIGTERM}) {
    const test::Outcome outcome = interrupt(signal);
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr("interrupted"));
    EXPECT_TRUE(contents() == before);
  }
}

TEST_F(Faults, AKillLeavesNothingThatLooksFinished) {
  folder_.write("b-000.png", "earlier");
  const Contents before = contents();
  EXPECT_EQ(interrupt(SIGKILL).status, 128 + SIGKILL);
  Contents after = contents();
  EXPECT_GT(std::erase_if(after, [](const auto& file) { return file.first.ends_with(".partial"); }), 0);
  EXPECT_TRUE(after == before);
}

}  // namespace
}  // namespace holosum
