// Times the spot solver through the C++ interface, at 1920 x 1152: spots_benchmark [DEVICE [REPEATS]].
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/base/random.hpp"
#include "core/base/stopwatch.hpp"
#include "include/holosum/holosum.hpp"

namespace {

using holosum::random_unit;
using Points = std::vector<double>;
namespace api = holosum::api;

/// 60 um apart about (3.6 mm, 3.6 mm), each moved by up to `jitter`.
Points lattice(int side, double jitter = 0) {
  Points points;
  for (int i = 0; i < side * side; ++i) {
    const auto along = [&](int index, int stream) {
      return 3.6e-3 + 60e-6 * (index - 0.5 * (side - 1)) + jitter * (2 * random_unit(stream, i) - 1);
    };
    points.insert(points.end(), {along(i / side, 0), along(i % side, 1), 0});
  }
  return points;
}

/// At random in a square about (centre, centre), and up to `depth` from the focal plane.
Points cloud(int count, double depth, double side = 6e-3, double centre = 3.6e-3) {
  Points points;
  for (int i = 0; i < count; ++i) {
    const auto draw = [i](int stream) { return random_unit(stream, i) - 0.5; };
    points.insert(points.end(), {centre + side * draw(0), centre + side * draw(1), 2 * depth * draw(2)});
  }
  return points;
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

}  // namespace

int main(int argc, char** argv) try {
  const api::Settings settings{{"size", {1920, 1152}},
                               {"pitch", 9.2e-6},
                               {"wavelength", 813e-9},
                               {"fourier-lens", 0.2},
                               {"beam", 4.5e-3},
                               {"bench", argc > 3 ? argv[3] : "ideal"},
                               {"device", argc > 1 ? argv[1] : "auto"}};
  const int repeats = argc > 2 ? std::stoi(argv[2]) : 9;
  api::Evaluator evaluator;
  fmt::print("{:34} {:>9} {:>11} {:>11} {:>7}\n", "30 steps, with planning", "ms", "uniformity", "efficiency", "ghost");
  for (const auto& [name, points] :
       std::vector<std::pair<const char*, Points>>{{"10 x 10", lattice(10)},
                                                   {"100 off a lattice", lattice(10, 10e-6)},
                                                   {"32 x 32", lattice(32)},
                                                   {"100 x 100", lattice(100)},
                                                   {"10,000 off a lattice", lattice(100, 10e-6)},
                                                   {"1,000 within 5 mm of the focus", cloud(1000, 5e-3)},
                                                   {"100,000 within 5 mm of the focus", cloud(100'000, 5e-3)},
                                                   {"100 in 12 x 12 x 20 mm", cloud(100, 10e-3, 12e-3, 0)},
                                                   {"10,000 in 12 x 12 x 20 mm", cloud(10'000, 10e-3, 12e-3, 0)}}) {
    std::vector<double> times;
    std::optional<api::SpotSolver> solver;
    for (int i = 0; i < repeats; ++i) {
      solver.reset();
      const holosum::Stopwatch watch;
      solver.emplace(evaluator, api::Spots{points}, settings);
      times.push_back(watch.elapsed_ms());
    }
    fmt::print("{:34} {:9.2f} {:11.4f} {:11.3f} {:7.3f}\n", name, median(times), solver->report().uniformity.value(),
               solver->report().efficiency.value(), solver->worst_ghost().intensity);
    std::fflush(stdout);
  }

  fmt::print("\n{:34} {:>9} {:>11} {:>11} {:>7}\n", "a move of 100 x 100", "ms", "uniformity", "efficiency", "phase");
  using Step = std::array<double, 2> (*)(const double* spot, int number);
  const Step shift = [](const double*, int) { return std::array{1e-6, 0.0}; };
  const Step spread = [](const double* spot, int) {
    return std::array{(spot[0] - 3.6e-3) / 3e3, (spot[1] - 3.6e-3) / 3e3};
  };
  const Step wander = [](const double*, int number) {
    const double angle = holosum::kTwoPi * random_unit(3, number);
    return std::array{0.3e-6 * std::cos(angle), 0.3e-6 * std::sin(angle)};
  };
  const Step sort = [](const double*, int number) { return std::array{random_unit(3, number) < 0.1F ? 1e-6 : 0, 0.0}; };
  for (const auto& [name, step] : {std::pair{"all together, by 1 um", shift},
                                   {"spreading, by 1 um at the edge", spread},
                                   {"a tenth of them by 1 um", sort},
                                   {"each its own way, by 0.3 um", wander}}) {
    for (const int most_steps : {1, api::MoveGoal{}.steps}) {
      Points points = lattice(100);
      api::SpotSolver solver(evaluator, {points}, settings);
      const std::vector<std::complex<float>> first = solver.values();
      std::vector<double> times;
      double uniformity = 1, phase = 0;
      for (int move = 0; move < 3 * repeats; ++move) {
        for (size_t i = 0; i < points.size(); i += 3) {
          const auto [x, y] = step(&points[i], static_cast<int>(i));
          points[i] += x;
          points[i + 1] += y;
        }
        const holosum::Stopwatch watch;
        uniformity = std::min(uniformity, solver.move({points}, {}, {.steps = most_steps}).uniformity.value());
        times.push_back(watch.elapsed_ms());
        for (size_t i = 0; const std::complex<float> value : solver.values()) {
          phase = std::max<double>(phase, std::abs(std::arg(value / first[i++])));
        }
      }
      fmt::print("{:34} {:9.2f} {:11.4f} {:11.3f} {:7.3f}\n",
                 most_steps == 1 ? fmt::format("{}:", name) : "  until it is even", median(times), uniformity,
                 solver.report().efficiency.value(), phase);
    }
  }
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
