#pragma once

#include "core/api/state.hpp"
#include "core/pipeline/pipeline.hpp"

namespace holosum::api {

/// One open device, and what is kept on it between calls. A Scene goes through the pipeline. Callers' arrays go
/// straight to the stages, and are used where they lie if that is on this device.
class Workplace {
 public:
  explicit Workplace(std::unique_ptr<Backend> backend) : backend_(std::move(backend)) {}

  [[nodiscard]] Backend& backend() const { return *backend_; }

  Report evaluate(const Sources& sources, const Settings& settings, Output field, int64_t frame,
                  const Control& control);
  Report evaluate(const Scene& scene, const Settings& settings, Output field, int64_t frame, const Control& control);
  Report encode(Input field, const Settings& settings, Output frame);
  Report reconstruct(Input hologram, const Settings& settings, Output image, const Control& control);

 private:
  const Modulation& plan(const Settings& settings);
  /// False if there was nothing to sum.
  bool sum_arrays(const Sources& sources, double metres_per_unit, Output field, int64_t frame, const Control& control,
                  Report& report);
  void sum_bands(Output field, int64_t frame, const Control& control, Report& report);
  Scene scene_of(const Sources& sources);
  void upload_frame(const Input& frame, const FrameShape& shape);

  /// Whether kernels can use the array where it lies. Throws InputError if it is on another GPU.
  [[nodiscard]] bool is_here(const Input& array) const;
  /// The array in the back end's memory: itself, or a copy in `spare`.
  const void* bring(const Input& array, Buffer<std::byte>& spare);
  /// The array on the host: itself, or a copy in `spare`.
  Input on_host(const Input& array, std::vector<std::byte>& spare);
  void copy_in(void* to, const Input& from);
  /// Copies to the output from its `first` value on.
  void copy_out(DeviceSpan<const std::byte> from, const Output& to, int64_t first = 0);

  std::unique_ptr<Backend> backend_;
  Memory& memory_ = backend_->memory();
  Pipeline pipeline_{*backend_};
  Reconstructor reconstructor_{backend_->optics()};
  Buffer<std::byte> points_{memory_}, amplitudes_{memory_}, phases_{memory_}, field_{memory_};
  Buffer<Source> sources_{memory_};
  DeviceFrame frame_{memory_};
};

}  // namespace holosum::api
