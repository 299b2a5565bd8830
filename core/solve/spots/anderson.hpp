// Anderson mixing: of the latest few guesses, the combination whose residual would be least if all were linear.
#pragma once

#include <array>

namespace holosum::spots {

inline constexpr int kGuesses = 6;
using PerGuess = std::array<float, kGuesses>;

/// The host's part. The guesses lie in a ring of kGuesses places.
class Anderson {
 public:
  [[nodiscard]] int next_place() const { return taken_ % kGuesses; }
  /// With the next one.
  [[nodiscard]] int guesses() const { return taken_ < kGuesses ? taken_ + 1 : kGuesses; }

  /// From the dot products of the next guess's residual with each one's, the share of each. They add up to 1.
  PerGuess take(const PerGuess& products);

 private:
  std::array<std::array<double, kGuesses>, kGuesses> gram_{};
  int taken_ = 0;
};

}  // namespace holosum::spots
