// Everything that a user can set. Lengths are metres, angles radians.
#pragma once

#include <algorithm>
#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/base/up_axis.hpp"
#include "core/device/description.hpp"
#include "core/engine/sum.hpp"
#include "core/settings/record.hpp"

namespace holosum {

enum class Units { kFromFile, kModel, kMetre, kCentimetre, kMillimetre, kMicrometre };
enum class Side { kBehind, kFront };
enum class ScaleOf { kUnit, kLongestSide, kEachSide };
enum class Encoding { kPhase, kDoublePhase, kOffAxisAmplitude, kBinaryAmplitude };
enum class DepthKind { kAuto, kHeight, kDistance, kDisparity };
enum class DepthIn { kAuto, kNone, kRight, kLeft, kBottom, kTop, kAlpha };
enum class TableLayout { kAuto, kRows, kColumns, kTriangles, kPicture };
enum class PictureValues { kAuto, kSrgb, kLinear, kAmplitude };
enum class AimKind { kAuto, kPicture, kShape, kSpots };
enum class SourcePhase { kAuto, kRandom, kSmooth };
enum class Pattern { kNone, kRamp, kCheckerboard, kGrating, kLens, kDots };
enum class CorrectionKind { kAuto, kLevels, kPhase };
enum class IrisShape { kSquare, kRound };
enum class Controller { kGeneric, kSantec, kPlm47, kPlm67, kDlpc900, kDlpc350 };

using Pair = std::array<double, 2>;
using Triple = std::array<double, 3>;

inline constexpr int kMostStackPlanes = 256;

/// File -> Cloud.
struct FileSettings {
  std::filesystem::path scene;
  std::string columns;          ///< A table's column names, such as "x,y,z,_,r,g,b".
  std::filesystem::path depth;  ///< The depth map of a picture.
  DepthKind depth_kind = DepthKind::kAuto;
  DepthIn depth_in = DepthIn::kAuto;  ///< Where a picture holds its own depth map.
  std::optional<Pair> depth_levels;   ///< The values at the ends of the depth map's range; by default its own.
  TableLayout table = TableLayout::kAuto;
  std::string variable;               ///< Names, with commas between them, that choose among the arrays in a file.
  std::optional<int64_t> film_frame;  ///< Counted from 0.
  // Of a generated array.
  std::vector<int64_t> spots;  ///< Columns and rows, or spots on each ring and rings; by default what suits its kind.
  double spacing = 100e-6;
  std::optional<Pair> array_centre;  ///< By default beside the axis.
  // Of a picture, or a stack of them.
  PictureValues values = PictureValues::kAuto;
  bool negative = false;
  std::vector<double> depths;  ///< Of each plane, as a focus is measured.
  bool dumps_outside = false;  ///< Light may be dumped beyond its frame, and nowhere else.
  std::filesystem::path dump;  ///< A mask that is white where light may be dumped too.
  bool operator==(const FileSettings&) const = default;
};

/// Cloud -> Sources. Only `units`, `seed` and `field_pitch` apply to a scene in physical units.
struct SceneSettings {
  Units units = Units::kFromFile;
  double distance = 0.2;
  Side side = Side::kBehind;
  UpAxis up = UpAxis::kAuto;
  Triple rotate{};  ///< About x, then y, then z.
  double fill = 0.8;
  bool steady = false;          ///< Fit the bounding sphere, so that a turning model keeps its size and centre.
  std::optional<Triple> scale;  ///< Metres per file unit, about the file's origin, in place of centring and `fill`.
  Triple origin{};              ///< With `scale`: the point, in the file's coordinates, that stands for its origin.
  Pair offset{};
  double depth_scale = 1;
  bool surface = true;             ///< Sample a mesh's faces, instead of taking its vertices.
  std::optional<int64_t> samples;  ///< How many; by default what suits the hologram.
  bool shade = true, hide = true, compensate = true;
  std::optional<Pair> field_pitch;  ///< Of a complex field given as the scene; by default the hologram's.
  int64_t seed = 0;
  std::optional<Pair>
      depth_range;       ///< A model's least and greatest distance, in place of `distance` and `depth_scale`.
  bool resample = true;  ///< Take a picture for a surface, instead of a point for each pixel.
  SourcePhase source_phase = SourcePhase::kAuto;
  int64_t views = 9;                  ///< Along each axis: the directions that hiding decides for.
  ScaleOf scale_of = ScaleOf::kUnit;  ///< What `scale` is the length of.

