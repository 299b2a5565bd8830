// Long renders as processes: killed, resumed, and shared between MPI ranks.
#include <net/if.h>
#include <sched.h>
#include <sys/ioctl.h>

#include <chrono>
#include <csignal>
#include <nlohmann/json.hpp>
#include <thread>

#include "tests/cli/program.hpp"

namespace holosum {
namespace {

using testing::HasSubstr;

class Large : public test::Program {
 protected:
  /// 96 bands, which the direct engine takes a moment over.
  static std::string command(const std::string& rest) {
    return "holosum render model.xyz --size 1024x1536 --band-rows 16 --band-limit 0.25 --distance 1m --engine direct "
           "--device cpu --threads 1 --report report.json " +
           rest;
  }

  [[nodiscard]] nlohmann::json bands() const { return nlohmann::json::parse(folder_.read("report.json"))["bands"]; }
  [[nodiscard]] bool exists(const std::string& name) const { return std::filesystem::exists(folder_ / name); }

  /// So that a signal finds the render still at work, even if the machine is slow to send it.
  void prolong() const {
    std::string table = "x_mm y_mm z_mm\n";
    for (int i = 0; i < 3000; ++i) {
      table += std::to_string(3 * std::cos(i)) + " " + std::to_string(3 * std::sin(i)) + " -1000\n";
    }
    folder_.write("model.xyz", table);
  }

  void await_bands(const std::string& output, uintmax_t bytes) const {
    for (int tries = 0; tries < 20'000; ++tries) {
      std::error_code absent;
      if (std::filesystem::file_size(folder_ / (output + ".partial"), absent) > bytes && !absent) return;
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  }
};

TEST_F(Large, AStoppedRenderResumesToTheSameBytes) {
  prolong();
  succeed(command("-o one.tif"));
  for (const int signal : {SIGKILL, SIGTERM}) {
    std::filesystem::remove(folder_ / "a.tif");
    const pid_t process = start("exec " + command("-o a.tif"));
    await_bands("a.tif", 150'000);
    kill(process, signal);
    const test::Outcome stopped = finish(process);
    EXPECT_EQ(stopped.status, signal == SIGKILL ? 128 + SIGKILL : 1);
    EXPECT_EQ(stopped.err.find("--resume") != std::string::npos, signal == SIGTERM);
    EXPECT_FALSE(exists("a.tif"));

    const test::Outcome changed = run(command("-o a.tif --pitch 7um"));
    EXPECT_EQ(changed.status, 2);
    EXPECT_THAT(changed.err, testing::ContainsRegex("pitch is 7um, not 8um.*delete .*a.tif.partial"));
    EXPECT_THAT(succeed(command("-o a.tif --resume")).err, HasSubstr("already written"));
    EXPECT_TRUE(folder_.read("a.tif") == folder_.read("one.tif"));
    EXPECT_FALSE(exists("a.tif.journal.partial"));
  }
}

TEST_F(Large, ResumesAfterAFullDisk) {
  succeed(command("-o one.tif"));
  const test::Outcome full = run("ulimit -f 1000; " + command("-o a.tif"));
  EXPECT_EQ(full.status, 1);
  EXPECT_THAT(full.err, testing::AllOf(HasSubstr("cannot write a.tif"), HasSubstr("--resume")));
  succeed(command("-o a.tif --resume"));
  EXPECT_GT(bands()["resumed"], 20);
  EXPECT_TRUE(folder_.read("a.tif") == folder_.read("one.tif"));
}

TEST_F(Large, GoesOnOnlyFromTheDraftOfTheSameBuild) {
  succeed(command("-o one.tif"));
  EXPECT_EQ(run("ulimit -f 1000; " + command("-o a.tif")).status, 1);
  succeed("cp '" HOLOSUM_PROGRAM_DIR "/holosum' other-holosum && echo >>other-holosum");
  EXPECT_THAT(run("./other-" + command("-o a.tif --resume")).err, HasSubstr("the build of holosum is"));
  succeed(command("-o a.tif"));
  EXPECT_GT(bands()["resumed"], 20);
  EXPECT_TRUE(folder_.read("a.tif") == folder_.read("one.tif"));
}

TEST_F(Large, ManyFramesNeedFewDescriptors) {
  succeed("ulimit -n 48; holosum render model.xyz --size 32x32 --band-rows 16 --frames 60 --device cpu -o a.tif");
  EXPECT_TRUE(exists("a-059.tif"));
}

TEST_F(Large, LooksAtTheDiskFirst) {
  const test::Outcome outcome = run("holosum render nothing.ply --size 1048576x1048576 --laser rgb -o a.npy");
  EXPECT_NE(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("the output needs"));
}

TEST_F(Large, PlainSrunIsToldTheRightCommand) {
  const std::string small = " holosum render model.xyz --size 32x32 -o a.png";
  const test::Outcome refused = run("SLURM_STEP_NUM_TASKS=4" + small);
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("srun --mpi=pmix"));
  EXPECT_EQ(run("SLURM_STEP_NUM_TASKS=4 SLURM_PTY_PORT=4000 SLURM_PROCID=1" + small).status, 2);
  EXPECT_FALSE(exists("a.png"));
  for (const char* alone : {"SLURM_STEP_NUM_TASKS=1", "SLURM_NTASKS=4", "SLURM_STEP_NUM_TASKS=4 SLURM_PTY_PORT=4000"}) {
    succeed(alone + small);
  }
}

/// Moves this process into a network that has only a loopback. mpirun listens on every interface that it can see.
bool leave_the_network() {
  if (unshare(CLONE_NEWNET) != 0 && unshare(CLONE_NEWUSER | CLONE_NEWNET) != 0) return false;
  ifreq loopback{{"lo"}};
  loopback.ifr_flags = IFF_UP;
  const int handle = socket(AF_INET, SOCK_DGRAM, 0);
  const bool up = ioctl(handle, SIOCSIFFLAGS, &loopback) == 0;
  close(handle);
  return up;
}

class Mpi : public Large {
 protected:
  void SetUp() override {
    if (std::string_view(HOLOSUM_MPIEXEC).empty()) GTEST_SKIP() << "built without Open MPI";
    if (!leave_the_network()) GTEST_SKIP() << "this user may not make a network namespace";
  }

