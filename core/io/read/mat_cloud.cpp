// A MAT file as a scene: a complex field, a picture, a matrix of points, or a variable for each of their columns.
#include <fmt/ranges.h>

#include <algorithm>

#include "core/io/read/array_cloud.hpp"
#include "core/io/read/cloud_writer.hpp"
#include "core/io/read/mat_file.hpp"
#include "core/io/read/matrix.hpp"

namespace holosum {
namespace {

bool is_field(const MatVariable& variable) { return variable.complex && variable.is_matrix(); }

/// A variable that is named for one of a point's values or for three, such as x_mm or rgb.
struct Part {
  const MatVariable* variable;
  std::vector<std::string> names;
  int64_t points;
  bool point_per_column = false;
};

std::optional<Part> part_of(const MatVariable& variable) {
  if (variable.complex) return std::nullopt;
  const std::string name = variable.name.substr(variable.name.rfind('.') + 1);
  if (variable.shape.size() == 2 && variable.is_matrix()) {
    for (const int axis : {1, 0}) {
      std::vector<std::string> names = part_names({.name = name, .repeat = variable.shape[axis]});
      if (!names.empty()) return Part{&variable, std::move(names), variable.shape[1 - axis], axis == 0};
    }
  }
  return has_role(name) ? std::optional(Part{&variable, {name}, variable.items}) : std::nullopt;
}

/// Those of the same length that give a position, if it takes more than one variable.
std::vector<Part> find_parts(const MatFile& file) {
  constexpr size_t kMostParts = 64;
  std::vector<Part> all;
  for (const MatVariable& variable : file.variables()) {
    if (const std::optional<Part> part = part_of(variable); part && all.size() < kMostParts) all.push_back(*part);
  }
  std::ranges::stable_sort(all, std::greater(), &Part::points);
  for (const Part& first : all) {
    std::vector<Part> parts;
    std::vector<std::string> names;
    for (const Part& part : all) {
      // One value may stand for all of a list's points, as the z of spots in a plane does.
      const bool shared = part.points == 1 && lower_case(part.names[0]).starts_with('z');
      if (part.points != first.points && !shared) continue;
      parts.push_back(part);
      names.insert(names.end(), part.names.begin(), part.names.end());
    }
    if (parts.size() > 1 && map_columns(columns_named(names)).has(kRoleX)) return parts;
  }
  return {};
}

/// An x and a y that run one way, beside a matrix with a row and a column for each, are a picture's axes.
bool are_axes(MatFile& mat, std::span<const Part> parts) {
  const int64_t count = parts[0].points;
  const auto is_picture = [&](const MatVariable& one) { return one.shape == std::vector{count, count}; };
  const auto is_axis = [&](const Part& part) {
    std::vector<double> values(part.variable->items);
    mat.read(*part.variable).real.gather(0, values);
    return std::ranges::is_sorted(values) || std::ranges::is_sorted(values, std::greater());
  };
  return parts.size() == 2 && count >= kSmallestPictureSide && std::ranges::any_of(mat.variables(), is_picture) &&
         std::ranges::all_of(parts, is_axis);
}

Cloud cloud_of_parts(MatFile& mat, std::span<const Part> parts, Workers& workers) {
  check_point_count(parts[0].points);
  std::vector<std::string> names, variables;
  std::vector<Strided> columns;
  for (const Part& part : parts) {
    Strided values = mat.read(*part.variable).real;
    if (part.points == 1 && part.names.size() == 1) values.stride = 0;
    const Matrix matrix{part.points, part.variable->items / part.points, values, !part.point_per_column};
    for (int64_t i = 0; i < std::ssize(part.names); ++i) columns.push_back(matrix.column(i));
    names.insert(names.end(), part.names.begin(), part.names.end());
    variables.push_back(part.variable->name);
  }
  Cloud cloud = cloud_of_columns(names, columns, parts[0].points, workers);
  cloud.notes.push_back(fmt::format("The variables {:n:?} were read; --variable names another.", variables));
  return cloud;
}

Cloud cloud_of_variable(MatFile& mat, const MatVariable& variable, const SceneFile& file) {
  if (variable.complex) return {.field = field_of(mat, variable)};
  const int64_t width = variable.shape.back();
  check_point_count(variable.shape.size() == 2 ? std::ranges::max(variable.shape) : variable.items / width);
  return cloud_of_array({variable.shape, mat.read(variable).real, true}, file);
}

}  // namespace

Cloud read_mat_cloud(const SceneFile& file) {
  MatFile mat(file.bytes, file.settings.scene);
  const std::string& wanted = file.settings.variable;
  const bool has_field = std::ranges::any_of(mat.variables(), is_field), named = mat.named(wanted) != nullptr;
  if (!has_field && !named) {
    if (const std::vector<Part> parts = find_parts(mat); !parts.empty() && !are_axes(mat, parts))
      return cloud_of_parts(mat, parts, file.workers);
  }
  const auto is_positions = [](const MatVariable& one) {
    const std::optional<Part> part = part_of(one);
    return part && part->names.size() == 3 && part->names[0].starts_with('x');
  };
  const bool has_positions = std::ranges::any_of(mat.variables(), is_positions), alone = mat.variables().size() == 1;
  const auto fits = [&](const MatVariable& one) {
    return has_field ? is_field(one) : has_positions ? is_positions(one) : alone || one.is_matrix();
  };
  const MatVariable& variable = mat.choose(wanted, fits, has_field ? "the field" : "a picture or a matrix of points");
  Cloud cloud = cloud_of_variable(mat, variable, file);
  cloud.took.variable |= named;
  if (!named && (!alone || !wanted.empty())) {
    cloud.notes.push_back(fmt::format("The variable {} was read; --variable names another.", excerpt(variable.name)));
  }
  return cloud;
}

}  // namespace holosum
