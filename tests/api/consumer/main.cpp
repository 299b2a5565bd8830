#include <holosum/holosum.hpp>

int main() {  // NOLINT(bugprone-exception-escape)
  const holosum::api::Settings settings{{"size", {65, 65}}, {"pitch", 8e-6}, {"wavelength", "532nm"}};
  const std::vector<double> points{0, 0, -0.1};
  std::vector<std::complex<float>> field(settings.field().count());
  holosum::api::Evaluator evaluator;
  evaluator.evaluate({.points = points}, settings, field);
  return std::abs(std::abs(field[32 * 65 + 32]) - 10) < 0.01 ? 0 : 1;  // 1 / R, in the middle.
}