  static std::string three_ranks(const std::string& program) {
    return "'" HOLOSUM_MPIEXEC
           "' --allow-run-as-root --host localhost:3 --oversubscribe --bind-to none "
           "--mca pml ob1 --mca btl self,sm --mca osc sm --mca coll basic,libnbc,self -n 3 " +
           program;
  }
};

TEST_F(Mpi, ThreeRanksWriteTheBytesOfOne) {
  for (const std::string options :
       {"--verify --band-rows 128", "--encoding binary-amplitude --wavelength 638nm,520nm,450nm"}) {
    const std::string printed = succeed(command("-o one.tif -o one.npy " + options)).out;
    EXPECT_EQ(succeed(three_ranks(command("-o a.tif -o a.npy " + options))).out, printed);
    EXPECT_EQ(bands()["by_rank"].size(), 3);
    EXPECT_GT(std::ranges::min(bands()["by_rank"].get<std::vector<int>>()), 0);
    for (const std::string extension : {".tif", ".npy", ".tif.toml"}) {
      EXPECT_TRUE(folder_.read("a" + extension) == folder_.read("one" + extension)) << options << extension;
    }
  }
}

TEST_F(Mpi, SlurmsTasksShareTheWorkWhateverAnInteractiveShellHasLeftThem) {
  const std::string as_srun =
      "setsid -w env -u OMPI_COMM_WORLD_SIZE SLURM_STEP_NUM_TASKS=3 SLURM_PTY_PORT=4000 PMI_SIZE=1 ";
  succeed(three_ranks(as_srun + command("-o a.tif")));
  EXPECT_EQ(bands()["by_rank"].size(), 3);
}

TEST_F(Mpi, AKilledRankIsFollowedByResume) {
  prolong();
  const std::string binary = " --encoding binary-amplitude";
  succeed(command("-o one.tif" + binary));
  const pid_t launcher =
      start(three_ranks("sh -c 'echo $$ >rank-$OMPI_COMM_WORLD_RANK; exec " + command("-o a.tif" + binary) + "'"));
  await_bands("a.tif", 30'000);
  kill(std::stoi(folder_.read("rank-1")), SIGKILL);
  EXPECT_NE(finish(launcher).status, 0);
  EXPECT_FALSE(exists("a.tif"));

  succeed(three_ranks(command("-o a.tif --resume" + binary)));
  EXPECT_GT(bands()["resumed"], 0);
  EXPECT_TRUE(folder_.read("a.tif") == folder_.read("one.tif"));
}

TEST_F(Mpi, RanksShareATurntable) {
  const std::string small = "holosum render model.xyz --size 96x64 --distance 20mm --turntable 7 -o ";
  succeed(small + "one.png --afresh");
  succeed(three_ranks(small + "a.png"));
  for (char frame = '0'; frame < '7'; ++frame) {
    const std::string rest = std::string("-00") + frame + ".png";
    EXPECT_TRUE(exists("a" + rest) && folder_.read("a" + rest) == folder_.read("one" + rest)) << rest;
  }
}

TEST_F(Mpi, BadInputEndsEveryRank) {
  const test::Outcome outcome = run(three_ranks(command("-o nowhere/a.tif")));
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("folder does not exist"));
}

}  // namespace
}  // namespace holosum
