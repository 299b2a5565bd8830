// What people type, tidied.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace holosum::typed {

inline std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kBlanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
  return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

/// In lower case, with hyphens between words: "Double_Phase" is "double-phase".
inline std::string keyword(std::string_view text) {
  std::string word(trimmed(text));
  for (char& letter : word) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
    if (letter == '_' || letter == ' ') letter = '-';
  }
  return word;
}

/// The pieces between any of the `separators`, empty ones too.
inline std::vector<std::string_view> pieces(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> found;
  for (size_t end = 0; end != std::string_view::npos; text.remove_prefix(std::min(end + 1, text.size()))) {
    end = text.find_first_of(separators);
    found.push_back(trimmed(text.substr(0, end)));
  }
  return found;
}

}  // namespace holosum::typed
