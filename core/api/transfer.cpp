// How callers' arrays get to a device and back.
#include "core/api/views.hpp"
#include "core/api/workplace.hpp"
#include "core/io/read/input.hpp"

namespace holosum::api {
namespace {

size_t bytes_of(const Input& array) { return array.count * bytes_per_value(array.type); }

}  // namespace

void Workplace::require_result(const Output& result, const Layout& layout, const Settings& settings,
                               std::string_view what) {
  require_layout(as_input(result), layout, what);
  if (!result.gpu) require_fillable(result.data, bytes_of(as_input(result)), settings.state().values);
}

bool Workplace::is_here(const Input& array) const {
  const DeviceDescription& device = backend_->description();
  if (array.gpu && (!device.gpu || device.gpu->index != *array.gpu)) {
    refuse("an array is on cuda:{}, but the device is {}", *array.gpu, device.id);
  }
  const bool aligned = reinterpret_cast<uintptr_t>(array.data) % bytes_per_value(array.type) == 0;
  return aligned && array.gpu.has_value() == device.gpu.has_value();
}

const void* Workplace::bring(const Input& array, Buffer<std::byte>& spare) {
  if (array.count == 0) return nullptr;
  if (is_here(array)) return array.data;
  spare.resize(bytes_of(array));
  copy_in(spare.data(), array);
  return spare.data();
}

DeviceSpan<const Complex> Workplace::bring_field(const Input& field) {
  return {static_cast<const Complex*>(bring(field, field_)), static_cast<size_t>(field.count)};
}

Input Workplace::on_host(const Input& array, std::vector<std::byte>& spare) {
  if (!array.gpu) return array;
  static_cast<void>(is_here(array));
  spare.resize(bytes_of(array));
  memory_.download(spare.data(), array.data, spare.size());
  return {spare.data(), array.type, array.count};
}

std::vector<double> Workplace::read_reals(const Input& array, std::string_view what) {
  require_real(array, what);
  std::vector<std::byte> spare;
  const void* const values = on_host(array, spare).data;
  const auto read = [&](const auto* first) { return std::vector<double>(first, first + array.count); };
  return array.type == Type::kFloat32 ? read(static_cast<const float*>(values))
                                      : read(static_cast<const double*>(values));
}

void Workplace::copy_in(void* to, const Input& from) {
  if (is_here(from) || from.gpu) {
    memory_.copy(to, from.data, bytes_of(from));
  } else {
    memory_.upload(to, from.data, bytes_of(from));
  }
}

void Workplace::copy_out(DeviceSpan<const std::byte> from, const Output& to, int64_t first) {
  void* const start = static_cast<std::byte*>(to.data) + first * bytes_per_value(to.type);
  if (is_here(as_input(to)) || to.gpu) {
    memory_.copy(start, from.data(), from.size());
  } else {
    memory_.download(start, from.data(), from.size());
  }
}

Scene Workplace::scene_of(const Sources& sources) {
  std::vector<std::byte> points, amplitudes, phases, colours;
  return Scene(Sources{on_host(sources.points, points), on_host(sources.amplitudes, amplitudes),
                       on_host(sources.phases, phases), on_host(sources.colours, colours)});
}

void Workplace::upload_frame(const Input& frame, const FrameShape& shape) {
  // A level past the top would be looked up beyond the end of a calibration's table.
  if (std::vector<std::byte> spare; shape.bits % 8 != 0) require_levels(on_host(frame, spare), shape.bits);
  frame_.reshape(shape);
  copy_in(frame_.bytes().data(), frame);
}

}  // namespace holosum::api
