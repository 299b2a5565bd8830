// holosum's C++ interface: sources -> field -> frame -> image. Lengths are metres, and angles radians.
//
// Bad settings, files and arrays throw InputError; error.hpp has the other exceptions.
#pragma once

#include <array>
#include <complex>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <ranges>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "error.hpp"

namespace holosum::api {

enum class Type { kUint8, kUint16, kFloat32, kFloat64, kComplex64 };

constexpr Type type_of(const std::uint8_t* /*values*/) { return Type::kUint8; }
constexpr Type type_of(const std::uint16_t* /*values*/) { return Type::kUint16; }
constexpr Type type_of(const float* /*values*/) { return Type::kFloat32; }
constexpr Type type_of(const double* /*values*/) { return Type::kFloat64; }
constexpr Type type_of(const std::complex<float>* /*values*/) { return Type::kComplex64; }

/// The caller's own contiguous array. Any vector or span of the types above converts to one.
template <class Void>
struct View {
  View() = default;
  View(Void* start, Type of, std::int64_t values, std::optional<int> on_gpu = {})
      : data(start), type(of), count(values), gpu(on_gpu) {}
  template <std::ranges::contiguous_range Range>
  View(Range&& range) : View(std::data(range), type_of(std::data(range)), std::ssize(range)) {}

  Void* data = nullptr;
  Type type = Type::kFloat32;
  std::int64_t count = 0;
  std::optional<int> gpu;  ///< The CUDA device whose memory it is in, if not the host's.
};
using Input = View<const void>;
using Output = View<void>;

/// What a result needs. Rows run from the top, and an axis before them is left out if its length is 1.
struct Layout {
  Type type = Type::kFloat32;
  std::vector<std::int64_t> shape;
  [[nodiscard]] std::int64_t count() const;
};

/// Points of light, in floats or doubles. They are in metres, unless the setting `units` says otherwise.
struct Sources {
  Input points{};      ///< x, y and z of each in turn.
  Input amplitudes{};  ///< One each, or one for all. With none, the colour's, or 1.
  Input phases{};      ///< One each, or one for all. With none, random from the setting `seed`.
  Input colours{};     ///< Red, green and blue of each, in sRGB.
};

/// A setting's value: numbers in SI units, or text as the command line takes it.
struct Value {
  template <class Number>
    requires std::is_arithmetic_v<Number>
  Value(Number number) : numbers{static_cast<double>(number)} {}
  Value(std::initializer_list<double> list) : numbers(list) {}
  Value(std::vector<double> list) : numbers(std::move(list)) {}
  Value(const char* words) : text(words) {}
  Value(std::string words) : text(std::move(words)) {}

  std::vector<double> numbers;
  std::string text;
};

/// What a list of spots may hold besides, in floats. Each has a value for every point, or none.
struct SpotColumns {
  Input loaded{}, charges{}, radii{};
};

/// Values that lie on a grid, with the last axis running fastest. A Scene takes only those on the host.
struct Pixels {
  Input values{};
  std::vector<std::int64_t> shape{};
};

class Scene;

/// The command line's settings, by the same names: `Settings{{"size", {512, 512}}, {"pitch", "8um"}}`.
class Settings {
 public:
  Settings(std::initializer_list<std::pair<std::string_view, Value>> values = {});

  Settings& set(std::string_view name, const Value& value);
  [[nodiscard]] Value get(std::string_view name) const;
  /// Takes what a settings file sets.
  Settings& read(const std::filesystem::path& file);
  /// A preset's name or file.
  Settings& use_slm(std::string_view preset);
  Settings& use_laser(std::string_view preset);
  /// A fitted bench's file, with the modulator, wavelengths, iris and lens that it was measured with.
  Settings& use_bench(const std::filesystem::path& file);
  /// Takes the wavelengths of a scene that lists its own, unless some have been set.
  Settings& use_wavelengths_of(const Scene& scene);

  [[nodiscard]] Layout field() const;   ///< Complex: colours, height, width.
  [[nodiscard]] Layout frame() const;   ///< Grey levels, in 16 bits if they need over 8: colours, height, width.
  [[nodiscard]] Layout frames() const;  ///< As frame(), for each of the setting `frames`.
  [[nodiscard]] Layout video() const;   ///< For pack(): video frames, colours, height, width, and red, green and blue.
  [[nodiscard]] Layout image() const;   ///< Linear intensity: planes of focus, colours, height, width.

