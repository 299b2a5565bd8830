#include "core/io/read/columns.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <numbers>
#include <ranges>

#include "core/io/read/cells.hpp"
#include "core/io/read/input.hpp"
#include "core/io/read/splats.hpp"

namespace holosum {
namespace {

/// Names for the roles from `first` on. They count only together, and an earlier entry wins over a later one.
struct Spelling {
  Role first;
  std::array<std::string_view, 4> keys;
};

constexpr auto kSpellings = std::to_array<Spelling>({
    {kRoleX, {"x", "y", "z"}},
    {kRoleX, {"posx", "posy", "posz"}},
    {kRoleX, {"xpos", "ypos", "zpos"}},
    {kRoleX, {"positionx", "positiony", "positionz"}},
    {kRoleX, {"pointx", "pointy", "pointz"}},
    {kRoleX, {"points0", "points1", "points2"}},
    {kRoleX, {"coordx", "coordy", "coordz"}},
    {kRoleX, {"xcoord", "ycoord", "zcoord"}},
    {kRoleX, {"xcoordinate", "ycoordinate", "zcoordinate"}},
    {kRoleX, {"px", "py", "pz"}},
    {kRoleX, {"easting", "northing", "elevation"}},
    {kRoleX, {"easting", "northing", "height"}},
    {kRoleRed, {"red", "green", "blue"}},
    {kRoleRed, {"r", "g", "b"}},
    {kRoleRed, {"rf", "gf", "bf"}},
    {kRoleRed, {"diffusered", "diffusegreen", "diffuseblue"}},
    {kRoleRed, {"colorr", "colorg", "colorb"}},
    {kRoleRed, {"colourr", "colourg", "colourb"}},
    {kRoleRed, {"rgb0", "rgb1", "rgb2"}},
    {kRoleRed, {"fdc0", "fdc1", "fdc2"}},
    {kRoleRed, {"ambientred", "ambientgreen", "ambientblue"}},
    {kRoleNormalX, {"nx", "ny", "nz"}},
    {kRoleNormalX, {"normalx", "normaly", "normalz"}},
    {kRoleNormalX, {"normals0", "normals1", "normals2"}},
    {kRoleU, {"s", "t"}},
    {kRoleU, {"u", "v"}},
    {kRoleU, {"textureu", "texturev"}},
    {kRolePackedColour, {"rgb"}},
    {kRolePackedColour, {"rgba"}},
    {kRoleAmplitude, {"amplitude"}},
    {kRoleAmplitude, {"amp"}},
    {kRolePhase, {"phase"}},
    {kRoleWavelength, {"wavelength"}},
    {kRoleWavelength, {"lambda"}},
    {kRoleIntensity, {"intensity"}},
    {kRoleIntensity, {"power"}},
    {kRoleLoaded, {"loaded"}},
    {kRoleLoaded, {"occupied"}},
    {kRoleCharge, {"charge"}},
    {kRoleDiscRadius, {"radius"}},
});

struct Unit {
  std::string_view name;
  double size;
};

// Micrometres have both of Unicode's mus, and Latin-1's.
constexpr auto kLengths = std::to_array<Unit>({{"m", 1},
                                               {"metres", 1},
                                               {"meters", 1},
                                               {"km", 1e3},
                                               {"cm", 1e-2},
                                               {"mm", 1e-3},
                                               {"um", 1e-6},
                                               {"\xC2\xB5m", 1e-6},
                                               {"\xCE\xBCm", 1e-6},
                                               {"\xB5m", 1e-6},
                                               {"micron", 1e-6},
                                               {"microns", 1e-6},
                                               {"nm", 1e-9},
                                               {"millimetres", 1e-3},
                                               {"millimeters", 1e-3},
                                               {"in", 0.0254},
                                               {"inch", 0.0254},
                                               {"ft", 0.3048}});

constexpr double kDegree = std::numbers::pi / 180;
constexpr auto kAngles = std::to_array<Unit>(
    {{"rad", 1}, {"radians", 1}, {"deg", kDegree}, {"degrees", kDegree}, {"\xC2\xB0", kDegree}, {"\xB0", kDegree}});

std::optional<double> find_unit(std::span<const Unit> units, std::string_view name) {
  const auto unit = std::ranges::find(units, name, &Unit::name);
  return unit == units.end() ? std::nullopt : std::optional(unit->size);
}

/// "Normal_X" has the key "normalx"; "X [mm]", "x (mm)", "x/mm" and "x_mm" have the key "x" and the unit "mm".
struct Name {
  std::string key, unit;

