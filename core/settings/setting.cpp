// What every setting does with its declaration: check, parse, format and explain.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <numeric>

#include "core/base/error.hpp"
#include "core/settings/table.hpp"
#include "core/settings/text.hpp"

namespace holosum {
namespace {

bool holds_numbers(const Setting& setting) {
  return setting.kind() == SettingKind::kIntegers || setting.kind() == SettingKind::kReals;
}

/// Two whole numbers are a width and a height.
bool is_size(const Setting& setting) { return setting.kind() == SettingKind::kIntegers && setting.counts().most == 2; }

bool is_list(const Setting& setting) { return setting.counts().most > setting.counts().least; }

bool is_word_of(const Setting& setting, std::string_view word) { return std::ranges::count(setting.words(), word) > 0; }

std::string format_number(const Setting& setting, double number) {
  const bool whole = setting.kind() == SettingKind::kIntegers && number == std::round(number);
  return whole && setting.unit.empty() ? fmt::format("{:.0f}", number) : format_quantity(number, setting.unit);
}

[[noreturn]] void refuse(const Setting& setting, std::string_view given) {
  throw InputError(fmt::format("\"{}\" is not {}", given, setting.accepted()));
}

std::vector<double> parse_list(const Setting& setting, std::string text) {
  constexpr std::string_view kTimesSign = "\u00D7";
  if (const size_t at = text.find(kTimesSign); at != std::string::npos) text.replace(at, kTimesSign.size(), "x");
  std::vector<double> numbers;
  for (const std::string_view piece : typed::pieces(text, is_size(setting) ? "xX*," : ",;")) {
    if (piece.find_first_of("0123456789") == std::string_view::npos) refuse(setting, text);
    numbers.push_back(parse_quantity(piece, setting.quantity, setting.unit));
  }
  return numbers;
}

/// FIRST:LAST:COUNT, evenly spaced. Each end has the fewest numbers that the setting takes.
std::vector<double> parse_sweep(const Setting& setting, std::span<const std::string_view> parts) {
  const int each = setting.counts().least, most = setting.counts().most / each;
  const std::vector<double> first = parse_list(setting, std::string(parts[0]));
  const std::vector<double> last = parse_list(setting, std::string(parts[1]));
  if (std::ssize(first) != each || std::ssize(last) != each) {
    throw InputError(
        fmt::format("FIRST and LAST in FIRST:LAST:COUNT need {} number{} each", each, each > 1 ? "s" : ""));
  }
  const double count = parse_quantity(parts[2], Quantity::kNone);
  if (count != std::round(count) || count < 2 || count > most) {
    throw InputError(fmt::format("the count in FIRST:LAST:COUNT must be 2 to {}", most));
  }
  std::vector<double> numbers;
  for (int i = 0; i < count; ++i) {
    for (int axis = 0; axis < each; ++axis) {
      // Twelve digits keep rounding noise out of the settings file.
      const double number = std::lerp(first[axis], last[axis], i / (count - 1));
      numbers.push_back(parse_quantity(fmt::format("{:.12g}", number), Quantity::kNone));
    }
  }
  return numbers;
}

std::vector<double> parse_numbers(const Setting& setting, const std::string& text) {
  const auto parts = typed::pieces(text, ":");
  return parts.size() == 3 && is_list(setting) ? parse_sweep(setting, parts) : parse_list(setting, text);
}

std::string join_numbers(const Setting& setting, std::span<const double> numbers) {
  std::vector<std::string> parts;
  for (const double number : numbers) parts.push_back(format_number(setting, number));
  return fmt::to_string(fmt::join(parts, is_size(setting) ? "x" : ","));
}

SettingValue checked_numbers(const Setting& setting, const SettingValue& value) {
  if (value.numbers.empty() && is_word_of(setting, typed::keyword(value.text))) {
    return {.text = typed::keyword(value.text)};
  }
  std::vector<double> numbers = value.numbers.empty() ? parse_numbers(setting, value.text) : value.numbers;
  const auto [least, most, repeats] = setting.counts();
  if (repeats && numbers.size() == 1) numbers.assign(most, double{numbers.front()});
  const bool must_be_whole = setting.kind() == SettingKind::kIntegers && setting.unit.empty();
  const auto is_legal = [&](double number) {
    return number >= setting.range.least && number <= setting.range.most &&
           (!must_be_whole || number == std::round(number));
  };
  if (std::ssize(numbers) < least || std::ssize(numbers) > most || numbers.size() % least != 0 ||
      !std::ranges::all_of(numbers, is_legal)) {
    refuse(setting, value.numbers.empty() ? value.text : join_numbers(setting, value.numbers));
  }
  return {.numbers = numbers};
}

SettingValue checked_word(const Setting& setting, const SettingValue& value) {
  const std::string given = value.numbers.empty() ? value.text : join_numbers(setting, value.numbers);
  std::string word = typed::keyword(given);
  if (setting.kind() == SettingKind::kSwitch) {
    if (word == "on" || word == "yes" || word == "1") word = "true";
    if (word == "off" || word == "no" || word == "0") word = "false";
  }
  if (!is_word_of(setting, word)) refuse(setting, given);
  return {.text = word};
}

SettingValue checked(const Setting& setting, const SettingValue& value) {
  if (setting.is_path(value.text) && value.numbers.empty()) return value;
  if (holds_numbers(setting)) return checked_numbers(setting, value);
  if (setting.kind() == SettingKind::kChoice || setting.kind() == SettingKind::kSwitch) {
    return checked_word(setting, value);
  }
  if (!value.numbers.empty()) refuse(setting, join_numbers(setting, value.numbers));
  return value;
}

std::string accepted_numbers(const Setting& setting) {
  const auto [least, most, repeats] = setting.counts();
  constexpr std::array kNouns{"number", "length", "angle", "time", "size"};
  const bool whole = setting.kind() == SettingKind::kIntegers && setting.unit.empty();
  const std::string_view noun = whole ? "whole number" : kNouns.at(static_cast<size_t>(setting.quantity));
  std::string count = most == 1          ? fmt::format("a {}", noun)
                      : is_size(setting) ? "WxH, each"
                      : repeats          ? fmt::format("1 or {} {}s", most, noun)
                      : least == most    ? fmt::format("{} {}s", most, noun)
                      : least > 1        ? fmt::format("1 to {} sets of {} {}s", most / least, least, noun)
                                         : fmt::format("{} to {} {}s", least, most, noun);
  const auto bound = [&](double number) {
    return setting.unit.empty() ? format_number(setting, number) : describe_quantity(number, setting.quantity);
  };
  if (setting.range.most >= 1e300) return count;
  return fmt::format("{} from {} to {}", count, bound(setting.range.least), bound(setting.range.most));
}

/// As in "3,74um".
bool has_decimal_comma(std::string_view text) {
  const size_t comma = text.find_first_not_of("+-0123456789");
  return comma != std::string_view::npos && text[comma] == ',' && text.find('.') == std::string_view::npos;
}

/// Levenshtein's distance.
size_t edits_between(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), size_t{0});
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j < row.size(); ++j) {
      diagonal = std::exchange(row[j], std::min({row[j] + 1, row[j - 1] + 1, diagonal + (letter != b[j - 1])}));
    }
  }
  return row.back();
}

}  // namespace

