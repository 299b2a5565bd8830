#pragma once

#include <set>

#include "core/api/planned.hpp"
#include "core/api/pool.hpp"
#include "core/api/state.hpp"
#include "core/api/views.hpp"
#include "core/pipeline/imager.hpp"
#include "core/pipeline/picture_stream.hpp"
#include "core/solve/spots/solver.hpp"

namespace holosum::api {

/// Its progress runs over one of the call's equal parts.
Monitor monitor_of(const Control& control, int64_t part = 0, int64_t parts = 1);

void add_evaluation(const Evaluation& evaluation, Report& report);
Recipe recipe_of(const RecipeRecord& record);

/// What a PictureSolver keeps on its device.
struct Streaming {
  explicit Streaming(Backend& backend) : stages(backend) {}

  Stages stages;
  PictureStream pictures{stages.pipeline};
  std::set<std::string> said;  ///< The notes so far.
};

/// One open device, and what is kept on it between calls. It only moves arrays to the pipeline and
/// back, and not even that where they lie on this device.
class Workplace {
 public:
  explicit Workplace(std::unique_ptr<Backend> backend) : backend_(std::move(backend)) {}

  [[nodiscard]] Backend& backend() const { return *backend_; }

  /// Orders one of the calls below with the caller's stream, or waits for it. After an exception, the device has
  /// finished with the caller's arrays.
  Report run(const Control& control, const std::function<Report()>& call);

  Report evaluate(const Sources& sources, const Settings& settings, Output field, int64_t frame,
                  const Control& control);
  Report evaluate(const Scene& scene, const Settings& settings, Output field, int64_t frame, const Control& control);
  Report render(const Sources& sources, const Settings& settings, Output frames, const Control& control);
  Report render(const Scene& scene, const Settings& settings, Output frames, const Control& control,
                const PictureCamera& camera = {});
  Report encode(Input field, const Settings& settings, Output frame, const Control& control);
  Report reconstruct(Input hologram, const Settings& settings, Output image, const Control& control);

  Report pull_back(const Sources& sources, const Settings& settings, Input field_gradient, const Gradients& gradients,
                   int64_t frame, const Control& control);
  Report pull_back(Input field, const Settings& settings, Input image_gradient, Output field_gradient,
                   const Control& control);

  [[nodiscard]] Pool<Planned>& plans() { return plans_; }
  Report plan(Input points, const Settings& settings, Planned& planned, const Control& control);
  Report forward(Planned& planned, Input weights, Output fields, const Control& control);
  Report adjoint(Planned& planned, Input fields, Output values, Output slopes, const Control& control);

  [[nodiscard]] Pool<holosum::SpotSolver>& solvers() { return solvers_; }
  /// Makes a solver ready for so many spots, and returns their recipe, with the notes on its files.
  holosum::Recipe set_up(holosum::SpotSolver& solver, const holosum::Settings& settings, int64_t spots);
  /// Real numbers, on the host.
  std::vector<double> read_reals(const Input& array, std::string_view what);
  void hand_over(const DeviceFrame& frame, const Output& to) { copy_out(frame.bytes().bytes(), to); }

  [[nodiscard]] Pool<Streaming>& streams() { return streams_; }
  Report update(Streaming& streaming, const Pixels& picture, const Pixels& depth, const Settings& settings,
                Output frames, std::optional<int> steps, const Control& control);

 private:
  /// Gives these settings to the stages for holograms that have been made already.
  void stage_made(const holosum::Settings& settings, const Control& control);
  /// Each gives the pipeline the settings and the points.
  void stage(const Sources& sources, const Settings& settings, const Control& control);
  void stage(const Scene& scene, const Settings& settings, const Control& control);
  Report sum_staged(const Settings& settings, Output field, int64_t frame);
  Report render_staged(const Settings& settings, Output frames, const Control& control, const PictureCamera& camera);
  /// Makes all of their frames, and says what was found out about them.
  Report deliver_frames(Stages& stages, Output frames, const Control& control, const PictureCamera& camera);
  static Report describe_scene(Pipeline& pipeline, int64_t frame);
  /// Along the caller's own axes, and in its unit.
  SlopeAxes slope_axes(int64_t frame);
  Scene scene_of(const Sources& sources);
  void upload_frame(const Input& frame, const FrameShape& shape);

  /// As require_layout(), and the computer must have the memory to fill it.
  static void require_result(const Output& result, const Layout& layout, const Settings& settings,
                             std::string_view what);
  /// Whether kernels can use the array where it lies. Throws InputError if it is on another GPU.
  [[nodiscard]] bool is_here(const Input& array) const;
  /// The array in the back end's memory: itself, or a copy in `spare`.
  const void* bring(const Input& array, Buffer<std::byte>& spare);
  PixelArray bring_pixels(const Pixels& pixels, std::string_view what, Buffer<std::byte>& spare);
  DeviceSpan<const Complex> bring_field(const Input& field);
  /// Where kernels are to write an output: in itself or, if it is elsewhere, in `spare`. Then deliver() it.
  template <class T>
  DeviceSpan<T> room_for(const Output& output, Buffer<std::byte>& spare) {
    if (output.count == 0) return {};
    if (is_here(as_input(output))) return {static_cast<T*>(output.data), static_cast<size_t>(output.count)};
    spare.resize(output.count * sizeof(T));
    return {reinterpret_cast<T*>(spare.data()), static_cast<size_t>(output.count)};
  }
  template <class T>
  void deliver(DeviceSpan<T> room, const Output& output) {
    if (!room.empty() && room.data() != output.data) copy_out(room.bytes(), output);
  }
  /// The array on the host: itself, or a copy in `spare`.
  Input on_host(const Input& array, std::vector<std::byte>& spare);
  void copy_in(void* to, const Input& from);
  /// Copies to the output from its `first` value on.
  void copy_out(DeviceSpan<const std::byte> from, const Output& to, int64_t first = 0);

  std::unique_ptr<Backend> backend_;
  Memory& memory_ = backend_->memory();
  Stages stages_{*backend_}, made_{*backend_};
  Pipeline& pipeline_ = stages_.pipeline;
  Buffer<std::byte> points_{memory_}, amplitudes_{memory_}, phases_{memory_}, colours_{memory_}, field_{memory_};
  std::array<Buffer<std::byte>, 3> results_{Buffer<std::byte>(memory_), Buffer<std::byte>(memory_),
                                            Buffer<std::byte>(memory_)};
  DeviceFrame frame_{memory_};
  Pool<Planned> plans_;
  Pool<holosum::SpotSolver> solvers_;
  Pool<Streaming> streams_;
};

}  // namespace holosum::api
