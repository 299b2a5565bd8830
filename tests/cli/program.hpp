// Runs the real program as a user would: through a shell, in a folder of its own.
#pragma once

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cmath>
#include <cstdlib>

#include "tests/support/scratch.hpp"

namespace holosum::test {

struct Outcome {
  int status = 0;  ///< 128 plus the signal, if one ended it.
  std::string out, err;
};

/// A folder with two scenes: `points.csv`, three sources in millimetres, and `model.xyz`, an orange ring.
class Program : public testing::Test {
 protected:
  Program() {
    folder_.write("points.csv",
                  "x_mm,y_mm,z_mm,amplitude,phase\n0.1,0.06,-20,1,0\n-0.1,0,-22,0.3,1\n0,-0.05,-25,0.3,2\n");
    std::string ring = "x y z r g b\n";
    for (int i = 0; i < 60; ++i) {
      ring += std::to_string(std::cos(0.1 * i)) + " " + std::to_string(std::sin(0.1 * i)) + " 0 255 128 64\n";
    }
    folder_.write("model.xyz", ring);
  }

  [[nodiscard]] pid_t start(const std::string& command) const {
    std::string script = "PATH='" HOLOSUM_PROGRAM_DIR "':$PATH; cd '" + folder_.path().string() + "' || exit; exec >'" +
                         (logs_ / "out").string() + "' 2>'" + (logs_ / "err").string() + "'; " + command;
    std::string shell = "sh", flag = "-c";
    const std::array<char*, 4> arguments{shell.data(), flag.data(), script.data(), nullptr};
    pid_t process = 0;
    if (posix_spawnp(&process, "sh", nullptr, nullptr, arguments.data(), environ) != 0)
      throw std::runtime_error("no sh");
    return process;
  }

  [[nodiscard]] Outcome finish(pid_t process) const {
    int status = 0;
    waitpid(process, &status, 0);
    return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), logs_.read("out"), logs_.read("err")};
  }

  [[nodiscard]] Outcome run(const std::string& command) const { return finish(start(command)); }

  Outcome succeed(const std::string& command) const {
    Outcome outcome = run(command);
    EXPECT_EQ(outcome.status, 0) << command << "\n" << outcome.err;
    return outcome;
  }

  /// On a small hologram, at a distance that suits it.
  Outcome render(const std::string& arguments) const {
    return succeed("holosum render --size 96x64 --distance 20mm " + arguments);
  }

  Scratch folder_, logs_;
};

}  // namespace holosum::test
