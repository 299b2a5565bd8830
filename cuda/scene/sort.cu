#include <cub/device/device_radix_sort.cuh>
#include <utility>

#include "cuda/scene/sort.cuh"

namespace holosum::cuda {

void sort_by_key(const Executor& executor, Buffer<uint64_t>& keys, Buffer<uint32_t>& values, int bits) {
  Context& context = executor.context();
  Buffer<uint64_t> other_keys(context, keys.size());
  Buffer<uint32_t> other_values(context, values.size());
  cub::DoubleBuffer key_halves(keys.data(), other_keys.data());
  cub::DoubleBuffer value_halves(values.data(), other_values.data());

  size_t bytes = 0;
  const auto sort = [&](void* scratch) {
    check(cub::DeviceRadixSort::SortPairs(scratch, bytes, key_halves, value_halves, static_cast<int>(keys.size()), 0,
                                          bits, context.stream()),
          "sorting points");
  };
  sort(nullptr);
  void* const scratch = context.scratch(bytes);
  const TimedLaunch timed(context, "sorting points");
  sort(scratch);
  if (key_halves.Current() != keys.data()) std::swap(keys, other_keys);
  if (value_halves.Current() != values.data()) std::swap(values, other_values);
}

}  // namespace holosum::cuda
