// The calls that fill arrays. Each takes the caller's CUDA stream, or None, last.
#include "python/calls.hpp"

#include <nanobind/stl/array.h>
#include <nanobind/stl/complex.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "python/arrays.hpp"
#include "python/calibrate.hpp"
#include "python/interruptible.hpp"

namespace holosum::python {
namespace {

using namespace nb::literals;
using In = std::optional<Readable>;
using Out = std::optional<Writable>;
using Stream = std::optional<uintptr_t>;

/// Runs work(control) on a stream. `reports_progress` is false for work that Ctrl-C could not stop between steps.
template <class Work>
auto run(Stream stream, Work work, bool reports_progress = true) {
  const auto on_stream = [&](api::Control control) {
    if (stream) control.stream = reinterpret_cast<void*>(*stream);  // NOLINT(performance-no-int-to-ptr)
    return work(control);
  };
  return reports_progress ? run_between_checks(on_stream) : run_beside_checks(on_stream);
}

/// Hiding the points of a model reports no progress.
bool is_list(const api::Settings& settings) { return settings.get("units").text != "model"; }

api::Report evaluate(api::Evaluator& self, const In& points, const In& amplitude, const In& phase, const In& colours,
                     const api::Settings& settings, int64_t frame, const Out& field, Stream stream) {
  const api::Sources sources{input_of(points), input_of(amplitude), input_of(phase), input_of(colours)};
  const api::Output output = output_of(field);
  return run(
      stream, [&](const api::Control& control) { return self.evaluate(sources, settings, output, frame, control); },
      is_list(settings));
}

api::Report evaluate_scene(api::Evaluator& self, const api::Scene& scene, const api::Settings& settings, int64_t frame,
                           const Out& field, Stream stream) {
  const api::Output output = output_of(field);
  return run(
      stream, [&](const api::Control& control) { return self.evaluate(scene, settings, output, frame, control); },
      false);
}

api::Report render(api::Evaluator& self, const In& points, const In& amplitude, const In& phase, const In& colours,
                   const api::Settings& settings, const Out& frames, Stream stream) {
  const api::Sources sources{input_of(points), input_of(amplitude), input_of(phase), input_of(colours)};
  const api::Output output = output_of(frames);
  return run(
      stream, [&](const api::Control& control) { return self.render(sources, settings, output, control); }, false);
}

api::Report render_scene(api::Evaluator& self, const api::Scene& scene, const api::Settings& settings,
                         const Out& frames, Stream stream) {
  const api::Output output = output_of(frames);
  return run(stream, [&](const api::Control& control) { return self.render(scene, settings, output, control); }, false);
}

api::Report encode(api::Evaluator& self, const In& field, const api::Settings& settings, const Out& frame,
                   Stream stream) {
  const api::Input input = input_of(field);
  const api::Output output = output_of(frame);
  return run(stream, [&](const api::Control& control) { return self.encode(input, settings, output, control); });
}

api::Report reconstruct(api::Evaluator& self, const In& hologram, const api::Settings& settings, const Out& image,
                        Stream stream) {
  const api::Input input = input_of(hologram);
  const api::Output output = output_of(image);
  return run(stream, [&](const api::Control& control) { return self.reconstruct(input, settings, output, control); });
}

api::Report pull_back_field(api::Evaluator& self, const In& points, const In& amplitude, const In& phase,
                            const In& colours, const api::Settings& settings, int64_t frame, const In& gradient,
                            const Out& by_points, const Out& by_amplitude, const Out& by_phase, Stream stream) {
  const api::Sources sources{input_of(points), input_of(amplitude), input_of(phase), input_of(colours)};
  const api::Input input = input_of(gradient);
  const api::Gradients outputs{output_of(by_points), output_of(by_amplitude), output_of(by_phase)};
  return run(stream, [&](const api::Control& control) {
    return self.pull_back(sources, settings, input, outputs, frame, control);
  });
}

api::Report pull_back_image(api::Evaluator& self, const In& field, const api::Settings& settings, const In& gradient,
                            const Out& by_field, Stream stream) {
  const api::Input light = input_of(field), input = input_of(gradient);
  const api::Output output = output_of(by_field);
  return run(stream,
             [&](const api::Control& control) { return self.pull_back(light, settings, input, output, control); });
}

api::Plan plan(api::Evaluator& self, const In& points, const api::Settings& settings, Stream stream) {
  const api::Input input = input_of(points);
  return run(
      stream, [&](const api::Control& control) { return api::Plan(self, input, settings, control); },
      is_list(settings));
}

api::Control verifying(api::Control control, bool verify) {
  control.verify = verify;
  return control;
}

api::Report forward(api::Plan& self, const In& weights, bool verify, const Out& fields, Stream stream) {
  const api::Input input = input_of(weights);
  const api::Output output = output_of(fields);
  return run(
      stream, [&](const api::Control& control) { return self.forward(input, output, verifying(control, verify)); },
      !verify);
}

api::Report adjoint(api::Plan& self, const In& fields, bool verify, const Out& values, const Out& slopes,
                    Stream stream) {
  const api::Input input = input_of(fields);
  const api::Output first = output_of(values), second = output_of(slopes);
  return run(
      stream,
      [&](const api::Control& control) { return self.adjoint(input, first, second, verifying(control, verify)); },
      !verify);
}

api::SpotSolver solve_spots(api::Evaluator& self, const In& points, const In& intensity, const In& phase,
                            const In& charge, const In& radius, const api::Settings& settings, Stream stream) {
  const api::Spots spots{input_of(points), input_of(intensity), input_of(phase), input_of(charge), input_of(radius)};
  return run(stream, [&](const api::Control& control) { return api::SpotSolver(self, spots, settings, control); });
}

api::Report spots_frame(api::SpotSolver& self, const Out& frame, Stream stream) {
  const api::Output output = output_of(frame);
  return run(stream, [&](const api::Control& control) { return self.frame(output, control); });
}

api::Report move_spots(api::SpotSolver& self, const In& points, const In& intensity, double uniformity, int steps,
                       std::optional<double> slack, bool hold_depth, const Out& frame, Stream stream) {
  const api::Spots spots{input_of(points), input_of(intensity)};
  const api::Output output = output_of(frame);
  return run(stream, [&](const api::Control& control) {
    return self.move(spots, output, {uniformity, steps, slack, hold_depth}, control);
  });
}

std::tuple<int64_t, std::vector<int64_t>, double> rearrange(api::SpotSolver& self, const In& loaded, const In& points,
                                                            const In& intensity, std::optional<double> step,
                                                            bool hold_depth, double uniformity, int steps) {
  const api::Input flags = input_of(loaded);
  const api::Spots target{input_of(points), input_of(intensity)};
  api::Route route = run({}, [&](const api::Control& control) {
    return self.rearrange(flags, target, {step, hold_depth, uniformity, steps}, control);
  });
  return {route.frames, std::move(route.traps), route.planning_ms};
}

api::Report advance(api::SpotSolver& self, const Out& frame, Stream stream) {
  const api::Output output = output_of(frame);
  return run(stream, [&](const api::Control& control) { return self.advance(output, control); });
}

api::Report correct_spots(api::SpotSolver& self, const In& measured, double gain, const Out& frame, Stream stream) {
  const api::Input input = input_of(measured);
  const api::Output output = output_of(frame);
  return run(stream, [&](const api::Control& control) { return self.correct(input, output, gain, control); });
}

std::pair<double, std::array<double, 3>> worst_ghost(api::SpotSolver& self) {
  const api::Ghost ghost = run({}, [&](const api::Control& control) { return self.worst_ghost(control); }, false);
  return {ghost.intensity, ghost.position};
}

api::PictureSolver solve_pictures(api::Evaluator& self, const api::Settings& settings, Stream stream) {
  return run(stream, [&](const api::Control&) { return api::PictureSolver(self, settings); });
}

api::Report update_picture(api::PictureSolver& self, const In& picture, const In& depth, std::optional<int> steps,
                           const Out& frames, Stream stream) {
  const api::Pixels pixels = pixels_of(picture), map = pixels_of(depth);
  const api::Output output = output_of(frames);
  return run(stream, [&](const api::Control& control) { return self.update(pixels, map, output, steps, control); });
}

/// A forked child cannot free what its parent's threads or GPU hold.
template <class Class>
void abandon(nb::pointer_and_handle<Class> self) {
  self.h.inc_ref();
}

}  // namespace

void bind_calls(nb::module_& module) {
  // A result must never be converted: it would be written to a copy.
  const auto out = [](const char* name) { return nb::arg(name).noconvert().none(); };
  const auto stream = "stream"_a.none();
  nb::class_<api::Plan>(module, "Plan")
      .def_prop_ro("report", &api::Plan::report, nb::rv_policy::copy)
      .def("forward", &forward, "weights"_a, "verify"_a, out("fields"), stream)
      .def("adjoint", &adjoint, "fields"_a, "verify"_a, out("values"), out("slopes"), stream)
      .def("abandon", &abandon<api::Plan>);
  nb::class_<api::SpotSolver>(module, "SpotSolver")
      .def_prop_ro("report", &api::SpotSolver::report, nb::rv_policy::copy)
      .def("frame", &spots_frame, out("frame"), stream)
      .def("move", &move_spots, "points"_a, "intensity"_a.none(), "uniformity"_a, "steps"_a, "slack"_a.none(),
           "hold_depth"_a, out("frame"), stream)
      .def("rearrange", &rearrange, "loaded"_a, "points"_a, "intensity"_a.none(), "step"_a.none(), "hold_depth"_a,
           "uniformity"_a, "steps"_a)
      .def("advance", &advance, out("frame"), stream)
      .def("points", &api::SpotSolver::points)
      .def("correct", &correct_spots, "measured"_a, "gain"_a, out("frame"), stream)
      .def("values", &api::SpotSolver::values, nb::call_guard<nb::gil_scoped_release>())
      .def("worst_ghost", &worst_ghost)
      .def("abandon", &abandon<api::SpotSolver>);
  nb::class_<api::PictureSolver>(module, "PictureSolver")
      .def("update", &update_picture, "picture"_a, "depth"_a.none(), "steps"_a.none(), out("frames"), stream)
      .def("abandon", &abandon<api::PictureSolver>);
  nb::class_<api::Evaluator>(module, "Evaluator")
      .def(nb::init<>())
      .def("evaluate", &evaluate, "points"_a, "amplitude"_a.none(), "phase"_a.none(), "colours"_a.none(), "settings"_a,
           "frame"_a, out("field"), stream)
      .def("evaluate_scene", &evaluate_scene, "scene"_a, "settings"_a, "frame"_a, out("field"), stream)
      .def("render", &render, "points"_a, "amplitude"_a.none(), "phase"_a.none(), "colours"_a.none(), "settings"_a,
           out("frames"), stream)
      .def("render_scene", &render_scene, "scene"_a, "settings"_a, out("frames"), stream)
      .def("encode", &encode, "field"_a.none(), "settings"_a, out("frame"), stream)
      .def("reconstruct", &reconstruct, "hologram"_a, "settings"_a, out("image"), stream)
      .def("pull_back_field", &pull_back_field, "points"_a, "amplitude"_a.none(), "phase"_a.none(), "colours"_a.none(),
           "settings"_a, "frame"_a, "gradient"_a, out("by_points"), out("by_amplitude"), out("by_phase"), stream)
      .def("pull_back_image", &pull_back_image, "field"_a, "settings"_a, "gradient"_a, out("by_field"), stream)
      .def("plan", &plan, "points"_a, "settings"_a, stream)
      .def("solve_pictures", &solve_pictures, "settings"_a, stream)
      .def("solve_spots", &solve_spots, "points"_a, "intensity"_a.none(), "phase"_a.none(), "charge"_a.none(),
           "radius"_a.none(), "settings"_a, stream)
      .def("abandon", &abandon<api::Evaluator>);
  bind_calibration(module);
}

}  // namespace holosum::python
