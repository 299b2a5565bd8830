#include "core/api/views.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "core/io/read/cloud_writer.hpp"

namespace holosum::api {
namespace {

const char* name_of(Type type) {
  return std::array{"uint8", "uint16", "float32", "float64", "complex64"}.at(static_cast<size_t>(type));
}

template <class Level>
int top_level(const Input& frame) {
  return std::ranges::max(std::span(static_cast<const Level*>(frame.data), frame.count));
}

}  // namespace

size_t bytes_per_value(Type type) { return std::array<size_t, 5>{1, 2, 4, 8, 8}.at(static_cast<size_t>(type)); }

void require_layout(const Input& array, const Layout& layout, std::string_view what) {
  if (array.type == layout.type && array.count == layout.count()) return;
  refuse("the {} has {} values of {}, but the settings describe ({}) of {}. Check size, wavelength and bits.", what,
         array.count, name_of(array.type), fmt::join(layout.shape, ", "), name_of(layout.type));
}

void require_real(const Input& array, std::string_view what) {
  if (array.count == 0 || array.type == Type::kFloat32 || array.type == Type::kFloat64) return;
  refuse("the {} are {}, and must be float32 or float64", what, name_of(array.type));
}

int64_t count_points(const Sources& sources) {
  const int64_t count = sources.points.count / 3;
  if (sources.points.count <= 0) refuse("there are no points");
  if (sources.points.count % 3 != 0) refuse("{} numbers are not the x, y and z of whole points", sources.points.count);
  check_point_count(count);
  require_real(sources.points, "points");
  for (const auto& [array, what] : {std::pair{sources.amplitudes, "amplitudes"}, {sources.phases, "phases"}}) {
    require_real(array, what);
    if (array.count != 0 && array.count != 1 && array.count != count) {
      refuse("there are {} points but {} {}", count, array.count, what);
    }
  }
  require_real(sources.colours, "colours");
  if (sources.colours.count != 0 && sources.colours.count != 3 * count) {
    refuse("there are {} points but {} levels of red, green and blue", count, sources.colours.count);
  }
  return count;
}

void require_levels(const Input& frame, int bits) {
  const int top = frame.type == Type::kUint8 ? top_level<uint8_t>(frame) : top_level<uint16_t>(frame);
  if (top >> bits != 0)
    refuse("the frame holds {}, which is not a level of {} bit(s); see the setting bits", top, bits);
}

}  // namespace holosum::api
