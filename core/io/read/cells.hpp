// The cells of one line of text.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace holosum {

struct Dialect {
  char separator = ' ';  ///< A space stands for any run of spaces and tabs.
  char decimal = '.';
};

constexpr bool is_blank(char letter) { return letter == ' ' || letter == '\t' || letter == '\r'; }
constexpr bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

std::string_view trimmed(std::string_view text);

/// Where the number at `start` ends, or null if there is none. NaN and infinity are numbers.
const char* scan_any_number(const char* start, const char* end, char decimal, double& value);

/// The same, and twice as quick for the plain decimals that fill most files. Up to 15 digits and their power of ten
/// are both exact as doubles, so their quotient is correctly rounded.
inline const char* scan_number(const char* start, const char* end, char decimal, double& value) {
  static constexpr std::array kPowers{1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                      1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
  if (start == end) return nullptr;
  const int negative = *start == '-' ? 1 : 0;
  const char* at = start + negative;
  uint64_t digits = 0;
  const auto take_digits = [&] {
    const char* const first = at;
    for (; at != end && is_digit(*at); ++at) digits = 10 * digits + (*at - '0');
    return at - first;
  };
  const int64_t whole = take_digits();
  int64_t fraction = 0;
  if (at != end && *at == decimal) {
    ++at;
    fraction = take_digits();
  }
  if (whole == 0 || whole + fraction >= std::ssize(kPowers) || (at != end && (*at == 'e' || *at == 'E'))) {
    return scan_any_number(start, end, decimal, value);
  }
  value = static_cast<double>(static_cast<int64_t>(digits) * (1 - 2 * negative)) / kPowers[fraction];
  return at;
}

std::optional<double> parse_number(std::string_view cell, char decimal = '.');

/// A whole number that is not negative, in digits alone.
std::optional<int64_t> parse_count(std::string_view cell);

class Cells {
 public:
  explicit Cells(std::string_view line, Dialect dialect = {})
      : at_(line.data()), end_(line.data() + line.size()), dialect_(dialect) {
    at_ = past_blanks(at_);
    more_ = at_ != end_;
  }

  [[nodiscard]] bool more() const { return more_; }

  /// The next cell, without its blanks and quotes. Empty past the last.
  std::string_view next();

  /// The fast path: takes the next cell if it is a bare number, and otherwise leaves it for next().
  bool next_number(double& value) {
    if (dialect_.decimal == dialect_.separator) return false;
    const char* const end = scan_number(at_, end_, dialect_.decimal, value);
    return end != nullptr && end_cell_at(end);
  }

 private:
  [[nodiscard]] const char* past_blanks(const char* at) const {
    while (at != end_ && is_blank(*at) && (*at != '\t' || dialect_.separator != '\t')) ++at;
    return at;
  }

  /// Moves to the next cell, unless the present one goes on past `end`.
  bool end_cell_at(const char* end) {
    const char* const next = past_blanks(end);
    if (next == end_) {
      at_ = end_;
      more_ = false;
    } else if (dialect_.separator == ' ') {
      if (next == end) return false;
      at_ = next;
    } else {
      if (*next != dialect_.separator) return false;
      at_ = past_blanks(next + 1);
    }
    return true;
  }

  const char* at_;
  const char* end_;
  Dialect dialect_;
  bool more_;
};

/// A line's cells, without the empty ones or the comment at its end.
std::vector<std::string_view> split_cells(std::string_view line, Dialect dialect = {});

}  // namespace holosum
