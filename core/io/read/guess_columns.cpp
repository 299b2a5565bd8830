#include "core/io/read/guess_columns.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <optional>

#include "core/io/read/input.hpp"

namespace holosum {
namespace {

using Names = std::vector<std::string>;
using Three = std::array<const char*, 3>;
constexpr Three kPosition{"x", "y", "z"}, kColour{"r", "g", "b"}, kNormal{"nx", "ny", "nz"};

struct Range {
  double min = std::numeric_limits<double>::infinity(), max = -min;
  bool whole = true, rising = true;

  explicit Range(const std::vector<double>& values) {
    for (const double value : values) {
      if (!std::isfinite(value)) continue;
      rising = rising && value > max;
      min = std::min(min, value);
      max = std::max(max, value);
      whole = whole && value == std::floor(value);
    }
  }

  [[nodiscard]] bool numeric() const { return min <= max; }
  [[nodiscard]] bool constant() const { return min == max; }
  [[nodiscard]] bool within(double low, double high) const { return numeric() && min >= low && max <= high; }
};

Names with(Names names, size_t first, const Three& three) {
  std::ranges::copy(three, names.begin() + static_cast<std::ptrdiff_t>(first));
  return names;
}

[[noreturn]] void refuse_as_ambiguous(const Names& one, const Names& other) {
  refuse("the columns have no names and can be read in two ways; choose with --columns {} or --columns {}",
         fmt::join(one, ","), fmt::join(other, ","));
}

class Guess {
 public:
  Guess(const TableSample& sample, bool intensity_first)
      : sample_(sample), ranges_(sample.begin(), sample.end()), intensity_first_(intensity_first) {}

  Names names() {
    names_.assign(sample_.size(), "_");
    size_t x = 0;
    while (x + 3 < sample_.size() && !ranges_[x].numeric()) ++x;  // Labels, or an empty margin.
    names_ = with(names_, x, kPosition);
    const std::optional<size_t> normal = find_normal();
    if (normal) {
      names_ = with(names_, *normal, kNormal);
    } else {
      refuse_row_numbers(x);
      refuse_sources(x);
    }
    if (const std::optional<size_t> colour = find_colour()) return with(names_, *colour, kColour);
    if (normal && are_primaries(*normal)) refuse_as_ambiguous(names_, with(names_, *normal, kColour));
    refuse_fractional_levels();
    return names_;
  }

  [[nodiscard]] bool may_hold_colour() const {
    for (size_t first = 3; first + 3 <= sample_.size(); ++first) {
      if (are_colours(first)) return true;
    }
    return false;
  }

 private:
  template <typename Test>
  [[nodiscard]] bool all_three(size_t first, Test test) const {
    return test(ranges_[first]) && test(ranges_[first + 1]) && test(ranges_[first + 2]);
  }

  /// Where three columns in a row are still without a name and pass a test.
  [[nodiscard]] std::vector<size_t> free_triples(bool (Guess::*test)(size_t) const) const {
    std::vector<size_t> found;
    for (size_t first = 0; first + 3 <= names_.size(); ++first) {
      const bool free = names_[first] == "_" && names_[first + 1] == "_" && names_[first + 2] == "_";
      if (free && (this->*test)(first)) found.push_back(first);
    }
    return found;
  }

  [[nodiscard]] bool are_normals(size_t first) const { return are_unit_vectors(sample_, first); }

  [[nodiscard]] bool are_colours(size_t first) const {
    if (all_three(first, [](const Range& range) { return range.within(0, 1); })) return true;
    if (all_three(first, [](const Range& range) { return range.whole && range.within(0, 255); })) return true;
    return all_three(first, [](const Range& range) {
      return range.whole && range.within(0, 65535) && (range.max > 255 || range.max == 0);
    });
  }

  /// Pure red, green and blue from 0 to 1 are also the normals of a box's corner.
  [[nodiscard]] bool are_primaries(size_t first) const {
    return all_three(first, [](const Range& range) { return range.whole && range.within(0, 1); }) &&
           !all_three(first, [](const Range& range) { return range.constant(); });
  }

  [[nodiscard]] bool are_fractional_levels(size_t first) const {
    return all_three(first, [](const Range& range) { return !range.whole && range.within(0, 255) && range.max > 1; });
  }

