// The light that a bench would send to its camera, how far a photograph is from it, and the slopes of that misfit.
#pragma once

#include <span>

#include "core/solve/fit/bases.hpp"
#include "core/solve/fit/rig.hpp"

namespace holosum {
class CpuExecutor;
}

namespace holosum::fit {

/// The places at which light is compared: a texel apart in free space, and about a spot's radius behind a lens.
struct Window {
  int64_t width = 0, height = 0;
  Pair axis{};  ///< Its column and its row.
  Pair cell{};  ///< In metres.

  static Window of(const Rig& rig);
  /// Half of the longer side, in metres.
  [[nodiscard]] double unit() const { return std::max(width * cell[0], height * cell[1]) / 2; }
};

/// Shapes that are added to the first response: a straight line, and half waves of a sine.
inline constexpr int kResponseTerms = 12;
using ResponseTerms = Sums<kResponseTerms>;
/// For each grey level. Each has a mean of 0.
std::vector<ResponseTerms> response_terms(int bits);

/// What is unknown of the light, or the misfit's slopes by it. Phases are in turns, and amplitudes are logarithms.
struct Light {
  std::vector<float> wavefront, beam;  ///< At the Knots. The wavefront is added to the first one.
  ResponseTerms response;
  Crosstalk crosstalk{};
  Complex zero_order{};
  Quartic relay_phase, relay_amplitude;  ///< Over the iris.

  /// The phase of each grey level.
  [[nodiscard]] std::vector<float> phases(const Rig& rig, std::span<const ResponseTerms> terms) const;
};

HOLOSUM_HD inline Complex relay_gain(const Quartic& phase, const Quartic& amplitude, const Quartic& terms) {
  return phasor(phase.dot(terms)) * expf(amplitude.dot(terms));
}

/// What is unknown of the camera. It sees the place (u, v), in the window's unit and with v down, at the pixel
///
///     middle + half_diagonal q (1 + bend |q|^2),    q = affine (1, u, v).
struct Camera {
  enum Unknown { kAffine = 0, kBend = 6, kBlack, kBlur, kGain, kUnknowns };
  /// Black is in counts. The blur is a variance in square pixels, on top of the pixels' own. The gain is found anew for
  /// each photograph.
  Sums<kUnknowns> values;
  float middle[2]{}, half_diagonal = 1;

  [[nodiscard]] HOLOSUM_HD Complex unbent(float u, float v) const {
    return {values[0] + values[1] * u + values[2] * v, values[3] + values[4] * u + values[5] * v};
  }
  /// The column and the row.
  [[nodiscard]] HOLOSUM_HD Complex pixel(Complex q) const {
    return Complex{middle[0], middle[1]} + q * (half_diagonal * (1 + values[kBend] * intensity(q)));
  }
  /// How many pixels one of the window's cells spans along its rows, or down its columns.
  [[nodiscard]] double pixels_per_cell(const Window& window, int axis) const {
    return std::hypot(values[1 + axis], values[4 + axis]) * half_diagonal * window.cell[axis] / window.unit();
  }
};

/// Of a photograph. Where there are too few to keep whole ones back from the fit, a quarter of each is kept in blocks.
enum class Part { kWhole, kFitted, kKeptBack };

struct Comparison {
  double error = 0, light = 0;           ///< The sums of the amplitude's squared error, and of its square.
  double overlap = 0;                    ///< How many places were compared.
  LeastSquares<Camera::kUnknowns> step;  ///< Gauss-Newton's, for the camera.

  /// All but the step.
  Comparison& operator+=(const Comparison& other) {
    error += other.error;
    light += other.light;
    overlap += other.overlap;
    return *this;
  }
  [[nodiscard]] double misfit() const { return light > 0 ? std::sqrt(error / light) : 1; }
};

struct Slopes {
  Light light;
  std::vector<Complex> zero_order;  ///< As if it had a value of its own at each knot.
};

/// Each call builds on those above it. Those that return something wait for the device.
class Model {
 public:
  virtual ~Model() = default;

  /// It copies them to the device.
  virtual void set(const Rig& rig, std::span<const Capture> captures) = 0;
  /// Works out the light of a capture's frame.
  virtual void show(const Light& light, int capture) = 0;
  /// The intensity that a camera would collect at each place of the window.
  virtual std::vector<float> image(const Camera& camera) = 0;
  /// With a capture's photograph, after both have been blurred and halved `halvings` times.
  virtual Comparison compare(const Camera& camera, int capture, int halvings, Part part) = 0;
  /// Of the comparison's squared misfit, times `weight`. It spoils what show() made.
  virtual Slopes pull_back(float weight) = 0;
  /// Of the light last shown, at each texel: the beam's amplitude, and the whole wavefront.
  virtual std::vector<Sums<2>> maps() = 0;
};

std::unique_ptr<Model> make_cpu_model(const CpuExecutor& executor);

}  // namespace holosum::fit
