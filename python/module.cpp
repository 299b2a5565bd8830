// holosum._native: the C++ interface as it stands. The package around it deals with the kinds of array, and with locks.
#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include "core/settings/table.hpp"
#include "python/arrays.hpp"
#include "python/calls.hpp"
#include "python/interruptible.hpp"

namespace holosum::python {
namespace {

using namespace nb::literals;

using Value = std::variant<std::string, std::vector<double>>;

/// A file's name may hold bytes that are not UTF-8, and so may a message.
nb::object text_of(const std::string& text) {
  return nb::steal(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "backslashreplace"));
}

template <class Error>
nb::handle bind_error(nb::module_& module, const char* name, nb::handle bases, const char* doc) {
  PyObject* const type = PyErr_NewExceptionWithDoc(("holosum." + std::string(name)).c_str(), doc, bases.ptr(), nullptr);
  if (type == nullptr) throw nb::python_error();
  module.attr(name) = nb::handle(type);
  nb::register_exception_translator(
      [](const std::exception_ptr& thrown, void* raised) {
        try {
          std::rethrow_exception(thrown);
        } catch (const Error& error) {
          PyErr_SetObject(static_cast<PyObject*>(raised), text_of(error.what()).ptr());
        }
      },
      type);
  return type;
}

void bind_errors(nb::module_& module) {
  bind_error<InputError>(module, "InputError", PyExc_ValueError, "A setting, a file or an array is wrong.");
  const nb::handle device =
      bind_error<DeviceError>(module, "DeviceError", PyExc_RuntimeError, "A device could not do what was asked.");
  bind_error<OutOfDeviceMemory>(module, "OutOfDeviceMemory", nb::make_tuple(device, nb::handle(PyExc_MemoryError)),
                                "The device has no room.");
  bind_error<DeviceLost>(module, "DeviceLost", device, "CUDA is dead for the rest of the process.");
}

void bind_declarations(nb::module_& module) {
  nb::class_<Setting>(module, "Declaration")
      .def_ro("name", &Setting::name)
      .def_ro("help", &Setting::help)
      .def_prop_ro("kind",
                   [](const Setting& setting) {
                     constexpr std::array kKinds{"switch", "choice", "integers", "reals", "text", "path"};
                     return kKinds.at(static_cast<size_t>(setting.kind()));
                   })
      .def_prop_ro("words", [](const Setting& setting) { return setting.storage.words; })
      .def_prop_ro("or_file", [](const Setting& setting) { return setting.storage.or_file; })
      .def_prop_ro("most", [](const Setting& setting) { return setting.counts().most; })
      .def_prop_ro("default", [](const Setting& setting) { return setting.format({}); });
  module.def("declarations", [] { return std::vector(all_settings().begin(), all_settings().end()); });
  module.def("declaration", &find_setting, "name"_a, nb::rv_policy::copy);
}

void bind_settings(nb::module_& module) {
  using api::Settings;
  const auto described = [](const api::Layout& layout) { return std::pair(dtype_name(layout.type), layout.shape); };
  constexpr auto kSelf = nb::rv_policy::reference;
  nb::class_<Settings>(module, "Settings", nb::dynamic_attr())
      .def(nb::init<>())
      .def("copy", [](const Settings& self) { return self; })
      .def(
          "set",
          [](Settings& self, std::string_view name, const Value& value) {
            std::visit([&](const auto& given) { self.set(name, given); }, value);
          },
          "name"_a, "value"_a)
      .def(
          "set_path",
          [](Settings& self, std::string_view name, const std::filesystem::path& file) {
            self.set(name, file.string());
          },
          "name"_a, "file"_a)
      .def("read", &Settings::read, "file"_a, kSelf)
      .def("use_slm", &Settings::use_slm, "preset"_a, kSelf)
      .def("use_laser", &Settings::use_laser, "preset"_a, kSelf)
      .def("use_bench", &Settings::use_bench, "file"_a, kSelf)
      .def("use_wavelengths_of", &Settings::use_wavelengths_of, "scene"_a, kSelf)
      .def(
          "text", [](const Settings& self, std::string_view name) { return text_of(self.get(name).text); }, "name"_a)
      .def(
          "numbers", [](const Settings& self, std::string_view name) { return self.get(name).numbers; }, "name"_a)
      .def("field", [=](const Settings& self) { return described(self.field()); })
      .def("frames", [=](const Settings& self) { return described(self.frames()); })
      .def("video", [=](const Settings& self) { return described(self.video()); })
      .def("frame", [=](const Settings& self) { return described(self.frame()); })
      .def("image", [=](const Settings& self) { return described(self.image()); });
}

void bind_scene(nb::module_& module) {
  const auto column = [](api::Input api::Sources::* member, size_t width) {
    return [=](const api::Scene& self) { return to_numpy(self.sources().*member, width, nb::find(self)); };
  };
  const auto of_spots = [](api::Input api::SpotColumns::* member) {
    return [=](const api::Scene& self) { return to_numpy(self.spot_columns().*member, 1, nb::find(self)); };
  };
  nb::class_<api::Scene>(module, "Scene", "What a file holds. Its arrays are read-only, and None where it has none.")
      .def_prop_ro("points", column(&api::Sources::points, 3), "(N, 3), in the file's own unit.")
      .def_prop_ro("amplitude", column(&api::Sources::amplitudes, 1))
      .def_prop_ro("phase", column(&api::Sources::phases, 1))
      .def_prop_ro("colours", column(&api::Sources::colours, 3), "(N, 3), in sRGB from 0 to 1.")
      .def_prop_ro("loaded", of_spots(&api::SpotColumns::loaded))
      .def_prop_ro("charge", of_spots(&api::SpotColumns::charges))
      .def_prop_ro("radius", of_spots(&api::SpotColumns::radii), "In the points' unit.")
      .def_prop_ro("metres_per_unit", &api::Scene::metres_per_unit, "None unless the file gives a unit.")
      .def("__len__", [](const api::Scene& self) { return self.sources().points.count / 3; });
  module.def(
      "load",
      [](const api::Settings& settings) {
        return run_beside_checks([&](const api::Control& control) { return api::Scene(settings, control.stop); });
      },
      "settings"_a);
  module.def(
      "scene_of",
      [](const Readable& picture, const std::optional<Readable>& depth, const api::Settings& settings) {
        const std::array arrays{pixels_of(picture), pixels_of(depth)};
        const nb::gil_scoped_release no_gil;
        return api::Scene(arrays[0], arrays[1], settings);
      },
      "picture"_a, "depth"_a.none(), "settings"_a);
  module.def(
      "pack",
      [](const Readable& frames, const api::Settings& settings, const Writable& video) {
        api::pack(input_of(frames), settings, output_of(video));
      },
      "frames"_a, "settings"_a, "video"_a);
}

nb::dict as_dict(const api::Recipe& recipe) {
  nb::dict all;
  all["method"] = recipe.method;
  for (const auto& [name, decisions] : {std::pair{"chosen", &recipe.chosen}, std::pair{"unused", &recipe.unused}}) {
    nb::dict by_setting;
    for (const api::Decision& decision : *decisions) {
      nb::dict own;
      own["value"] = text_of(decision.value);
      own["reason"] = decision.reason;
      by_setting[decision.setting.c_str()] = own;
    }
    all[name] = by_setting;
  }
  return all;
}

void bind_report(nb::module_& module) {
  using api::Report;
  nb::class_<Report>(module, "Report", "What a call found out. It fills only what concerns it.")
      .def(nb::init<>())
      .def_ro("device", &Report::device)
      .def_ro("why_not_gpu", &Report::why_not_gpu)
      .def_ro("engine", &Report::engine)
      .def_prop_ro("evaluate_ms",
                   [](const Report& self) {
                     const nb::gil_scoped_release no_gil;
                     return self.await_ms ? self.await_ms() : self.evaluate_ms;
                   })
      .def_ro("error", &Report::error)
      .def_ro("placement", &Report::placement)
      .def_ro("scene_centre", &Report::scene_centre)
      .def_ro("encoding", &Report::encoding)
      .def_ro("psnr_db", &Report::psnr_db)
      .def_ro("light", &Report::light)
      .def_ro("lit_error", &Report::lit_error)
      .def_ro("ripple", &Report::ripple)
      .def_ro("uniformity", &Report::uniformity)
      .def_ro("efficiency", &Report::efficiency)
      .def_ro("turn", &Report::turn)
      .def_ro("depth", &Report::depth)
      .def_ro("laser_weights", &Report::laser_weights)
      .def_prop_ro("recipe", [](const Report& self) { return as_dict(self.recipe); })
      .def_prop_ro("notes", [](const Report& self) {
        nb::list notes;
        for (const std::string& note : self.notes) notes.append(text_of(note));
        return notes;
      });
}

}  // namespace
}  // namespace holosum::python

NB_MODULE(_native, module) {  // NOLINT(performance-unnecessary-value-param): the macro's.
  using namespace holosum::python;
  nb::set_leak_warnings(false);  // An abandoned evaluator is leaked on purpose.
  module.attr("version") = HOLOSUM_VERSION;
  bind_errors(module);
  bind_declarations(module);
  bind_scene(module);
  bind_settings(module);
  bind_report(module);
  bind_calls(module);
}
