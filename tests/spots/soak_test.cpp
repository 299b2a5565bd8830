// The solvers, again and again at awkward sizes, and stopped at any moment.
#include <thread>

#include "tests/engine/exact_sum.hpp"
#include "tests/scene/staged.hpp"

namespace holosum::test {
namespace {

class Solvers : public Staged {
 protected:
  /// A picture, spots behind a lens, and spots in free space, which go through the sum's adjoint.
  static constexpr int kKinds = 3;

  void prepare(int kind, int64_t width, int64_t height) {
    settings = {};
    settings.hologram.size = {width, height};
    settings.encoding.optimise = 3;
    if (kind == 0) {
      settings.scene.distance = 0.012;
      return stage(scattered(2000, on_sphere));
    }
    if (kind == 1) settings.hologram.fourier_lens = 0.05;
    Cloud spots;
    for (int i = 0; i < 5; ++i)
      spots.positions.push_back({1e-4 * (i - 2), 2e-4 + 5e-5 * (i % 2), kind == 1 ? 0 : 0.02});
    spots.metres_per_unit = 1;
    stage(std::move(spots));
  }
};

// HOLOSUM_SWEEP=100 makes 3,600 solutions.
TEST_P(Solvers, SoakAndAreStoppedAtAwkwardSizes) {
  constexpr std::array<std::array<int64_t, 2>, 4> kSizes = {{{67, 131}, {129, 63}, {96, 64}, {33, 97}}};
  constexpr int kRound = kKinds * std::ssize(kSizes);
  Draw draw(1);
  std::vector<Frame> first;
  size_t settled_bytes = 0;
  for (int i = 0; i < cases(3 * kRound); ++i) {
    SCOPED_TRACE(i);
    const auto [width, height] = kSizes[i % kRound / kKinds];
    prepare(i % kKinds, width, height);
    if (i >= 2 * kRound) {
      std::stop_source stop;
      pipeline().monitor = {stop.get_token()};
      const std::jthread stopper([&, delay = std::chrono::duration<double>(draw.spread(1e-5, 1e-2))] {
        std::this_thread::sleep_for(delay);
        stop.request_stop();
      });
      try {
        maker().frame();
      } catch (const Cancelled&) {
        EXPECT_TRUE(stop.stop_requested());
      }
      pipeline().monitor = {};
    }
    const Frame frame = maker().frame().to_host();
    if (i < kRound) first.push_back(frame);
    ASSERT_EQ(frame, first[i % kRound]);
    if (i % kRound < kRound - 1) continue;
    if (i < 2 * kRound) settled_bytes = backend().memory().bytes_in_use();
    ASSERT_LE(backend().memory().bytes_in_use(), settled_bytes);
  }
}

HOLOSUM_ON_EACH_BACKEND(Solvers);

}  // namespace
}  // namespace holosum::test