  struct State;
  [[nodiscard]] const State& state() const { return *state_; }

 private:
  Settings& change(const std::function<void(State&)>& edit);
  std::shared_ptr<const State> state_;
};

/// A file's points, mesh, picture or field. It is constant, so copies share it, on any threads.
class Scene {
 public:
  /// Reads the file that the setting `scene` names.
  explicit Scene(const Settings& settings, const std::stop_token& stop = {});
  /// Copies arrays that are on the host.
  explicit Scene(const Sources& sources);
  /// Copies a picture of the shape (height, width) or (height, width, 3), a stack of planes, or a complex field. Bytes
  /// are levels of sRGB, and other numbers are intensities. `depth` is a picture's depth map, or empty.
  Scene(const Pixels& picture, const Pixels& depth, const Settings& settings);

  /// In the file's own unit. The views last as long as the scene.
  [[nodiscard]] Sources sources() const;
  [[nodiscard]] SpotColumns spot_columns() const;
  /// Only if the file gives a unit.
  [[nodiscard]] std::optional<double> metres_per_unit() const;

  struct State;
  [[nodiscard]] const State& state() const { return *state_; }

 private:
  std::shared_ptr<const State> state_;
};

/// Fills settings.video() from settings.frames(), on the host: 24 holograms to each video frame of a PLM or a DMD.
void pack(Input frames, const Settings& settings, Output video);

struct Control {
  std::stop_token stop{};  ///< Ends the call with Cancelled.
  /// Called on the calling thread between steps, with the share that is done. It may throw, to end the call.
  std::function<void(double done)> on_progress{};
  /// A cudaStream_t. The call comes after all that it holds, and later work on it comes after the call, which may then
  /// return before its result is complete. The arrays must last until the stream has passed that point.
  std::optional<void*> stream{};
  /// Has a Plan measure its result against the sum in double, for Report::error.
  bool verify = false;
};

struct Decision {
  std::string setting, value, reason;  ///< The value is as on the command line, and the reason is a sentence.
};

/// How a scene became a hologram, as in a settings file.
struct Recipe {
  std::string method;            ///< "plain", "pattern", "picture" or "spots".
  std::vector<Decision> chosen;  ///< What each auto came to.
  std::vector<Decision> unused;  ///< The settings that are not at their defaults, and have nothing to act on.
};

/// What a call found out. It fills only what concerns it.
struct Report {
  std::string device;       ///< "cpu" or "cuda:0".
  std::string why_not_gpu;  ///< Set where the device `auto` became the CPU.
  std::string engine;
  double evaluate_ms = 0;                ///< The sum alone, over all colours.
  std::string placement;                 ///< What a scene was taken for, with its size and depth.
  std::optional<double> scene_centre;    ///< The z of the default focus, for the setting of that name.
  std::vector<double> laser_weights;     ///< Of a frame, for the setting of that name.
  std::string encoding;                  ///< Of rendered frames, for the setting of that name.
  std::optional<double> psnr_db, light;  ///< Of optimised frames: against the target, and the share of the light used.
  std::vector<std::string> notes;        ///< Sentences for the user.
  std::optional<double> error;           ///< With Control::verify: the worst of the results'.
  /// With Control::stream on a GPU, in place of `evaluate_ms`: waits for the call's work, and returns its time.
  std::function<double()> await_ms;
  std::optional<double> uniformity, efficiency;  ///< Of a frame that was solved for spots: the worst colour's.
  Recipe recipe;
  /// Of a move: the furthest that a spot's phase turned, and the spots' depth over the one before or the one held.
  std::optional<double> turn, depth;
  /// Of optimised frames: the rms error where the target is lit, and for a shape the same inside its edges.
  std::optional<double> lit_error, ripple;
};

/// Where the derivatives of a loss by Sources go, in float32: one for each point, and three for its position. Those
/// that are left empty are not computed.
struct Gradients {
  Output points{}, amplitudes{}, phases{};
};

/// Opens the device that each call's settings name, and keeps it and its allocations for later calls. Any thread may
/// use it, one at a time. Without Control::stream, a call returns when its result is complete. After an exception the
/// result is unspecified. Arrays on a GPU must be on the one that does the work.
class Evaluator {
 public:
  Evaluator();
  Evaluator(Evaluator&&) noexcept;
  Evaluator& operator=(Evaluator&&) noexcept;
  ~Evaluator();

