// L-BFGS with no line search, in two passes over the unknowns a step.
//
// The direction is a combination of the gradient g and the remembered pairs of moves s and changes of gradient y. Its
// coefficients follow from their dot products alone, so one pass finds the new products, and another makes the move.
#pragma once

#include <algorithm>
#include <array>
#include <deque>
#include <functional>

#include "core/device/memory.hpp"
#include "core/solve/picture/brief.hpp"
#include "core/solve/picture/pacer.hpp"

namespace holosum::picture {

inline constexpr int kPairs = 6;
/// Pair p is vectors 2p and 2p + 1, and the gradient is the last.
inline constexpr int kVectors = 2 * kPairs + 1;

/// Of the newest s, the newest y and g, with every vector.
struct Products {
  float with[3][kVectors];

  HOLOSUM_HD Products operator+(const Products& other) const {
    Products sum;
    for (int i = 0; i < 3; ++i) {
      for (int j = 0; j < kVectors; ++j) sum.with[i][j] = with[i][j] + other.with[i][j];
    }
    return sum;
  }
};

/// The host's part: the two-loop recursion, on coefficients.
class Curvature {
 public:
  explicit Curvature(int most_pairs = kPairs) : most_(most_pairs) {}

  /// The pair that the latest move was stored in, or -1 before the first.
  [[nodiscard]] int newest() const { return newest_; }
  /// The pairs from here on have never been stored.
  [[nodiscard]] int stored() const { return stored_; }
  /// The next move, in `count` unknowns. It is to be stored as the newest().
  std::array<float, kVectors> next(const Products& products, int64_t count);

 private:
  std::array<std::array<double, kVectors>, kVectors> gram_{};
  std::deque<int> pairs_;  ///< Those in use, from the oldest.
  int most_, newest_ = -1, stored_ = 0;
};

template <class Executor>
class Lbfgs {
 public:
  explicit Lbfgs(const Executor& executor) : executor_(executor), history_(executor.memory()) {}

  void start(int64_t count, int steps, int most_pairs) {
    constexpr int64_t kMostBytes = 1'100'000'000;
    const auto pairs = static_cast<int>(std::clamp<int64_t>(kMostBytes / (2 * sizeof(Brief) * count), 1, most_pairs));
    curvature_ = Curvature(pairs);
    history_.resize(2 * std::min(steps, pairs) * count);
  }

  void step(DeviceSpan<float> unknowns, DeviceSpan<const float> gradient, int64_t slice, Pacer& pacer) {
    constexpr int kBytesEach = (kVectors + 1) * sizeof(Brief) + 3 * sizeof(float);
    const int64_t count = std::ssize(unknowns);
    Brief* const history = history_.data();
    const int stored = 2 * curvature_.stored(), last = 2 * curvature_.newest();
    // Until now, the newest y has held the gradient before the move.
    Products all{};
    for (int64_t first = 0; first < count; first += slice) {
      const int64_t end = std::min(count, first + slice);
      pacer.queue(static_cast<double>(end - first) * kBytesEach);
      const auto products_of = [=] HOLOSUM_HD(int64_t chunk) {
        Products products{};
        for (int64_t i = first + chunk / kLanes * kLanes * kChunk + chunk % kLanes, left = kChunk; left > 0 && i < end;
             i += kLanes, --left) {
          float own[3] = {0, 0, gradient[i]};
          if (last >= 0) {
            Brief& change = history[(last + 1) * count + i];
            change = Brief::of(own[2] - change.value());
            own[0] = history[last * count + i].value();
            own[1] = change.value();
          }
          for (int j = 0; j < kVectors; ++j) {
            const float other = j == kVectors - 1 ? own[2] : j < stored ? history[j * count + i].value() : 0;
            for (int k = 0; k < 3; ++k) products.with[k][j] += own[k] * other;
          }
        }
        return products;
      };
      all = all + executor_.reduce("curvature", ceil_div<int64_t>(end - first, kChunk * kLanes) * kLanes, Products{},
                                   products_of, std::plus{});
    }
    const std::array<float, kVectors> shares = curvature_.next(all, count);
    const int next = 2 * curvature_.newest();
    for (int64_t first = 0; first < count; first += slice) {
      const int64_t length = std::min(count - first, slice);
      pacer.queue(static_cast<double>(length) * kBytesEach);
      executor_.for_each("move", length, [=] HOLOSUM_HD(int64_t within) {
        const int64_t i = first + within;
        float move = shares[kVectors - 1] * gradient[i];
        for (int j = 0; j < kVectors - 1; ++j) move += j < stored ? shares[j] * history[j * count + i].value() : 0;
        const Brief kept = Brief::of(move);
        unknowns[i] += kept.value();
        history[next * count + i] = kept;
        history[(next + 1) * count + i] = Brief::of(gradient[i]);
      });
    }
  }

 private:
  /// A term of the reduction takes kChunk unknowns, kLanes apart: so neighbouring threads read neighbouring values.
  static constexpr int kChunk = 8, kLanes = 32;

  Executor executor_;
  Curvature curvature_;
  Buffer<Brief> history_;
};

}  // namespace holosum::picture
