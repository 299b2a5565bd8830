#include "core/solve/fit/model.hpp"

#include "core/optics/hop.hpp"

namespace holosum::fit {

// Light beside the modulator tells of its edges. Behind a lens, the transform has two entries to a cell.
Window Window::of(const Rig& rig) {
  int64_t count[2];
  Window window;
  for (const int axis : {0, 1}) {
    if (const std::optional<double> lens = rig.geometry.fourier_lens) {
      const int64_t cells = fast_length(rig.texels(axis));
      const auto half = std::max<int64_t>(4, static_cast<int64_t>(rig.geometry.aperture[axis] * cells / 2));
      count[axis] = 2 * half;
      window.axis[axis] = half;
      window.cell[axis] = rig.wavelength * *lens / (rig.pitch(axis) * cells);
    } else {
      count[axis] = rig.texels(axis) + 2 * (4 + std::min(rig.grid.width, rig.grid.height) / 32);
      window.axis[axis] = (count[axis] - 1) / 2.0;
      window.cell[axis] = rig.pitch(axis);
    }
  }
  window.width = count[0];
  window.height = count[1];
  return window;
}

std::vector<ResponseTerms> response_terms(int bits) {
  std::vector<ResponseTerms> terms(size_t{1} << bits);
  for (size_t level = 0; level < terms.size(); ++level) {
    const double t = (level + 0.5) / terms.size();
    terms[level][0] = static_cast<float>(t - 0.5);
    for (int k = 1; k < kResponseTerms; ++k) {
      terms[level][k] = static_cast<float>((std::sin(kPi * k * t) - (k % 2) * 2 / (kPi * k)) / (2 * k));
    }
  }
  return terms;
}

std::vector<float> Light::phases(const Rig& rig, std::span<const ResponseTerms> terms) const {
  std::vector<float> turns = *rig.start.response;
  for (size_t level = 0; level < turns.size(); ++level) turns[level] += response.dot(terms[level]);
  return turns;
}

}  // namespace holosum::fit
