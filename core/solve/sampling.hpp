// Measuring a result's error at a few places, chosen so that an error which sits in few places is still found.
#pragma once

#include <functional>

#include "core/engine/reference.hpp"

namespace holosum {

/// A result beside a second opinion: the same sum on other tiles, whose errors fall elsewhere. Where the two differ,
/// one of them is wrong.
class Comparison {
 public:
  Comparison(engine::Kernels& kernels, engine::Scheduler& scheduler, DeviceSpan<const Complex> result,
             DeviceSpan<const Complex> second);

  /// The squared norms of their difference, and of the second opinion.
  [[nodiscard]] double discord() const { return discord_; }
  [[nodiscard]] double power() const { return power_; }

  /// From about `count` places: half of them drawn evenly, and half by the difference there.
  [[nodiscard]] Misfit measure(int64_t count,
                               const std::function<std::vector<engine::Exact>(std::span<const int64_t>)>& exact) const;

 private:
  [[nodiscard]] std::vector<int64_t> draw(int64_t evenly, int64_t by_discord) const;
  [[nodiscard]] std::vector<Complex> pick(DeviceSpan<const Complex> all, DeviceSpan<const int64_t> places) const;

  engine::Kernels& kernels_;
  engine::Scheduler& scheduler_;
  DeviceSpan<const Complex> result_, second_;
  std::vector<engine::DiscordWork::Lane> lanes_;
  double discord_ = 0, power_ = 0;
};

}  // namespace holosum
