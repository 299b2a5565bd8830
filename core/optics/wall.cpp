#include "core/optics/wall.hpp"

namespace holosum {

double Wall::reach(double half) const {
  constexpr double kSteepest = 0.94;
  return distance * std::tan(std::asin(std::min(half / distance, kSteepest)));
}

// Each coordinate is extreme at an end of its own axis: in a corner, or where that edge comes nearest to the axis.
Grid Wall::sines_over(const Grid& window) const {
  const double left = window.x(-1), right = window.x(window.width), bottom = window.y(window.height),
               top = window.y(-1);
  const auto span_of = [&](double low, double high, double first, double last) {
    std::vector<double> ends;
    for (const double aside : {first, last, std::clamp(0.0, first, last)}) {
      for (const double end : {low, high}) ends.push_back(end * cosine_at(end, aside));
    }
    return std::ranges::minmax(ends);
  };
  const auto across = span_of(left, right, bottom, top), up = span_of(bottom, top, left, right);
  const int64_t width = window.width + 2, height = window.height + 2;
  return {width,
          height,
          (across.max - across.min) / (width - 1),
          (up.max - up.min) / (height - 1),
          (across.min + across.max) / 2,
          (up.min + up.max) / 2};
}

// Each source keeps its power, so they crowd towards the corners by just as much as the light will spread there.
void Wall::draw_in(std::span<Source> sources) const {
  for (Source& source : sources) {
    const double cosine = cosine_at(source.x, source.y);
    source = {source.x * cosine, source.y * cosine, 0, source.amplitude, source.phase};
  }
}

std::vector<Seen> Wall::drawn_in(std::span<const Seen> sight, const Grid& from, const Grid& to) const {
  std::vector<Seen> drawn(to.texels());
  for (int64_t i = 0; i < to.texels(); ++i) {
    const int64_t line = i / to.width;
    const double x = to.x(i % to.width), y = to.y(line), squared_cosine = 1 - (x * x + y * y) / square(distance);
    if (squared_cosine <= 0) continue;
    const double column = from.column(x / std::sqrt(squared_cosine)), row = from.row(y / std::sqrt(squared_cosine));
    if (column < -0.5 || row < -0.5 || column > from.width - 0.5 || row > from.height - 0.5) continue;
    const auto between = [&](auto value) {
      return between_samples(value, from.width, from.height, static_cast<float>(column), static_cast<float>(row));
    };
    if (between([&](int64_t k) { return static_cast<float>(sight[k].is_something()); }) == 0) continue;
    drawn[i] = {0, between([&](int64_t k) { return sight[k].light; }) / static_cast<float>(square(squared_cosine))};
  }
  return drawn;
}

}  // namespace holosum
