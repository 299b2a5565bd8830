// Small files, written byte by byte, and what should come of them.
#pragma once

#include <gmock/gmock.h>

#include <cmath>
#include <string>

#include "core/io/read/load.hpp"
#include "tests/support/scratch.hpp"

namespace holosum::test {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

using P = Cloud::Position;
using T = Cloud::Triangle;

template <typename... Numbers>
std::string little(Numbers... numbers) {
  return (std::string(reinterpret_cast<const char*>(&numbers), sizeof numbers) + ...);
}

template <typename... Numbers>
std::string big(Numbers... numbers) {
  const auto reversed = [](const std::string& bytes) { return std::string(bytes.rbegin(), bytes.rend()); };
  return (reversed(little(numbers)) + ...);
}

inline std::string refusal_of(std::string_view bytes, const std::filesystem::path& name) {
  return refusal([&] { decode_cloud(bytes, name); });
}

/// A colour, in levels from 0 to 255.
MATCHER_P3(Rgb, red, green, blue, "") {
  return std::abs(arg[0] * 255 - red) < 0.6 && std::abs(arg[1] * 255 - green) < 0.6 &&
         std::abs(arg[2] * 255 - blue) < 0.6;
}

}  // namespace holosum::test
