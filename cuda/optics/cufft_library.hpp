// cuFFT, loaded when a GPU is first opened. It is 300 MB that a CPU has no use for, so a package may leave it out.
#pragma once

#include <cufftXt.h>

namespace holosum::cuda {

class Cufft {
  static void* find(const char* function);
  Cufft() = default;

 public:
  /// Throws DeviceError if the library is missing.
  static const Cufft& library();

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is the member's name.
#ifdef _WIN32
#define HOLOSUM_CUFFT(function) decltype(&::function) function = &::function
#else
#define HOLOSUM_CUFFT(function) \
  decltype(&::function) function = reinterpret_cast<decltype(&::function)>(find(#function))
#endif
  // NOLINTEND(bugprone-macro-parentheses)
  HOLOSUM_CUFFT(cufftCreate);
  HOLOSUM_CUFFT(cufftDestroy);
  HOLOSUM_CUFFT(cufftSetAutoAllocation);
  HOLOSUM_CUFFT(cufftSetStream);
  HOLOSUM_CUFFT(cufftSetWorkArea);
  HOLOSUM_CUFFT(cufftXtMakePlanMany);
  HOLOSUM_CUFFT(cufftXtExec);
#undef HOLOSUM_CUFFT
};

}  // namespace holosum::cuda
