#include "cuda/optics/cufft_library.hpp"

#include <fmt/format.h>

#include "core/base/error.hpp"

#ifndef _WIN32
#include <dlfcn.h>
#endif

namespace holosum::cuda {

#ifndef _WIN32
void* Cufft::find(const char* function) {
  static void* const handle = [] {
    void* const found = dlopen(fmt::format("libcufft.so.{}", CUFFT_VER_MAJOR).c_str(), RTLD_NOW | RTLD_LOCAL);
    if (found != nullptr) return found;
    throw DeviceError(
        fmt::format("cuFFT is missing ({}); pip install \"nvidia-cufft=={}.*\" adds it, as holosum[cuda] does",
                    dlerror(), CUFFT_VER_MAJOR));
  }();
  void* const address = dlsym(handle, function);
  if (address == nullptr) throw DeviceError(fmt::format("cuFFT lacks {}", function));
  return address;
}
#endif

const Cufft& Cufft::library() {
  static const Cufft loaded;
  return loaded;
}

}  // namespace holosum::cuda
