#include "core/api/state.hpp"
#include "core/api/views.hpp"
#include "core/io/read/array_cloud.hpp"
#include "core/io/read/cloud_writer.hpp"
#include "core/io/read/load.hpp"
#include "core/io/read/tidy.hpp"
#include "core/scene/source_arrays.hpp"

namespace holosum::api {
namespace {

/// The arrays as a table, which is then read just as a file's is.
Cloud cloud_of(const Sources& sources) {
  const int64_t count = count_points(sources);
  std::vector<std::string> names;
  std::vector<Strided> columns;
  const auto add = [&](const Input& array, std::initializer_list<const char*> parts) {
    if (array.count == 0) return;
    if (array.gpu) refuse("a Scene is made from arrays on the host, not on cuda:{}", *array.gpu);
    const auto size = static_cast<int64_t>(bytes_per_value(array.type));
    const char* start = static_cast<const char*>(array.data);
    for (const char* name : parts) {
      names.emplace_back(name);
      columns.push_back({std::exchange(start, start + size), array.count == 1 ? 0 : size * std::ssize(parts),
                         array.type == Type::kFloat32 ? Scalar::kFloat : Scalar::kDouble});
    }
  };
  add(sources.points, {"x", "y", "z"});
  add(sources.amplitudes, {"amplitude"});
  add(sources.phases, {"phase"});
  add(sources.colours, {"red", "green", "blue"});

  Workers workers;
  CloudWriter writer(map_columns(columns_named(names)), count, workers);
  writer.put_all(columns);
  Cloud cloud = writer.finish();
  tidy(cloud, workers);
  if (cloud.dropped_rows > 0) refuse("{} points have a position that is not a finite number", cloud.dropped_rows);
  cloud.metres_per_unit = 1;
  return cloud;
}

/// Of a complex array, those of the real parts.
RealValues values_of(const Pixels& pixels, std::string_view what) {
  constexpr std::array kScalars{Scalar::kUint8, Scalar::kUint16, Scalar::kFloat, Scalar::kDouble, Scalar::kFloat};
  if (pixels.values.gpu) refuse("a Scene is made from arrays on the host, not on cuda:{}", *pixels.values.gpu);
  if (pixels.values.count < 1 || std::ranges::any_of(pixels.shape, [](int64_t side) { return side < 1; }))
    refuse("{} has no pixels", what);
  require_layout(pixels.values, {pixels.values.type, pixels.shape}, what);
  return {pixels.shape,
          {static_cast<const char*>(pixels.values.data), static_cast<int64_t>(bytes_per_value(pixels.values.type)),
           kScalars.at(static_cast<size_t>(pixels.values.type))}};
}

Cloud cloud_of(const Pixels& picture, const Pixels& depth, const FileSettings& settings) {
  RealValues values = values_of(picture, "the picture");
  if (picture.values.type == Type::kComplex64) {
    if (!depth.shape.empty()) refuse("a complex field takes no depth map");
    ComplexArray field = field_of(values);
    values.values.start += sizeof(float);
    const ComplexArray imaginary = field_of(values);
    for (size_t i = 0; i < field.values.size(); ++i) field.values[i].im = imaginary.values[i].re;
    return {.field = std::move(field)};
  }
  if (depth.values.type == Type::kComplex64) refuse("a depth map is real");
  const std::optional<FloatPicture> map =
      depth.shape.empty() ? std::nullopt : std::optional(map_of(values_of(depth, "the depth map")));
  Workers workers;
  return cloud_of_pixels(values, {{}, settings, workers, map ? &*map : nullptr});
}

template <class Real, class Values>
Input view_of(const Values& values) {
  return std::span(reinterpret_cast<const Real*>(values.data()), std::span(values).size_bytes() / sizeof(Real));
}

std::shared_ptr<const Scene::State> state_of(Cloud cloud, std::string name) {
  return std::make_shared<Scene::State>(std::make_shared<holosum::Scene>(std::move(cloud), std::move(name)));
}

}  // namespace

Scene::Scene(const Settings& settings, const std::stop_token& stop) {
  const FileSettings& file = settings.state().values.file;
  if (file.scene.empty()) refuse("the settings name no scene");
  state_ = state_of(load_cloud(file, stop), path_text(file.scene));
}

Scene::Scene(const Sources& sources) : state_(state_of(cloud_of(sources), kArraysName)) {}

Scene::Scene(const Pixels& picture, const Pixels& depth, const Settings& settings)
    : state_(state_of(cloud_of(picture, depth, settings.state().values.file), "the picture")) {}

Sources Scene::sources() const {
  const Cloud& cloud = state_->scene->cloud();
  return {view_of<double>(cloud.positions), cloud.amplitudes, cloud.phases, view_of<float>(cloud.colours)};
}

SpotColumns Scene::spot_columns() const {
  const Cloud& cloud = state_->scene->cloud();
  return {cloud.loaded, cloud.charges, cloud.radii};
}

std::optional<double> Scene::metres_per_unit() const { return state_->scene->cloud().metres_per_unit; }

}  // namespace holosum::api
