// These need the CUDA toolkit, but no card.
#include "cuda/runtime/occupancy.hpp"

#include <cuda_occupancy.h>
#include <gmock/gmock.h>

#include "core/base/error.hpp"
#include "cuda/runtime/check.hpp"

namespace holosum::cuda {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

cudaDeviceProp make_card(int capability, int threads, int blocks, size_t shared_kib) {
  cudaDeviceProp card{.name = "Test card"};
  card.major = capability / 10;
  card.minor = capability % 10;
  card.warpSize = 32;
  card.multiProcessorCount = 40;
  card.maxThreadsPerBlock = 1024;
  card.maxThreadsPerMultiProcessor = threads;
  card.maxBlocksPerMultiProcessor = blocks;
  card.regsPerBlock = card.regsPerMultiprocessor = 65536;
  card.sharedMemPerBlock = 48 << 10;
  card.sharedMemPerMultiprocessor = shared_kib << 10;
  card.reservedSharedMemPerBlock = capability >= 80 ? 1024 : 0;
  card.sharedMemPerBlockOptin = card.sharedMemPerMultiprocessor - card.reservedSharedMemPerBlock;
  return card;
}

cudaFuncAttributes make_kernel(int registers, size_t shared_bytes) {
  return {.sharedSizeBytes = shared_bytes, .maxThreadsPerBlock = 1024, .numRegs = registers};
}

TEST(Occupancy, AgreesWithNvidiasCalculator) {
  for (const cudaDeviceProp& card : {make_card(75, 1024, 16, 64), make_card(86, 1536, 16, 100),
                                     make_card(89, 1536, 24, 100), make_card(90, 2048, 32, 228)}) {
    for (const int registers : {24, 40, 80, 127, 168}) {
      for (const size_t shared : {0, 3700, 24'608}) {
        for (const int block : {32, 64, 128, 160, 256, 512}) {
          const cudaFuncAttributes kernel = make_kernel(registers, shared);
          const cudaOccDeviceProp their_card(card);
          const cudaOccFuncAttributes their_kernel(kernel);
          const cudaOccDeviceState state;
          cudaOccResult theirs{};
          ASSERT_EQ(cudaOccMaxActiveBlocksPerMultiprocessor(&theirs, &their_card, &their_kernel, &state, block, 0),
                    CUDA_OCC_SUCCESS);
          EXPECT_DOUBLE_EQ(theoretical_occupancy(card, kernel, block).occupancy,
                           1.0 * theirs.activeBlocksPerMultiprocessor * block / card.maxThreadsPerMultiProcessor)
              << "sm_" << card.major << card.minor << ' ' << registers << ' ' << shared << ' ' << block;
        }
      }
    }
  }
}

TEST(Occupancy, NamesItsLimiter) {
  const cudaDeviceProp card = make_card(86, 1536, 16, 100);
  EXPECT_EQ(theoretical_occupancy(card, make_kernel(128, 0), 256).limiter, "registers");
  EXPECT_EQ(theoretical_occupancy(card, make_kernel(32, 40'000), 256).limiter, "shared memory");
  EXPECT_EQ(theoretical_occupancy(card, make_kernel(32, 0), 32).limiter, "blocks");
  EXPECT_EQ(theoretical_occupancy(card, make_kernel(32, 0), 256).limiter, "warps");
}

TEST(Occupancy, ALaunchThatCannotFitNamesTheResourceTheNeedAndTheLimit) {
  const cudaDeviceProp card = make_card(86, 1536, 16, 100);
  const auto refusal = [](const char* text) { return ThrowsMessage<DeviceError>(HasSubstr(text)); };
  EXPECT_NO_THROW(check_fit("k", card, make_kernel(128, 0), 512));
  EXPECT_THAT([&] { check_fit("k", card, make_kernel(129, 0), 512); },
              refusal("69632 registers, and the limit on Test card is 65536"));
  EXPECT_THAT([&] { check_fit("k", card, make_kernel(32, 50'000), 64); }, refusal("50000 bytes of shared memory"));
  EXPECT_THAT([&] { check_fit("k", card, make_kernel(16, 0), 2048); }, refusal("2048 threads"));
}

TEST(Check, TellsALostDeviceFromOtherFailures) {
  EXPECT_THAT([] { check(cudaErrorLaunchTimeout, "summing"); }, ThrowsMessage<DeviceLost>(HasSubstr("while summing")));
  EXPECT_THROW(check(cudaErrorMemoryAllocation, "allocating"), OutOfDeviceMemory);
  EXPECT_THROW(check(cudaErrorInvalidValue, "copying"), DeviceError);
}

}  // namespace
}  // namespace holosum::cuda
