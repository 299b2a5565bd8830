#include "core/scene/sort.hpp"

#include <array>
#include <utility>
#include <vector>

#include "core/device/cpu_executor.hpp"

namespace holosum {

// A radix sort, lowest digit first. Each thread counts the digits of its own run, and then deals that run out.
void sort_by_key(const CpuExecutor& executor, Buffer<uint64_t>& keys, Buffer<uint32_t>& values, int bits) {
  constexpr int kDigitBits = 10, kDigits = 1 << kDigitBits;
  const int64_t count = std::ssize(keys.span());
  const int64_t runs = std::min<int64_t>(executor.pool().size(), ceil_div<int64_t>(count, 16 * kDigits));
  Buffer<uint64_t> next_keys(executor.memory(), count);
  Buffer<uint32_t> next_values(executor.memory(), count);
  std::vector<std::array<int64_t, kDigits>> places(runs);

  for (int shift = 0; shift < bits; shift += kDigitBits) {
    const auto for_each_key = [&](auto visit) {
      executor.pool().run(runs, [&, from = keys.data()](int64_t run) {
        const int64_t end = (run + 1) * count / runs;
        for (int64_t i = run * count / runs; i < end; ++i) visit(i, places[run][(from[i] >> shift) % kDigits]);
      });
    };
    for (auto& run : places) run.fill(0);
    for_each_key([](int64_t /*i*/, int64_t& tally) { ++tally; });
    int64_t total = 0;
    for (int digit = 0; digit < kDigits; ++digit) {
      for (auto& run : places) total += std::exchange(run[digit], total);
    }
    for_each_key([&](int64_t i, int64_t& place) {
      const int64_t to = place++;
      next_keys.data()[to] = keys.data()[i];
      next_values.data()[to] = values.data()[i];
    });
    std::swap(keys, next_keys);
    std::swap(values, next_values);
  }
}

}  // namespace holosum