  explicit Name(std::string_view written) {
    std::string text = lower_case(trimmed(written));
    if (text.starts_with("scalar_")) text.erase(0, 7);  // CloudCompare's prefix for its own fields.
    if (const size_t open = text.find_first_of("[("); open != std::string::npos) {
      unit = trimmed(std::string_view(text).substr(open + 1, text.find_first_of("])", open) - open - 1));
      text.resize(open);
    }
    if (const size_t gap = text.find_last_of("_ /"); gap != std::string::npos) {
      const std::string last = text.substr(gap + 1);
      if (find_unit(kLengths, last) || find_unit(kAngles, last)) {
        if (unit.empty()) unit = last;
        text.resize(gap);
      }
    }
    std::ranges::copy_if(text, std::back_inserter(key), [](char c) { return is_digit(c) || (c >= 'a' && c <= 'z'); });
  }
};

void match(const Spelling& spelling, std::span<const Column> columns, std::span<const Name> names, ColumnMap& mapping) {
  const auto keys = std::span(spelling.keys.begin(), std::ranges::find(spelling.keys, ""));
  const auto count = [&](std::string_view key) { return std::ranges::count(names, key, &Name::key); };
  if (mapping.has(spelling.first) || !std::ranges::all_of(keys, count)) return;
  for (size_t i = 0; i < keys.size(); ++i) {
    if (count(keys[i]) > 1 && is_of_spots(spelling.first)) return;
    if (count(keys[i]) > 1) refuse("more than one column is named {}", excerpt(keys[i]));
    const auto column = static_cast<int>(std::ranges::find(names, keys[i], &Name::key) - names.begin());
    if (columns[column].list_count && is_of_spots(spelling.first)) return;
    if (columns[column].list_count) refuse("{} is a list, not one number", excerpt(columns[column].name));
    mapping.sources[spelling.first + i] = {.column = column, .type = columns[column].type};
  }
}

void apply_position_units(std::span<const Name> names, ColumnMap& mapping) {
  std::vector<std::optional<double>> units(mapping.has(kRoleZ) ? 3 : 2);
  for (size_t axis = 0; axis < units.size(); ++axis)
    units[axis] = find_unit(kLengths, names[mapping.sources[axis].column].unit);
  const auto missing = std::ranges::count(units, std::optional<double>());
  if (missing == std::ssize(units)) return;
  if (missing > 0) refuse("some of x, y and z have a unit and some have none; give each its own, as in x_mm,y_mm,z_mm");
  mapping.metres_per_unit = units[0];
  for (size_t axis = 0; axis < units.size(); ++axis) mapping.sources[axis].scale = *units[axis] / *units[0];
}

/// Scales a role by the unit in its name, and says whether there was one.
bool apply_unit(Role role, std::span<const Unit> units, std::span<const Name> names, ColumnMap& mapping) {
  if (!mapping.has(role)) return false;
  const Name& name = names[mapping.sources[role].column];
  if (name.unit.empty() || name.unit == "-") return false;
  const std::optional<double> size = find_unit(units, name.unit);
  if (!size) refuse("{} is not a known unit of {}", excerpt(name.unit), name.key);
  mapping.sources[role].scale = *size;
  return true;
}

/// A disc's radius is kept in the positions' unit. Where it cannot be, it is not a number.
void apply_radius_unit(std::span<const Name> names, ColumnMap& mapping) {
  constexpr double kUnknown = std::numeric_limits<double>::quiet_NaN();
  ColumnMap::Source& radius = mapping.sources[kRoleDiscRadius];
  if (radius.column < 0 || names[radius.column].unit.empty()) return;
  radius.scale =
      find_unit(kLengths, names[radius.column].unit).value_or(kUnknown) / mapping.metres_per_unit.value_or(kUnknown);
}

/// A Gaussian splat's colour is its spherical harmonic of degree 0, about mid-grey.
void apply_harmonic_colour(ColumnMap& mapping) {
  for (int role = kRoleRed; role <= kRoleBlue; ++role) {
    mapping.sources[role].scale = kConstantHarmonic;
    mapping.sources[role].offset = 0.5;
  }
  mapping.white = 1;
}

/// Flat splats have two radii. The harmonics come channel after channel.
void match_splats(std::span<const Column> columns, std::span<const Name> names, ColumnMap& mapping) {
  ColumnMap with = mapping;
  for (const Spelling& spelling : {Spelling{kRoleOpacity, {"opacity"}},
                                   {kRoleRadius, {"scale0", "scale1", "scale2"}},
                                   {kRoleRadius, {"scale0", "scale1"}},
                                   {kRoleRotation, {"rot0", "rot1", "rot2", "rot3"}}}) {
    match(spelling, columns, names, with);
  }
  if (!with.has(kRoleOpacity) || !with.has(kRoleRadius) || !with.has(kRoleRotation)) return;
  const int64_t stored =
      std::ranges::count_if(names, [](const Name& name) { return name.key.starts_with("frest"); }) / 3;
  with.harmonic_degree = harmonic_degree_of(stored);
  for (int i = 0; i < 3 * with.harmonic_degree * (with.harmonic_degree + 2); ++i) {
    const int64_t number = i % 3 * stored + i / 3;
    match({static_cast<Role>(kRoleHarmonic + i), {fmt::format("frest{}", number)}}, columns, names, with);
    if (!with.has(kRoleHarmonic + i)) refuse("the splats' harmonics lack f_rest_{}", number);
  }
  mapping = with;
}

/// A name that says of its column that it is no coordinate, and needs no role.
bool is_passed_over(std::string_view key) {
  constexpr auto kKeys = std::to_array<std::string_view>(
      {"", "i", "intensity", "power", "a", "alpha", "id", "index", "n", "no", "name", "label", "spot", "trap", "skip"});
  return std::ranges::count(kKeys, key) > 0;
}

std::optional<size_t> first_unknown(std::span<const Name> names, const ColumnMap& mapping) {
  for (size_t column = 0; column < names.size(); ++column) {
    const bool used = std::ranges::count(mapping.sources, static_cast<int>(column), &ColumnMap::Source::column) > 0;
    if (!used && !is_passed_over(names[column].key)) return column;
  }
  return std::nullopt;
}

void match_flat_position(std::span<const Column> columns, std::span<const Name> names, ColumnMap& mapping) {
  ColumnMap flat = mapping;
  for (const Spelling& spelling : kSpellings) {
    if (spelling.first == kRoleX) match({kRoleX, {spelling.keys[0], spelling.keys[1]}}, columns, names, flat);
  }
  if (flat.has(kRoleX) && !first_unknown(names, flat)) mapping = flat;
}

std::vector<Name> names_of(std::span<const Column> columns) {
  std::vector<Name> names;
  names.reserve(columns.size());
  for (const Column& column : columns) names.emplace_back(column.name);
  return names;
}

}  // namespace

ColumnMap map_columns(std::span<const Column> columns) {
  const std::vector<Name> names = names_of(columns);
  ColumnMap mapping;
  for (const Spelling& spelling : kSpellings) match(spelling, columns, names, mapping);
  match_splats(columns, names, mapping);
  if (!mapping.has(kRoleX)) match_flat_position(columns, names, mapping);
  // Beside a colour, it is the strength of a scanner's echo.
  if (mapping.has(kRoleAmplitude) || mapping.has(kRoleRed) || mapping.has(kRolePackedColour)) {
    mapping.sources[kRoleIntensity] = {};
  }
  if (mapping.has(kRoleX)) apply_position_units(names, mapping);
  apply_radius_unit(names, mapping);
  apply_unit(kRolePhase, kAngles, names, mapping);
  mapping.wavelength_has_unit = apply_unit(kRoleWavelength, kLengths, names, mapping);
  if (mapping.has(kRoleRed)) {
    mapping.sources[kRolePackedColour] = {};
    if (names[mapping.sources[kRoleRed].column].key == "fdc0") apply_harmonic_colour(mapping);
  }
  return mapping;
}

bool has_role(std::string_view name) {
  const std::string key = Name(name).key;
  return !key.empty() && std::ranges::any_of(kSpellings, [&](const Spelling& spelling) {
    return spelling.first != kRoleU && std::ranges::count(spelling.keys, key) > 0;
  });
}

std::optional<double> length_unit(std::string_view text) {
  if (text.size() > 2 && (text.front() == '[' || text.front() == '(')) text = text.substr(1, text.size() - 2);
  return find_unit(kLengths, lower_case(text));
}

void require_position(const ColumnMap& mapping, std::span<const Column> columns, Role last) {
  if (mapping.has(last)) return;
  refuse("the points need x, y and z, but have {}",
         excerpt(fmt::format("{}", fmt::join(columns | std::views::transform(&Column::name), ", "))));
}

std::vector<std::string> part_names(const Column& field) {
  if (field.repeat == 1) return {field.name};
  if (field.repeat != 3 && field.repeat != 4) return {};
  const std::string name = lower_case(field.name);
  for (const char* start : {"xyz", "pos", "point", "coord", "vert", "location"}) {
    if (!name.starts_with(start)) continue;
    const std::string unit = Name(name).unit.empty() ? "" : "_" + Name(name).unit;
    return {"x" + unit, "y" + unit, "z" + unit};
  }
  if (name.starts_with("rgb") || name.starts_with("colo")) return {"r", "g", "b"};
  if (name.starts_with("normal")) return {"nx", "ny", "nz"};
  return {};
}

std::vector<Column> columns_named(std::span<const std::string> names) {
  std::vector<Column> columns;
  columns.reserve(names.size());
  for (const std::string& name : names) columns.push_back({.name = name});
  return columns;
}

std::vector<std::string_view> split_names(std::string_view setting) {
  return split_cells(setting, {.separator = setting.find(',') == std::string_view::npos ? ' ' : ','});
}

std::vector<std::string> given_names(std::string_view setting, int64_t width) {
  const std::vector<std::string_view> cells = split_names(setting);
  std::vector<std::string> names(cells.begin(), cells.end());
  if (std::ssize(names) > width) refuse("--columns names {} columns, but the table has {}", names.size(), width);

  const std::vector<Column> columns = columns_named(names);
  const ColumnMap mapping = map_columns(columns);
  if (!mapping.has(kRoleX))
    refuse("--columns must name x, y and z, as in x,y,z,_,r,g,b, or x and y, as in x,y,intensity");
  if (const std::optional<size_t> column = first_unknown(names_of(columns), mapping)) {
    refuse(
        "--columns cannot use {}; it knows x,y,z, r,g,b, nx,ny,nz, amplitude, intensity, phase, wavelength, loaded, "
        "charge, radius, and _ to skip one",
        excerpt(names[*column]));
  }
  names.resize(width, "_");
  return names;
}

}  // namespace holosum
