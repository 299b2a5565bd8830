#include "python/calibrate.hpp"

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>

#include "include/holosum/calibrate.hpp"
#include "python/arrays.hpp"
#include "python/interruptible.hpp"

namespace holosum::python {
namespace {

using namespace nb::literals;
using Counts = nb::ndarray<const uint16_t, nb::ndim<2>, nb::c_contig, nb::device::cpu>;

api::Photograph photograph_of(const Counts& counts, int full_scale) {
  return {static_cast<int64_t>(counts.shape(1)),
          static_cast<int64_t>(counts.shape(0)),
          full_scale,
          {counts.data(), counts.data() + counts.size()}};
}

api::Instruments instruments_of(const nb::callable& show, const nb::callable& photograph, int full_scale,
                                double exposure) {
  return {[&](api::Input frame) {
            const nb::gil_scoped_acquire gil;
            show(nb::bytes(frame.data, frame.count * (frame.type == api::Type::kUint16 ? 2 : 1)));
          },
          [&, full_scale](double seconds) {
            const nb::gil_scoped_acquire gil;
            return photograph_of(nb::cast<Counts>(photograph(seconds)), full_scale);
          },
          exposure};
}

api::Report refine(const nb::callable& show, const nb::callable& photograph, int full_scale, double exposure,
                   const api::Scene& scene, const api::Settings& settings, const Writable& frame, int rounds) {
  const api::Instruments instruments = instruments_of(show, photograph, full_scale, exposure);
  const api::Output levels = output_of(frame);
  return run_between_checks(
      [&](const api::Control& control) { return api::refine(instruments, scene, settings, levels, rounds, control); });
}

api::Bench calibrate(const nb::callable& show, const nb::callable& photograph, int full_scale, double exposure,
                     std::optional<double> camera_pitch, const api::Settings& settings) {
  const api::Instruments instruments = instruments_of(show, photograph, full_scale, exposure);
  return run_between_checks(
      [&](const api::Control& control) { return api::calibrate(instruments, settings, camera_pitch, control); });
}

}  // namespace

void bind_calibration(nb::module_& module) {
  using api::Bench;
  const auto table = [](std::span<const float> (Bench::*values)() const) {
    return [=](const Bench& self) { return to_numpy((self.*values)(), 1, nb::find(self)); };
  };
  const auto no_gil = nb::call_guard<nb::gil_scoped_release>();
  nb::class_<Bench>(module, "Bench")
      .def("save", &Bench::save, "file"_a, no_gil)
      .def("save_picture", &Bench::save_picture, "file"_a, no_gil)
      .def_prop_ro("seen_error", &Bench::seen_error)
      .def_prop_ro("held_out_error", &Bench::held_out_error)
      .def_prop_ro("beam", table(&Bench::beam))
      .def_prop_ro("wavefront", table(&Bench::wavefront))
      .def_prop_ro("response", table(&Bench::response))
      .def_prop_ro("report", &Bench::report, nb::rv_policy::copy);
  module.def(
      "read_spots",
      [](const api::SpotSolver& solver, const Counts& counts, int full_scale) {
        return solver.read(photograph_of(counts, full_scale));
      },
      "solver"_a, "counts"_a, "full_scale"_a, no_gil);
  module.def("refine", &refine, "show"_a, "photograph"_a, "full_scale"_a, "exposure"_a, "scene"_a, "settings"_a,
             "frame"_a, "rounds"_a);
  module.def("calibrate", &calibrate, "show"_a, "photograph"_a, "full_scale"_a, "exposure"_a, "camera_pitch"_a.none(),
             "settings"_a);
}

}  // namespace holosum::python