  [[nodiscard]] double centre_distance() const {
    return depth_range ? 0.5 * ((*depth_range)[0] + (*depth_range)[1]) : distance;
  }
  bool operator==(const SceneSettings&) const = default;
};

/// Where the receiving plane lies among the sources.
struct PlaneSettings {
  Triple position{};
  Triple tilt{};                                 ///< About x, then y, then z.
  std::optional<std::array<Triple, 4>> corners;  ///< Clockwise from the top left; replaces the pose and the pitch.
  bool operator==(const PlaneSettings&) const = default;
};

/// Shares of the grid's highest frequency.
struct BandLimitSetting {
  enum class Kind { kFromEncoding, kNone, kGiven };
  Kind kind = Kind::kFromEncoding;
  BandLimit given;
  bool operator==(const BandLimitSetting&) const = default;
};

/// Sources -> Field.
struct HologramSettings {
  std::array<int64_t, 2> size{1920, 1080};
  Pair pitch{8e-6, 8e-6};
  std::vector<double> wavelengths{532e-9};
  BandLimitSetting band_limit;
  PlaneSettings plane;
  std::filesystem::path add_to;  ///< A complex field that the sum starts from.
  int64_t frames = 1;
  std::optional<double> fourier_lens;  ///< The focal length of a lens from whose back focus the scene is measured.
  Objective objective;
  std::optional<double> wall;  ///< The distance of a flat screen in the far field, which the scene lies on.
  bool operator==(const HologramSettings&) const = default;
};

/// Field -> the modulator's ideal phase or amplitude.
struct EncodingSettings {
  std::optional<Encoding> encoding;  ///< By default phase, or double phase for a model that is close.
  std::optional<Pair> carrier;       ///< Angles in x and y; by default the encoding's.
  std::optional<double> lens;        ///< Focal length of a digital lens.
  std::optional<double> beam;        ///< The radius of a Gaussian beam on the modulator.
  std::optional<Triple> reference;   ///< A point source that will light the hologram, in place of a plane wave.
  Pattern pattern = Pattern::kNone;
  std::optional<int64_t> optimise;   ///< Steps; by default what suits the scene.
  std::filesystem::path beam_image;  ///< The measured intensity on the modulator, in place of `beam`.
  std::filesystem::path moved_from;  ///< The list whose spots' phases the scene's spots keep.
  bool hold_phases = false;          ///< The spots get the list's own phases.
  AimKind aim = AimKind::kAuto;
  bool operator==(const EncodingSettings&) const = default;
};

/// Atoms in a list of traps -> the frames that carry them to other places.
struct RearrangeSettings {
  std::filesystem::path target;
  std::optional<double> loading;  ///< The chance that a trap holds an atom; by default the list says which do.
  std::optional<double> step;     ///< How far an atom may go from frame to frame; by default what suits the traps.
  std::optional<int64_t> frame;   ///< Counted from 0; by default the last.
  bool hold_depth = false;
  bool operator==(const RearrangeSettings&) const = default;
};

/// Ideal phase or amplitude -> the Frame's grey levels.
struct CalibrationSettings {
  std::optional<int64_t> bits;    ///< 1, 8, 10, 12 or 16; by default 8, and 1 for binary amplitude.
  std::vector<double> two_pi;     ///< The grey level for 2 pi, per wavelength; by default the whole range.
  std::optional<int64_t> levels;  ///< How many equal steps of phase there are; by default, one for each grey level.
  std::filesystem::path lut, correction;
  std::vector<double> correction_two_pi;  ///< The correction's own level for 2 pi; by default as its file tells.
  bool invert = false, flip_x = false, flip_y = false;
  std::vector<double> zernike;           ///< Radians of each term, in ANSI order.
  std::optional<double> zernike_radius;  ///< By default to the modulator's corners.
  CorrectionKind correction_kind = CorrectionKind::kAuto;
  std::optional<Pair> zernike_centre = Pair{};  ///< With none, the beam's.
  std::vector<double> level_phases;  ///< In turns, of the grey levels from 0 up; by default the controller's, if any.
  std::vector<int64_t> level_codes;  ///< What a PLM is sent for each level; by default the usual ones.
  std::optional<double> material;    ///< The index of an element whose frame is its heights, in nanometres.
  bool operator==(const CalibrationSettings&) const = default;
};

/// Grey levels -> the light that leaves the relay.
struct BenchSettings {
  static constexpr double kTypicalCrosstalk = 2e-6;

  bool ideal = false;          ///< Pixels are points, and there are no flaws.
  std::filesystem::path file;  ///< A fitted bench, in place of the next four.
  double fill_factor = 1;
  double crosstalk = 0;  ///< A length.
  bool typical_crosstalk = false;
  double zero_order = 0;  ///< A share of the power.
  IrisShape iris = IrisShape::kSquare;

