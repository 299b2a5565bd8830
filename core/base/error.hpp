#pragma once

#include <stdexcept>

namespace holosum {

/// A file or a setting is wrong. The message names the place, the cause and, where there is one, the fix.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A device could not do what was asked, and is still usable.
struct DeviceError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct OutOfDeviceMemory : DeviceError {
  using DeviceError::DeviceError;
};

/// CUDA is dead for the rest of the process. Everything on the host is intact.
struct DeviceLost : DeviceError {
  using DeviceError::DeviceError;
};

/// Work stopped because its stop token asked it to.
struct Cancelled : std::runtime_error {
  Cancelled() : std::runtime_error("cancelled") {}
};

}  // namespace holosum