  [[nodiscard]] std::optional<size_t> find_normal() const {
    const std::vector<size_t> found = free_triples(&Guess::are_normals);
    return found.empty() ? std::nullopt : std::optional(found.front());
  }

  [[nodiscard]] std::optional<size_t> find_colour() const {
    const std::vector<size_t> found = free_triples(&Guess::are_colours);
    if (found.empty()) return std::nullopt;
    const size_t first = found.front();
    if (found.size() == 1) return first;
    if (found[1] == first + 1) {
      if (intensity_first_ && first == 3) return first + 1;
      if (is_alpha(first + 3, first) || is_label(first + 3, first)) return first;
      if (found.size() == 2 && (ranges_[first].constant() || is_label(first, first + 1))) return first + 1;
    }
    refuse_as_ambiguous(with(names_, first, kColour), with(names_, found[1], kColour));
  }

  /// Opaque everywhere, or one other level beside a colour that varies.
  [[nodiscard]] bool is_alpha(size_t column, size_t colour) const {
    const Range& alpha = ranges_[column];
    if (!alpha.constant() || alpha.max == 0) return false;
    return alpha.max == 1 || alpha.max == 255 || alpha.max == 65535 ||
           all_three(colour, [](const Range& range) { return !range.constant(); });
  }

  /// Small whole numbers, such as a class, beside a colour that reaches far higher in every channel.
  [[nodiscard]] bool is_label(size_t column, size_t colour) const {
    const Range& label = ranges_[column];
    return label.whole && label.max > 0 &&
           all_three(colour, [&](const Range& range) { return range.max > 8 * label.max; });
  }

  void refuse_row_numbers(size_t x) const {
    constexpr size_t kEnoughRows = 8;
    const Range& first = ranges_[x];
    if (x + 4 > names_.size() || sample_[x].size() < kEnoughRows) return;
    if (!first.whole || !first.rising || !first.within(0, 1e9) || first.min > 1 || ranges_[x + 3].whole) return;
    refuse_as_ambiguous(with(Names(x + 4, "_"), x + 1, kPosition), with(Names(x + 3, "_"), x, kPosition));
  }

  void refuse_sources(size_t x) const {
    constexpr double kTurn = 2 * std::numbers::pi + 1e-3;
    if (x + 5 != names_.size() || !ranges_[x + 3].numeric() || ranges_[x + 3].min < 0) return;
    const Range& phase = ranges_[x + 4];
    if (!phase.within(-kTurn, kTurn) || (phase.whole && !phase.within(0, 0))) return;
    Names sources = names_;
    sources[x + 3] = "amplitude";
    sources[x + 4] = "phase";
    refuse_as_ambiguous(sources, names_);
  }

  void refuse_fractional_levels() const {
    const std::vector<size_t> found = free_triples(&Guess::are_fractional_levels);
    if (!found.empty()) refuse_as_ambiguous(with(names_, found.front(), kColour), names_);
  }

  const TableSample& sample_;
  std::vector<Range> ranges_;
  bool intensity_first_;
  Names names_;
};

}  // namespace

std::vector<std::string> guess_names(const TableSample& sample, bool intensity_first) {
  constexpr size_t kMostColumns = 32;
  if (sample.size() < 2) refuse("a point needs x and y at least, but the table has one column");
  if (sample.size() == 2) return {"x", "y"};
  if (sample.size() > kMostColumns) {
    refuse("the table has {} columns and no names; say which are x, y and z with --columns", sample.size());
  }
  return Guess(sample, intensity_first).names();
}

bool may_hold_colour(const TableSample& sample) { return Guess(sample, false).may_hold_colour(); }

bool are_unit_vectors(const TableSample& sample, size_t first) {
  int64_t unit = 0, other = 0;
  for (size_t row = 0; row < sample[first].size(); ++row) {
    const double length = std::hypot(sample[first][row], sample[first + 1][row], sample[first + 2][row]);
    if (length > 0) ++(std::abs(length - 1) < 0.02 ? unit : other);
  }
  return unit > 20 * other;
}

std::string note_on_guess(const std::vector<std::string>& names) {
  return fmt::format("The columns were read as {}, going by their values; --columns names them.",
                     fmt::join(names, ","));
}

}  // namespace holosum