  [[nodiscard]] bool has_crosstalk() const { return !ideal && (crosstalk > 0 || !file.empty()); }
  bool operator==(const BenchSettings&) const = default;
};

/// Frame or Field -> Image.
struct ReconstructionSettings {
  /// From the hologram on `side`; several make a focal stack. By default the scene's centre.
  std::vector<double> focus;
  int64_t oversample = 1;
  std::optional<double> pupil;       ///< Its diameter; turns on the eye view.
  std::optional<Triple> eye;         ///< The pupil's centre.
  std::vector<Triple> further_eyes;  ///< Its later places, in a sweep.
  std::optional<double>
      eyepiece;               ///< The focal length of a lens between the hologram and the pupil; turns on the eye view.
  BandLimitSetting aperture;  ///< In a Fourier plane, about the carrier.
  // Behind a Fourier lens: the part of each plane that is shown. By default all that light can reach.
  Pair look_at{};
  std::optional<Pair> field_of_view;

  [[nodiscard]] bool has_eye() const { return pupil || eye || eyepiece; }
  /// How many images: the planes of a focal stack, or the places of a sweep.
  [[nodiscard]] int64_t images() const { return std::max(std::ssize(focus), 1 + std::ssize(further_eyes)); }
  bool operator==(const ReconstructionSettings&) const = default;
};

/// What a render found out, kept in its settings file for `reconstruct` and for the bench.
struct Recorded {
  std::vector<double> rms;             ///< Of |U|, per wavelength.
  std::vector<double> laser_weights;   ///< Relative power per wavelength, the largest being 1.
  std::optional<double> scene_centre;  ///< z.
  RecipeRecord recipe;
  bool operator==(const Recorded&) const = default;
};

struct Settings {
  FileSettings file;
  SceneSettings scene;
  HologramSettings hologram;
  DeviceChoice device;
  EngineOptions engine;
  EncodingSettings encoding;
  CalibrationSettings calibration;
  Controller controller = Controller::kGeneric;
  bool split_channels = false;       ///< One image file per wavelength, instead of one RGB image.
  std::optional<int64_t> band_rows;  ///< Of the bands that an export is computed in; by default, by the size.
  ReconstructionSettings reconstruction;
  Recorded recorded;
  BenchSettings bench;
  RearrangeSettings rearrange;
  bool operator==(const Settings&) const = default;
};

/// Those that the geometry can take: no eye looks behind a Fourier lens, and elsewhere only a bare eye has a field of
/// view.
inline ReconstructionSettings usable_views(const Settings& settings) {
  ReconstructionSettings views = settings.reconstruction;
  if (settings.hologram.fourier_lens || settings.hologram.wall) {
    views.pupil = views.eyepiece = std::nullopt;
    views.eye.reset();
    views.further_eyes.clear();
  } else if (!views.has_eye() || views.eyepiece) {
    views.field_of_view.reset();
    views.look_at = {};
  }
  return views;
}

/// The passband of the iris that the settings put on the bench, unless they leave it to the encoding.
inline std::optional<Pair> given_aperture(const Settings& settings) {
  const auto& [kind, given] = settings.reconstruction.aperture;
  if (kind == BandLimitSetting::Kind::kFromEncoding) return std::nullopt;
  return Pair{given.x / 2, given.y / 2};
}

inline bool drives_plm(Controller controller) {
  return controller == Controller::kPlm47 || controller == Controller::kPlm67;
}
inline bool drives_dmd(Controller controller) {
  return controller == Controller::kDlpc900 || controller == Controller::kDlpc350;
}

/// The one that is given, or else what the modulator shows.
inline Encoding usual_encoding(const Settings& settings) {
  return settings.encoding.encoding.value_or(drives_dmd(settings.controller) ? Encoding::kBinaryAmplitude
                                                                             : Encoding::kPhase);
}

/// Bits per texel of the frame.
inline int frame_bits(const Settings& settings) {
  const int usual = usual_encoding(settings) == Encoding::kBinaryAmplitude ? 1 : settings.calibration.material ? 16 : 8;
  return static_cast<int>(settings.calibration.bits.value_or(usual));
}

/// With no more levels than this, rounding to them is a large part of a frame's error.
inline constexpr int kFewLevels = 16;

/// How many levels a texel has, unless a look-up table uses fewer.
inline int64_t count_levels(const Settings& settings) {
  const CalibrationSettings& own = settings.calibration;
  if (usual_encoding(settings) == Encoding::kBinaryAmplitude) return 2;
  if (own.levels) return *own.levels;
  if (!own.level_phases.empty()) return std::ssize(own.level_phases);
  if (drives_plm(settings.controller)) return kFewLevels;
  const int64_t all = int64_t{1} << frame_bits(settings);
  return own.two_pi.empty() ? all : std::min<int64_t>(all, std::llround(std::ranges::max(own.two_pi)));
}

}  // namespace holosum