// No number with a unit ends as a file's name does, in a point and three letters or more.
bool Setting::is_path(std::string_view text) const {
  if (!storage.or_file) return kind() == SettingKind::kPath && !text.empty();
  const std::string extension = typed::keyword(std::filesystem::path(text).extension().string());
  return extension.size() > 3 && extension.find_first_not_of("abcdefghijklmnopqrstuvwxyz", 1) == std::string::npos;
}

void Setting::set(Settings& settings, const SettingValue& value) const {
  try {
    storage.write(settings, checked(*this, value));
  } catch (const InputError& error) {
    const bool hint = kind() == SettingKind::kReals && has_decimal_comma(value.text);
    throw InputError(fmt::format("{}: {}{}", name, error.what(), hint ? "; the decimal mark is a point" : ""));
  }
}

std::string Setting::format(const Settings& settings) const {
  const SettingValue value = get(settings);
  if (value.numbers.empty()) return value.text;
  const bool all_equal = std::ranges::count(value.numbers, value.numbers.front()) == std::ssize(value.numbers);
  return counts().repeats && all_equal ? format_number(*this, value.numbers.front())
                                       : join_numbers(*this, value.numbers);
}

std::string Setting::accepted() const {
  if (kind() == SettingKind::kPath) return "a file";
  if (kind() == SettingKind::kSwitch) return "true or false";
  if (holds_numbers(*this)) {
    return words().empty() ? accepted_numbers(*this)
                           : fmt::format("{}, {}or {}", accepted_numbers(*this), storage.or_file ? "a file, " : "",
                                         fmt::join(words(), " or "));
  }
  if (words().empty()) return "text";
  if (storage.or_file) return fmt::format("{} or a file", fmt::join(words(), ", "));
  return fmt::format("{} or {}", fmt::join(words().first(words().size() - 1), ", "),
                     kind() == SettingKind::kText ? fmt::format("{} and so on", words().back()) : words().back());
}

const Setting* closest_setting(std::string_view name) {
  constexpr size_t kMostEdits = 2, kLongestName = 64;
  const std::string word = typed::keyword(name.substr(0, kLongestName));
  const auto distance = [&](const Setting& setting) { return edits_between(word, setting.name); };
  const Setting& closest = *std::ranges::min_element(all_settings(), {}, distance);
  return distance(closest) <= std::min(kMostEdits, word.size() / 3) ? &closest : nullptr;
}

const Setting& find_setting(std::string_view name) {
  const auto table = all_settings();
  const auto exact = std::ranges::find(table, typed::keyword(name), &Setting::name);
  if (exact != table.end()) return *exact;
  const Setting* meant = closest_setting(name);
  throw InputError(fmt::format("there is no setting \"{}\"{}", name,
                               meant == nullptr ? "" : fmt::format("; did you mean \"{}\"?", meant->name)));
}

}  // namespace holosum
