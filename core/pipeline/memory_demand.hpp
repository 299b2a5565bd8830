// Refusing work that cannot fit, before any of it is done.
#pragma once

#include "core/base/error.hpp"
#include "core/optics/propagator.hpp"
#include "core/pipeline/backend.hpp"

namespace holosum {

/// Settings that ask for more memory than there is. The message names them.
struct NotEnoughMemory : OutOfDeviceMemory {
  using OutOfDeviceMemory::OutOfDeviceMemory;
};

/// Bytes, by what they are for. They count the large arrays only.
struct MemoryDemand {
  double points = 0, field = 0, frame = 0, images = 0;
  double host = 0;  ///< Copies of results. All the others are in the back end's memory.
};

/// For a scene's points or a mesh's samples, with their sources. With no scene, for `count` sources alone.
double point_bytes(const Settings& settings, const Scene* scene, int64_t count = 0);
double field_bytes(const Settings& settings);
/// Of the field of one band and channel.
double piece_bytes(const Settings& settings);
double frame_bytes(const Settings& settings);
/// For one channel of this many frames. A wide beam, a far scene and the blur's planes each add to it.
double optimiser_bytes(const Modulation& modulation, int64_t frames, int planes = 1);
double solver_bytes(const Modulation& modulation);
/// With their Fourier transforms.
double image_bytes(const Modulation& modulation, const Views& views);

/// The demands of one pipeline, which keeps what it has allocated. Only one that grows asks the system.
class MemoryLedger {
 public:
  /// Throws NotEnoughMemory if this does not fit beside the earlier ones.
  void require(Backend& backend, const Settings& settings, const MemoryDemand& demand);

 private:
  MemoryDemand granted_;
};

/// Throws NotEnoughMemory if a caller's array on the host has been allocated, but the system cannot fill it.
void require_fillable(const void* array, size_t bytes, const Settings& settings);

}  // namespace holosum
