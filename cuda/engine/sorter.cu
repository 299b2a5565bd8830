#include "cuda/engine/sorter.hpp"

#include <cub/device/device_radix_sort.cuh>

#include "cuda/engine/residency.cuh"
#include "cuda/runtime/executor.cuh"

namespace holosum::cuda {
namespace {

using engine::Survey;

constexpr int kSurveyBlock = 512;
constexpr size_t kFewCells = 1 << 19;  // For which a second launch costs more than it saves.

struct DeviceAtomics {
  static __device__ void add(uint32_t& to, uint32_t value) { atomicAdd(&to, value); }
  static __device__ void max(uint32_t& to, uint32_t value) {
    if (value > to) atomicMax(&to, value);  // A stale reading is only ever too low, and most values raise nothing.
  }
};

__global__ void __launch_bounds__(kSurveyBlock)
    survey_sources(const Source* sources, int count, const engine::Space space, Survey* whole) {
  __shared__ Survey part;
  for (size_t i = threadIdx.x; i < sizeof part / sizeof(uint32_t); i += kSurveyBlock) {
    reinterpret_cast<uint32_t*>(&part)[i] = 0;
  }
  __syncthreads();
  float texels = 0;
  for (int64_t i = blockIdx.x * kSurveyBlock + threadIdx.x; i < count; i += gridDim.x * kSurveyBlock) {
    texels += part.tally<DeviceAtomics>(Source(sources[i]), space);
  }
  texels = warp_sum(texels);
  if (threadIdx.x % kWarp == 0) atomicAdd(&whole->texels, static_cast<unsigned long long>(texels));
  __syncthreads();
  whole->merge<DeviceAtomics>(part, static_cast<int>(threadIdx.x), kSurveyBlock);
}

struct FindCell {
  const Source* sources;
  engine::CellFinder finder;
  uint32_t *cells, *order;

  __device__ void operator()(int64_t i) const {
    cells[i] = finder.cell_of(Source(sources[i]));
    order[i] = static_cast<uint32_t>(i);
  }
};

/// Finds the start of every `stride`th cell. Where those of every `known`th are there already, it looks between them.
struct FindStart {
  const uint32_t* cells;
  uint32_t count;
  DeviceSpan<uint32_t> starts;
  uint32_t stride, known;

  __device__ void operator()(int64_t index) const {
    const uint32_t cell = static_cast<uint32_t>(index) * stride;
    uint32_t low = 0, high = count;
    if (known > 0) {
      const uint32_t before = cell & ~(known - 1);
      if (before == cell) return;
      low = starts[before];
      if (before + known < starts.size()) high = starts[before + known];
    }
    while (low < high) {
      const uint32_t middle = (low + high) / 2;
      if (cells[middle] < cell) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    starts[cell] = low;
  }
};

}  // namespace

Sorter::Sorter(Context& context)
    : context_(context),
      survey_(context, 1),
      host_survey_(make_pinned<Survey>(1)),
      keys_(context),
      scratch_(context),
      on_host_(make_event(cudaEventDisableTiming)) {
  survey_.zero();
  load_kernel(survey_sources);
  load_kernel(each_index<FindCell>);
  load_kernel(each_index<FindStart>);
  for (const int count : {1 << 15, 2}) {  // The sort has one set of kernels for many keys, and another for few.
    keys_.resize(4 * count);
    keys_.zero();
    sort_keys(count, 1);
  }
}

void Sorter::start_survey(DeviceSpan<const Source> sources, const engine::Space& space) {
  const int count = static_cast<int>(sources.size());
  const int blocks = std::clamp(count / (2 * kSurveyBlock), 1, 3 * context_.properties().multiProcessorCount);
  survey_sources<<<blocks, kSurveyBlock, 0, context_.stream()>>>(sources.data(), count, space, survey_.data());
  check(cudaGetLastError(), "surveying the sources");
  check(cudaMemcpyAsync(host_survey_.get(), survey_.data(), sizeof(Survey), cudaMemcpyDeviceToHost, context_.stream()),
        "copying to the host");
  check(cudaEventRecord(on_host_.get(), context_.stream()), "recording an event");
  survey_.zero();  // For the next, while the host plans.
}

const Survey& Sorter::finish_survey() {
  check(cudaEventSynchronize(on_host_.get()), "surveying the sources");
  return host_survey_[0];
}

Sorter::Sorted Sorter::sort_keys(int count, int bits) {
  cub::DoubleBuffer<uint32_t> cells(keys_.data(), keys_.data() + 2 * count);
  cub::DoubleBuffer<uint32_t> order(keys_.data() + count, keys_.data() + 3 * count);
  size_t bytes = 0;
  check(cub::DeviceRadixSort::SortPairs(nullptr, bytes, cells, order, count, 0, bits, context_.stream()),
        "sizing a sort");
  scratch_.resize(bytes);
  check(cub::DeviceRadixSort::SortPairs(scratch_.data(), bytes, cells, order, count, 0, bits, context_.stream()),
        "sorting the sources");
  return {cells.Current(), order.Current()};
}

const uint32_t* Sorter::start_sort(DeviceSpan<const Source> sources, const engine::CellFinder& finder,
                                   DeviceSpan<uint32_t> cell_starts) {
  const Executor executor(context_);
  const int count = static_cast<int>(sources.size());
  keys_.resize(4 * sources.size());
  executor.for_each("finding cells", count, FindCell{sources.data(), finder, keys_.data(), keys_.data() + count});
  const Sorted sorted = sort_keys(count, std::bit_width(finder.cells));
  const auto find_starts = [&](uint32_t stride, uint32_t known) {
    executor.for_each("finding the cells' starts", ceil_div<int64_t>(std::ssize(cell_starts), stride),
                      FindStart{sorted.cells, static_cast<uint32_t>(count), cell_starts, stride, known});
  };
  const uint32_t coarse = cell_starts.size() > kFewCells ? 32 : 0;
  if (coarse > 0) find_starts(coarse, 0);
  find_starts(1, coarse);
  return sorted.order;
}

}  // namespace holosum::cuda
