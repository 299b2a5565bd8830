#pragma once

#include "core/api/state.hpp"
#include "core/pipeline/pipeline.hpp"

namespace holosum::api {

/// One open device, and what is kept on it between calls. It only moves arrays to the pipeline and
/// back, and not even that where they lie on this device.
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
  /// Each gives the pipeline the settings, and the points if there are any.
  void stage(const Settings& settings, const Control& control = {});
  void stage(const Sources& sources, const Settings& settings, const Control& control);
  void stage(const Scene& scene, const Settings& settings, const Control& control);
  Report sum_staged(const Settings& settings, Output field, int64_t frame);
  Scene scene_of(const Sources& sources);
  void upload_frame(const Input& frame, const FrameShape& shape);

  /// As require_layout(), and the computer must have the memory to fill it.
  void require_result(const Output& result, const Layout& layout, std::string_view what) const;
  /// Whether kernels can use the array where it lies. Throws InputError if it is on another GPU.
  [[nodiscard]] bool is_here(const Input& array) const;
  /// The array in the back end's memory: itself, or a copy in `spare`.
  const void* bring(const Input& array, Buffer<std::byte>& spare);
  DeviceSpan<const Complex> bring_field(const Input& field);
  /// The array on the host: itself, or a copy in `spare`.
  Input on_host(const Input& array, std::vector<std::byte>& spare);
  void copy_in(void* to, const Input& from);
  /// Copies to the output from its `first` value on.
  void copy_out(DeviceSpan<const std::byte> from, const Output& to, int64_t first = 0);

  std::unique_ptr<Backend> backend_;
  Memory& memory_ = backend_->memory();
  Pipeline pipeline_{*backend_};
  Buffer<std::byte> points_{memory_}, amplitudes_{memory_}, phases_{memory_}, colours_{memory_}, field_{memory_};
  DeviceFrame frame_{memory_};
};

}  // namespace holosum::api
