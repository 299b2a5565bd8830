// Binds a member of Settings, of any of the types found there, to the numbers or text of a SettingValue.
#pragma once

#include <algorithm>
#include <cmath>
#include <type_traits>

#include "core/settings/table.hpp"

namespace holosum::storage {

using Words = std::vector<std::string_view>;

/// How a type lies in a flat list of numbers.
template <class T>
struct Flat {
  using Scalar = T;
  static constexpr int kCount = 1;
  static void append(T value, std::vector<double>& to) { to.push_back(static_cast<double>(value)); }
  static T from(std::span<const double> numbers) {
    return static_cast<T>(std::is_integral_v<T> ? std::round(numbers.front()) : numbers.front());
  }
};

template <class T, size_t N>
struct Flat<std::array<T, N>> {
  using Scalar = typename Flat<T>::Scalar;
  static constexpr int kCount = N * Flat<T>::kCount;
  static void append(const std::array<T, N>& values, std::vector<double>& to) {
    for (const T& value : values) Flat<T>::append(value, to);
  }
  static std::array<T, N> from(std::span<const double> numbers) {
    std::array<T, N> values{};
    for (size_t i = 0; i < N; ++i) values[i] = Flat<T>::from(numbers.subspan(i * Flat<T>::kCount));
    return values;
  }
};

template <class T>
struct Flat<std::optional<T>> : Flat<T> {
  static void append(const std::optional<T>& value, std::vector<double>& to) {
    if (value) Flat<T>::append(*value, to);
  }
  static std::optional<T> from(std::span<const double> numbers) {
    return numbers.empty() ? std::nullopt : std::optional(Flat<T>::from(numbers));
  }
};

template <class T>
struct Flat<std::vector<T>> : Flat<T> {
  static void append(const std::vector<T>& values, std::vector<double>& to) { to.assign(values.begin(), values.end()); }
  static std::vector<T> from(std::span<const double> numbers) { return {numbers.begin(), numbers.end()}; }
};

/// The type that a chain of member pointers leads to.
template <auto... Members>
using Member = std::remove_reference_t<decltype((std::declval<Settings&>().*....*Members))>;

template <auto... Members>
bool same(const Settings& a, const Settings& b) {
  return (a.*....*Members) == (b.*....*Members);
}

struct Shape {
  std::string_view absent;  ///< The word for no numbers, where the member can hold none.
  bool repeats = false;
  int most = 0;  ///< The longest that a list may be.
};

template <auto... Members>
Setting::Storage numbers(Shape shape = {}) {
  using Type = Flat<Member<Members...>>;
  return {std::is_integral_v<typename Type::Scalar> ? SettingKind::kIntegers : SettingKind::kReals,
          shape.absent.empty() ? Words{} : Words{shape.absent},
          {Type::kCount, std::max(Type::kCount, shape.most), shape.repeats},
          [absent = shape.absent](const Settings& settings) {
            SettingValue value;
            Type::append((settings.*....*Members), value.numbers);
            if (value.numbers.empty()) value.text = absent;
            return value;
          },
          [](Settings& settings, const SettingValue& value) { (settings.*....*Members) = Type::from(value.numbers); },
          same<Members...>};
}

/// One word for each of the `values`.
template <auto... Members>
Setting::Storage choice(const Words& words, const std::vector<Member<Members...>>& values) {
  return {SettingKind::kChoice,
          words,
          {},
          [=](const Settings& settings) {
            const size_t index = std::ranges::find(values, (settings.*....*Members)) - values.begin();
            return SettingValue{.text = std::string(index < words.size() ? words[index] : "another value")};
          },
          [=](Settings& settings, const SettingValue& value) {
            (settings.*....*Members) = values[std::ranges::find(words, value.text) - words.begin()];
          },
          same<Members...>};
}

/// An enumeration, its words in the order of its values.
template <auto... Members>
Setting::Storage choice(const Words& words) {
  std::vector<Member<Members...>> values(words.size());
  for (size_t i = 0; i < words.size(); ++i) values[i] = static_cast<Member<Members...>>(i);
  return choice<Members...>(words, values);
}

template <auto... Members>
Setting::Storage on_off() {
  Setting::Storage storage = choice<Members...>({"false", "true"});
  storage.kind = SettingKind::kSwitch;
  return storage;
}

/// A string or a path.
template <auto... Members>
Setting::Storage text() {
  return {std::is_same_v<Member<Members...>, std::string> ? SettingKind::kText : SettingKind::kPath,
          {},
          {},
          [](const Settings& settings) {
            return SettingValue{.text = std::filesystem::path((settings.*....*Members)).string()};
          },
          [](Settings& settings, const SettingValue& value) { (settings.*....*Members) = value.text; },
          same<Members...>};
}

}  // namespace holosum::storage