  /// Fills settings.field(). Each `frame` number has other random phases and surface samples.
  Report evaluate(const Sources& sources, const Settings& settings, Output field, std::int64_t frame = 0,
                  const Control& control = {});
  Report evaluate(const Scene& scene, const Settings& settings, Output field, std::int64_t frame = 0,
                  const Control& control = {});
  /// Fills settings.frames() with the finished frames, as the command line writes them: a model's are optimised.
  Report render(const Sources& sources, const Settings& settings, Output frames, const Control& control = {});
  Report render(const Scene& scene, const Settings& settings, Output frames, const Control& control = {});
  /// Fills settings.frame() with a field's plain encoding. A test pattern needs no field.
  Report encode(Input field, const Settings& settings, Output frame, const Control& control = {});
  /// Fills settings.image(), from a field or a frame. This and encode() go by the recipe that this process made the
  /// hologram with, or else by that of a settings file, wherever the settings say auto.
  Report reconstruct(Input hologram, const Settings& settings, Output image, const Control& control = {});

  /// The gradient of evaluate(), from that of its field: dL/d(re) + i dL/d(im) at each texel, for a real loss L.
  Report pull_back(const Sources& sources, const Settings& settings, Input field_gradient, const Gradients& gradients,
                   std::int64_t frame = 0, const Control& control = {});

  /// The gradient of reconstruct() on a field, in the same form, from that of its image.
  Report pull_back(Input field, const Settings& settings, Input image_gradient, Output field_gradient,
                   const Control& control = {});

  /// The cudaStream_t that calls with these settings work on, or null on the CPU. Make it wait for any work that is
  /// still using the arrays.
  void* stream(const Settings& settings);

 private:
  friend class PictureSolver;
  friend class Plan;
  friend class SpotSolver;
  struct Devices;
  std::unique_ptr<Devices> devices_;
};

/// The sum for fixed points, planned once and run both ways. With K a point's wave at amplitude 1 and phase 0:
///
///     forward   field = the sum over the points of  weight K
///     adjoint   value = the sum over the texels of  conj(K) field
///
/// Weights and values are complex, one for each colour and point, and fields are as settings.field(). A batch is
/// several of either, one after another. A plan works on its evaluator's device, which it keeps open, and only one
/// thread at a time may use the two. It may be destroyed on any.
class Plan {
 public:
  /// Copies the points, which are as in Sources.
  Plan(Evaluator& evaluator, Input points, const Settings& settings, const Control& control = {});
  Plan(Plan&&) noexcept;
  Plan& operator=(Plan&&) noexcept;
  ~Plan();

  /// What planning found out.
  [[nodiscard]] const Report& report() const;

  Report forward(Input weights, Output fields, const Control& control = {});

  /// `slopes`, unless it is empty, gets three for each value: its derivatives by its point's x, y and z.
  Report adjoint(Input fields, Output values, Output slopes = {}, const Control& control = {});

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Makes the frames for one picture after another. It keeps its plan, and starts each picture from its last frames
/// wherever those still fit. It shares its evaluator's device as a Plan does, and stays usable after any exception but
/// DeviceLost.
class PictureSolver {
 public:
  PictureSolver(Evaluator& evaluator, const Settings& settings);
  PictureSolver(PictureSolver&&) noexcept;
  PictureSolver& operator=(PictureSolver&&) noexcept;
  ~PictureSolver();

