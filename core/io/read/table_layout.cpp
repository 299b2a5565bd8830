#include "core/io/read/table_layout.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>

#include "core/io/read/columns.hpp"
#include "core/io/read/input.hpp"

namespace holosum {
namespace {

/// A position, a colour, a normal and one value more.
constexpr int64_t kWidestPoint = 10;
constexpr int64_t kWidestTable = 16;

using Corner = std::array<double, 3>;

/// Nine numbers that are three corners, and not a position with a colour and a normal. A mesh's triangles share their
/// corners, or at least are small beside the whole.
bool holds_triangles(const TableSample& sample) {
  const size_t rows = sample[0].size();
  const auto corner = [&](size_t row, size_t which) {
    return Corner{sample[3 * which][row], sample[3 * which + 1][row], sample[3 * which + 2][row]};
  };
  const auto apart = [](const Corner& a, const Corner& b) { return std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]); };
  if (!are_unit_vectors(sample, 0) && (are_unit_vectors(sample, 3) || are_unit_vectors(sample, 6))) return false;

  std::map<Corner, std::set<size_t>> places;
  std::vector<double> sizes;
  double whole = 0;
  for (size_t row = 0; row < rows; ++row) {
    const Corner a = corner(row, 0), b = corner(row, 1), c = corner(row, 2);
    const std::array sides{apart(a, b), apart(b, c), apart(c, a)};
    if (!std::ranges::all_of(sides, [](double side) { return side > 0 && std::isfinite(side); })) continue;
    for (size_t which = 0; which < 3; ++which) places[corner(row, which)].insert(which);
    sizes.push_back(std::ranges::max(sides));
    whole = std::max(whole, apart(a, corner(0, 0)));
  }
  if (5 * sizes.size() < 4 * rows) return false;
  if (rows == 1) return !may_hold_colour(sample);
  const size_t shared = std::ranges::count_if(places, [](const auto& place) { return place.second.size() > 1; });
  const size_t small = std::ranges::count_if(sizes, [&](double size) { return size < 0.25 * whole; });
  return 4 * shared >= rows || (rows > 3 && 10 * small >= 9 * rows && !may_hold_colour(sample));
}

size_t distinct_in_row(const TableSample& sample, size_t row) {
  std::set<double> values;
  for (const std::vector<double>& column : sample) values.insert(std::isfinite(column[row]) ? column[row] : 0);
  return values.size();
}

/// Spots often lie in one plane, on one line, or on a grid.
bool has_order_along_rows(const TableSample& sample) {
  size_t fewest = sample.size(), most = 0;
  for (size_t row = 0; row < sample[0].size(); ++row) {
    fewest = std::min(fewest, distinct_in_row(sample, row));
    most = std::max(most, distinct_in_row(sample, row));
  }
  return fewest == 1 || 2 * most <= sample.size();
}

/// Three spots far along the axis, or two points near the origin and one far out on the diagonal.
bool ends_in_a_plane(const TableSample& sample) {
  return distinct_in_row(sample, 2) == 1 && std::ranges::all_of(sample, [](const std::vector<double>& column) {
           return std::abs(column[2]) > 10 * std::hypot(column[0], column[1]);
         });
}

/// For two or three rows of at most kWidestPoint values. kAuto where both readings fit.
TableLayout layout_of_few(const TableShape& shape, const TableSample& sample) {
  using enum TableLayout;
  if (shape.columns <= 2) return !shape.is_array ? kRows : shape.columns == 1 ? kColumns : kAuto;
  if (shape.columns == 3) return shape.rows == 3 && ends_in_a_plane(sample) ? kAuto : kRows;
  const bool ordered = has_order_along_rows(sample);
  if (shape.columns <= 5 && shape.is_array) {
    const bool sources = shape.columns == 5 && std::ranges::none_of(sample[3], [](double value) { return value < 0; });
    if (sources) return ordered ? kAuto : kRows;
    return ordered ? kColumns : kAuto;
  }
  try {
    const std::vector<std::string> names = guess_names(sample, shape.columns == 7);
    const bool explained = std::ranges::count(names, "r") + std::ranges::count(names, "nx") > 0;
    if (explained) return ordered && shape.is_array ? kAuto : kRows;
    return shape.columns <= 5 ? kAuto : kColumns;
  } catch (const InputError& error) {
    refuse("{}; or, for a point in each column, with --table columns", error.what());
  }
}

}  // namespace

TableLayout choose_layout(const TableShape& shape, const std::function<TableSample()>& first_rows,
                          const FileSettings& settings) {
  using enum TableLayout;
  if (settings.table != kAuto) return settings.table;
  const int64_t rows = shape.rows, columns = shape.columns, named = std::ssize(split_names(settings.columns));
  if (named > rows || named == columns) return kRows;
  if (named > columns || (rows >= 2 && rows <= kWidestPoint && columns > kWidestTable)) return kColumns;
  if (columns == 9 && named == 0 && !shape.is_array && holds_triangles(first_rows())) return kTriangles;
  if (rows < 2 || rows > 3) return kRows;
  const TableLayout layout = columns > kWidestPoint ? kColumns : layout_of_few(shape, first_rows());
  if (layout != kAuto) return layout;
  refuse(
      "{0} rows of {1} numbers can be read in two ways; choose with --table rows for {0} points, or --table columns "
      "for "
      "{1} points of {2}",
      rows, columns, rows == 2 ? "x and y" : "x, y and z");
}

void note_layout(TableLayout layout, int64_t rows, int64_t columns, const FileSettings& settings,
                 std::vector<std::string>& notes) {
  if (settings.table != TableLayout::kAuto) return;
  const bool few = rows >= 2 && rows <= 3 && columns > rows && settings.columns.empty();
  const char* const note = layout == TableLayout::kColumns ? "Each column was read as a point; --table changes that."
                           : layout == TableLayout::kTriangles
                               ? "Each row was read as a triangle; --table changes that."
                           : few ? "Each row was read as a point; --table columns reads one from each column."
                                 : nullptr;
  if (note != nullptr) notes.insert(notes.begin(), note);
}

}  // namespace holosum
