// What the columns of a table of points mean, whichever format holds the table.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/io/read/scalar.hpp"

namespace holosum {

struct Column {
  std::string name;
  Scalar type = Scalar::kDouble;
  int64_t repeat = 1;                ///< How many values each row holds; only the first has a meaning.
  std::optional<Scalar> list_count;  ///< For a PLY list, whose rows each start with their own `repeat`.
};

enum Role {
  kRoleX,
  kRoleY,
  kRoleZ,
  kRoleRed,
  kRoleGreen,
  kRoleBlue,
  kRoleNormalX,
  kRoleNormalY,
  kRoleNormalZ,
  kRoleU,
  kRoleV,
  kRolePackedColour,  ///< 0xRRGGBB.
  kRoleAmplitude,
  kRolePhase,
  kRoleWavelength,
  kRoleIntensity,  ///< The square of an amplitude.
  kRoleLoaded,
  kRoleCharge,
  kRoleDiscRadius,
  kRoleOpacity,  ///< This and the rest are a splat's, as 3D Gaussian splatting stores them: here, a logit.
  kRoleRadius,   ///< Three logarithms.
  kRoleRotation = kRoleRadius + 3,
  kRoleHarmonic = kRoleRotation + 4,  ///< In the order of Cloud::harmonics.
  kRoleCount = kRoleHarmonic + 45
};

/// Whether only the spot solver has a use for a role. What is wrong with such a column is only said where it counts.
inline bool is_of_spots(int role) { return role >= kRoleIntensity && role <= kRoleDiscRadius; }

/// Which column plays each role, and how its numbers become the Cloud's.
struct ColumnMap {
  struct Source {
    int column = -1;
    Scalar type = Scalar::kDouble;
    double scale = 1, offset = 0;
  };

  std::array<Source, kRoleCount> sources;
  std::optional<double> metres_per_unit;
  std::optional<double> white;  ///< Full colour, where the format fixes it; otherwise the values tell.
  bool wavelength_has_unit = false;
  int harmonic_degree = 0;

  [[nodiscard]] bool has(int role) const { return sources[role].column >= 0; }
};

/// From the columns' names, in any letter case and with any unit. Roles that no column names stay empty.
/// x and y count without z only where no column has an unknown name, which might be z's.
ColumnMap map_columns(std::span<const Column> columns);

/// Whether a name is one that map_columns() knows.
bool has_role(std::string_view name);

/// Metres, for "mm" or "[mm]" and their kin.
std::optional<double> length_unit(std::string_view text);

/// Throws unless the mapping has the axes from x to `last`.
void require_position(const ColumnMap& mapping, std::span<const Column> columns, Role last = kRoleZ);

std::vector<Column> columns_named(std::span<const std::string> names);

/// The names within a column of several values, such as rgb; none if they are unknown.
std::vector<std::string> part_names(const Column& field);

/// The names in a setting that lists some.
std::vector<std::string_view> split_names(std::string_view setting);

/// The names that a user gave for a table of `width` columns, checked and padded to that width.
std::vector<std::string> given_names(std::string_view setting, int64_t width);

}  // namespace holosum