  /// Fills settings.frames(). The picture has the shape (height, width) or (height, width, 3), and its values are as a
  /// Scene takes them. Its depth map may have any size, or be empty. By default it takes the setting `optimise` steps,
  /// or else a few. With none, the frames are plain and the report has no score.
  Report update(const Pixels& picture, const Pixels& depth, Output frames, std::optional<int> steps = {},
                const Control& control = {});

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Spots of light, in floats or doubles.
struct Spots {
  Input points{};       ///< As in Sources. Behind a Fourier lens, from its back focus.
  Input intensities{};  ///< One each, in any unit, or none for equal ones. 0 switches a spot off.
  // Each of these has one for every spot, or none. Moves keep them.
  Input phases{};   ///< To hold. With none, the solver chooses them.
  Input charges{};  ///< Of vortices, behind a Fourier lens.
  Input radii{};    ///< Of discs, behind a Fourier lens, in the points' unit.
};

/// The brightest light that is no spot's.
struct Ghost {
  double intensity = 0;  ///< Over the mean of the spots'.
  std::array<double, 3> position{};
};

/// A move ends at its first frame that is so even or, failing that, with the most even one of so many.
struct MoveGoal {
  double uniformity = 0.96;
  int steps = 10;
  /// How far each spot's phase may stray in a frame, in radians, before it is pulled back. With 0 the phases never give
  /// way, and a large lattice that is stretched cannot be evened out. Left empty, the move is made as in a sequence of
  /// lists: with 0 or 0.1, or with less light, whichever leaves the spots even and no ghost bright.
  std::optional<double> slack = 0.1;
  bool hold_depth =
      false;  ///< The spots stay as deep as they were, and the light of any that are dropped is scattered.
};

struct RearrangeGoal {
  std::optional<double> step{};  ///< The furthest that an atom goes in a frame. By default a third of a spot's radius.
  bool hold_depth = false;
  double uniformity = 0.96;  ///< These two are as in a MoveGoal. The last frame is made as even as a fresh one.
  int steps = 10;
};

/// The plan of a rearrangement.
struct Route {
  std::int64_t frames = 0;
  std::vector<std::int64_t> traps;  ///< For each place of the target, the spot that its atom starts in.
  double planning_ms = 0;           ///< For the paths, without the solution for the target.
};

struct Photograph;  // See calibrate.hpp.

/// Makes the frame for a list of spots of one wavelength, and lives on to move them and to follow a camera. It shares
/// its evaluator's device as a Plan does. After InputError it is as it was; after any other exception, it must be made
/// anew. Each call's `frame` is a settings.frame() to fill, or empty.
class SpotSolver {
 public:
  /// Solves for the setting `optimise` steps, by default 30. It copies the spots.
  SpotSolver(Evaluator& evaluator, const Spots& spots, const Settings& settings, const Control& control = {});
  SpotSolver(SpotSolver&&) noexcept;
  SpotSolver& operator=(SpotSolver&&) noexcept;
  ~SpotSolver();

  /// Of the latest call that made a frame.
  [[nodiscard]] const Report& report() const;
  /// Hands over that frame.
  Report frame(Output frame, const Control& control = {});

  /// The same spots in other places. Each keeps its phase. With no intensities given, they keep those too. The
  /// report has a note if the frame's uniformity is under 0.9, or a phase turns by over 0.3 radians.
  Report move(const Spots& spots, Output frame = {}, const MoveGoal& goal = {}, const Control& control = {});

  /// Plans to carry atoms to the target's places. `loaded` has a 1 for each spot that holds one, and otherwise 0. With
  /// no intensities in the target, each atom keeps that of its trap. Nothing moves until advance().
  Route rearrange(Input loaded, const Spots& target, const RearrangeGoal& goal = {}, const Control& control = {});
  /// The route's next frame. From the first on, the solver's spots are the atoms, in the target's order. A move() or a
  /// correct() ends the route.
  Report advance(Output frame = {}, const Control& control = {});
  /// Where the spots are now: x, y and z of each in turn.
  [[nodiscard]] std::vector<double> points() const;

  /// From the intensity that a camera saw of each spot in the latest frame, in any unit, makes up `gain` of what each
  /// lacks. NaN is a spot that was not measured. The corrections add up, to a factor of 4 at most, and belong to the
  /// places where they were measured. The report names any spot that cannot be corrected.
  Report correct(Input measured, Output frame = {}, double gain = 0.8, const Control& control = {});
  /// Those intensities, in counts above black, from a photograph by the camera that the `bench` was fitted with. A spot
  /// that is saturated, out of the picture or out of focus has NaN.
  [[nodiscard]] std::vector<double> read(const Photograph& photograph) const;

  /// The frame's light at each spot, in the solver's model. A perfect single spot has a magnitude of 1.
  [[nodiscard]] std::vector<std::complex<float>> values() const;
  Ghost worst_ghost(const Control& control = {});

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace holosum::api
