#include "core/settings/table.hpp"

#include <charconv>

#include "core/base/error.hpp"
#include "core/settings/storage.hpp"
#include "core/settings/text.hpp"
#include "core/settings/validate.hpp"

namespace holosum {
namespace {

using storage::choice;
using storage::numbers;
using storage::on_off;
using storage::same;
using storage::text;
using enum Quantity;
using enum SettingGroup;
using enum Stage;

constexpr bool kRare = true;
constexpr double kLargestExactInteger = 0x1p53 - 1;
constexpr int kMostWavelengths = 64;
constexpr Setting::Range kOnTheBench{-1e3, 1e3};
constexpr Setting::Range kOnEarth{-1e8, 1e8};  // Among georeferenced sources.
constexpr Setting::Range kPitches{1e-9, 1};
constexpr Setting::Range kAnyTurn{-kTwoPi, kTwoPi};

template <auto Group, auto Member>
Setting::Storage band_limit() {
  using Kind = BandLimitSetting::Kind;
  return {SettingKind::kReals,
          {"auto", "none"},
          {2, 2, true},
          [](const Settings& settings) -> SettingValue {
            const auto& [kind, given] = settings.*Group.*Member;
            if (kind == Kind::kGiven) return {.numbers = {given.x, given.y}};
            return {.text = kind == Kind::kNone ? "none" : "auto"};
          },
          [](Settings& settings, const SettingValue& value) {
            BandLimitSetting& limit = settings.*Group.*Member;
            limit = {value.text == "none" ? Kind::kNone : Kind::kFromEncoding};
            if (!value.numbers.empty()) limit = {Kind::kGiven, {value.numbers[0], value.numbers[1]}};
          },
          same<Group, Member>};
}

Setting::Storage carrier() {
  Setting::Storage both = numbers<&Settings::encoding, &EncodingSettings::carrier>({"auto"});
  both.counts.least = 1;
  both.write = [write = both.write](Settings& settings, const SettingValue& value) {
    write(settings, value.numbers.size() == 1 ? SettingValue{.numbers = {0, value.numbers[0]}} : value);
  };
  return both;
}

Setting::Storage beam() {
  Setting::Storage either = numbers<&Settings::encoding, &EncodingSettings::beam>({"even"});
  either.or_file = true;
  either.read = [radius = either.read](const Settings& settings) {
    const std::filesystem::path& image = settings.encoding.beam_image;
    return image.empty() ? radius(settings) : SettingValue{.text = image.string()};
  };
  either.write = [radius = either.write](Settings& settings, const SettingValue& value) {
    radius(settings, value);
    settings.encoding.beam_image = value.text == "even" ? "" : value.text;
  };
  either.same = [](const Settings& a, const Settings& b) {
    return a.encoding.beam == b.encoding.beam && a.encoding.beam_image == b.encoding.beam_image;
  };
  return either;
}

Setting::Storage bench() {
  Setting::Storage either = choice<&Settings::bench, &BenchSettings::ideal>({"auto", "ideal"});
  either.or_file = true;
  either.read = [word = either.read](const Settings& settings) {
    return settings.bench.file.empty() ? word(settings) : SettingValue{.text = settings.bench.file.string()};
  };
  either.write = [](Settings& settings, const SettingValue& value) {
    settings.bench.ideal = value.text == "ideal";
    settings.bench.file = settings.bench.ideal || value.text == "auto" ? "" : value.text;
  };
  either.same = [](const Settings& a, const Settings& b) {
    return a.bench.ideal == b.bench.ideal && a.bench.file == b.bench.file;
  };
  return either;
}

Setting::Storage dump() {
  Setting::Storage either = choice<&Settings::file, &FileSettings::dumps_outside>({"auto", "outside"});
  either.or_file = true;
  either.read = [word = either.read](const Settings& settings) {
    return settings.file.dump.empty() ? word(settings) : SettingValue{.text = settings.file.dump.string()};
  };
  either.write = [](Settings& settings, const SettingValue& value) {
    settings.file.dumps_outside = value.text != "auto";
    settings.file.dump = value.text == "outside" || value.text == "auto" ? "" : value.text;
  };
  either.same = [](const Settings& a, const Settings& b) {
    return a.file.dumps_outside == b.file.dumps_outside && a.file.dump == b.file.dump;
  };
  return either;
}

Setting::Storage crosstalk() {
  Setting::Storage length = numbers<&Settings::bench, &BenchSettings::crosstalk>();
  length.words = {"none", "typical"};
  length.read = [](const Settings& settings) -> SettingValue {
    if (settings.bench.typical_crosstalk) return {.text = "typical"};
    return settings.bench.crosstalk > 0 ? SettingValue{{settings.bench.crosstalk}} : SettingValue{.text = "none"};
  };
  length.write = [](Settings& settings, const SettingValue& value) {
    settings.bench.typical_crosstalk = value.text == "typical";
    settings.bench.crosstalk = !value.numbers.empty()    ? value.numbers[0]
                               : value.text == "typical" ? BenchSettings::kTypicalCrosstalk
                                                         : 0;
  };
  length.same = [](const Settings& a, const Settings& b) {
    return a.bench.crosstalk == b.bench.crosstalk && a.bench.typical_crosstalk == b.bench.typical_crosstalk;
  };
  return length;
}

Setting::Storage eye() {
  constexpr int kMostPlaces = 1000;
  using Place = storage::Flat<Triple>;
  Setting::Storage places =
      numbers<&Settings::reconstruction, &ReconstructionSettings::eye>({"auto", false, 3 * kMostPlaces});
  places.read = [first = places.read](const Settings& settings) {
    SettingValue value = first(settings);
    for (const Triple& place : settings.reconstruction.further_eyes) Place::append(place, value.numbers);
    return value;
  };
  places.write = [first = places.write](Settings& settings, const SettingValue& value) {
    first(settings, value);
    settings.reconstruction.further_eyes.clear();
    for (size_t i = 3; i < value.numbers.size(); i += 3) {
      settings.reconstruction.further_eyes.push_back(Place::from(std::span(value.numbers).subspan(i)));
    }
  };
  places.same = [](const Settings& a, const Settings& b) {
    return a.reconstruction.eye == b.reconstruction.eye &&
           a.reconstruction.further_eyes == b.reconstruction.further_eyes;
  };
  return places;
}

Setting::Storage device() {
  using Kind = DeviceChoice::Kind;
  return {SettingKind::kText,
          {"auto", "cpu", "cuda", "cuda:1"},
          {},
          [](const Settings& settings) -> SettingValue {
            const auto& [kind, index, threads, numbered] = settings.device;
            if (kind != Kind::kCuda) return {.text = kind == Kind::kCpu ? "cpu" : "auto"};
            return {.text = index == 0 && !numbered ? "cuda" : "cuda:" + std::to_string(index)};
          },
          [](Settings& settings, const SettingValue& value) {
            const std::string word = typed::keyword(value.text);
            const char* const end = word.data() + word.size();
            uint8_t index = 0;
            const bool numbered = word.starts_with("cuda:") &&
                                  std::from_chars(word.data() + 5, end, index) == std::from_chars_result{end, {}};
            if (!numbered && word != "auto" && word != "cpu" && word != "cuda") {
              throw InputError("\"" + value.text + "\" is not auto, cpu, cuda or cuda:N");
            }
            settings.device.kind = word == "auto" ? Kind::kAuto : word == "cpu" ? Kind::kCpu : Kind::kCuda;
            settings.device.index = index;
            settings.device.numbered = numbered;
          },
          [](const Settings& a, const Settings& b) {
            return a.device.kind == b.device.kind && a.device.index == b.device.index &&
                   a.device.numbered == b.device.numbered;
          }};
}

// Each row: name, group, stage, storage, quantity, unit, range, example, help, and whether it is rarely used.
// clang-format off
std::vector<Setting> declare_settings() {
  using S = Settings;
  using File = FileSettings;
  using Scene = SceneSettings;
  using Hologram = HologramSettings;
  using Calibration = CalibrationSettings;
  using Reconstruction = ReconstructionSettings;
  return {
    {"scene", kFile, kLoad, text<&S::file, &File::scene>(), kNone, "", {}, "bunny.ply",
     "The point cloud, mesh, picture, list of sources or spots, or complex field; or array:square, array:triangular, "
     "array:honeycomb, array:ring, shape:disc or shape:square. On the command line it is FILE."},
    {"columns", kFile, kLoad, text<&S::file, &File::columns>(), kNone, "", {}, "x,y,z,_,r,g,b",
     "The names of a table's columns, in order, where the file leaves them in doubt. _ skips one.", kRare},
    {"table", kFile, kLoad, choice<&S::file, &File::table>({"auto", "rows", "columns", "triangles", "picture"}),
     kNone, "", {}, "columns",
     "Whether a table without names has a point in each row, a point in each column, a triangle in each row, or a "
     "pixel in each cell. With auto, its shape and values decide.", kRare},
    {"variable", kFile, kLoad, text<&S::file, &File::variable>(), kNone, "", {}, "field",
     "The variable to read from a MAT file, the layer from an EXR, or the page from a TIFF, that holds several. Of a "
     "list, each file gives the first that it has.", kRare},
    {"depth", kFile, kLoad, text<&S::file, &File::depth>(), kNone, "", {}, "depth.png",
     "The depth map of a picture.", kRare},
    {"depth-kind", kFile, kLoad, choice<&S::file, &File::depth_kind>({"auto", "height", "distance", "disparity"}), kNone,
     "", {}, "distance",
     "What a depth map holds. A height is nearer where it is larger, and a distance further. A disparity is one over "
     "a distance.", kRare},
    {"depth-in", kFile, kLoad,
     choice<&S::file, &File::depth_in>({"auto", "none", "right", "left", "bottom", "top", "alpha"}), kNone, "", {},
     "right",
     "The half of a picture that is its depth map, as where colour and depth lie side by side, or its alpha. With "
     "auto, an EXR's depth channel.", kRare},
    {"depth-levels", kFile, kLoad, numbers<&S::file, &File::depth_levels>({"auto"}), kNone, "", {-1e30, 1e30}, "0,255",
     "The values in a depth map that stand for the two ends of its depth. Others are moved to the nearer end. With "
     "auto, its least and greatest, without outliers.", kRare},
    {"film-frame", kFile, kLoad, numbers<&S::file, &File::film_frame>({"auto"}), kNone, "", {0, 1e7}, "12",
     "One frame of a film, counted from 0. With auto, the command line renders them all, and elsewhere it is the first.",
     kRare},
    {"depths", kFile, kLoad, numbers<&S::file, &File::depths>({"auto", false, kMostStackPlanes}), kLength, "mm",
     kOnTheBench, "0mm,20mm,50mm",
     "The depth of each plane of a stack, or of a flat picture, measured as the focus is. With auto, the planes are "
     "evenly spaced.", kRare},
    {"values", kFile, kLoad, choice<&S::file, &File::values>({"auto", "srgb", "linear", "amplitude"}), kNone, "", {},
     "linear",
     "What a picture's values stand for: sRGB, intensity or amplitude. With auto, what the file says, or else sRGB "
     "for a picture's levels and intensity for other numbers.", kRare},
    {"negative", kFile, kLoad, on_off<&S::file, &File::negative>(), kNone, "", {}, "true",
     "Light what is black in a picture, and leave dark what is white or transparent.", kRare},
    {"dump", kFile, kLoad, dump(), kNone, "", {}, "outside",
     "Where a shape may leave the light that it cannot use: outside its picture, and also where a mask is white. The "
     "rest of its black is then held dark. With auto, a smooth shape may use any of its black.", kRare},
    {"spots", kFile, kLoad, numbers<&S::file, &File::spots>({"auto", false, 2}), kNone, "", {1, 1e6}, "32x32",
     "The columns and rows of a generated array, or a ring's spots and the number of rings. One number makes a "
     "square, or one ring. With auto, 10x10, or 24 on a ring.", kRare},
    {"spacing", kFile, kLoad, numbers<&S::file, &File::spacing>(), kLength, "um", {1e-9, 1}, "60um",
     "From each spot of a generated array to its nearest neighbours.", kRare},
    {"array-centre", kFile, kLoad, numbers<&S::file, &File::array_centre>({"auto"}), kLength, "mm", kOnTheBench,
     "2mm,2mm", "The centre of a generated array. With auto, up and to the right, clear of the zero order.", kRare},

    {"distance", kScene, kPlace, numbers<&S::scene, &Scene::distance>(), kLength, "mm", {0, 1e3}, "200mm",
     "From the hologram to a model's centre."},
    {"side", kScene, kPlace, choice<&S::scene, &Scene::side>({"behind", "front"}), kNone, "", {}, "front",
     "Behind the hologram a model is a virtual image, for an eye or a camera. In front it focuses on a screen."},
    {"units", kScene, kPlace, choice<&S::scene, &Scene::units>({"auto", "model", "m", "cm", "mm", "um"}), kNone, "", {},
     "mm",
     "The unit of the file's coordinates, which are then summed as they stand. A model is centred and fitted "
     "instead. With auto, the file's header decides."},
    {"up", kScene, kPlace, choice<&S::scene, &Scene::up>({"auto", "y", "z", "x", "-y", "-z", "-x"}), kNone, "", {}, "z",
     "The axis of a model that points up. With auto, y, or the one that a format of splats has."},
    {"rotate", kScene, kPlace, numbers<&S::scene, &Scene::rotate>(), kAngle, "deg", kAnyTurn, "0deg,30deg,0deg",
     "Turns a model about x, then y, then z."},
    {"fill", kScene, kPlace, numbers<&S::scene, &Scene::fill>(), kNone, "", {0.001, 100}, "0.8",
     "The share of the hologram's width or height that a model fills."},
    {"offset", kScene, kPlace, numbers<&S::scene, &Scene::offset>(), kLength, "mm", kOnTheBench, "1mm,0mm",
     "Moves a model to the right and up."},
    {"depth-scale", kScene, kPlace, numbers<&S::scene, &Scene::depth_scale>(), kNone, "", {0, 1000}, "3",
     "Stretches a model in depth."},
    {"depth-range", kScene, kPlace, numbers<&S::scene, &Scene::depth_range>({"auto"}), kLength, "mm", {0, 1e3},
     "97mm,103mm",
     "From the hologram to a model's nearest and farthest points. It replaces the distance and the depth scale."},
    {"scale", kScene, kPlace, numbers<&S::scene, &Scene::scale>({"auto", true}), kLength, "mm", kOnTheBench, "10mm",
     "The length of one file unit in x, y and z. A model is then scaled about its origin, not fitted.", kRare},
    {"scale-of", kScene, kPlace, choice<&S::scene, &Scene::scale_of>({"unit", "longest-side", "each-side"}), kNone, "",
     {}, "longest-side",
     "What the scale is the length of: one file unit, the longest side of the model's box, or each of its sides. With "
     "a side, the box's centre is the origin.", kRare},
    {"origin", kScene, kPlace, numbers<&S::scene, &Scene::origin>(), kNone, "", {-1e300, 1e300}, "0,1.5,0",
     "With a scale, the point in the file's coordinates that is put at the distance and the offset.", kRare},
    {"steady", kScene, kPlace, on_off<&S::scene, &Scene::steady>(), kNone, "", {}, "true",
     "Fit a model's bounding sphere, so that it keeps its size and centre while it turns.", kRare},
    {"surface", kScene, kPlace, on_off<&S::scene, &Scene::surface>(), kNone, "", {}, "false",
     "Sample a mesh's faces or a scene's splats, instead of taking their vertices or centres.", kRare},
    {"resample", kScene, kPlace, on_off<&S::scene, &Scene::resample>(), kNone, "", {}, "false",
     "Take a picture for a surface, with a source for each texel that it covers, instead of one for each pixel; and "
     "splats for Gaussians, instead of points.",
     kRare},
    {"source-phase", kScene, kPlace, choice<&S::scene, &Scene::source_phase>({"auto", "random", "smooth"}), kNone, "",
     {}, "smooth",
     "Random sources can be seen from every side. Smooth ones have no speckle, and little parallax. With auto, smooth "
     "for a shape, and for a single double-phase frame of a model that is close.", kRare},
    {"samples", kScene, kPlace, numbers<&S::scene, &Scene::samples>({"auto"}), kNone, "", {1, 250e6}, "100000",
     "How many points a mesh or a scene of splats is sampled at. With auto, as many as suit the hologram.", kRare},
    {"shade", kScene, kPlace, on_off<&S::scene, &Scene::shade>(), kNone, "", {}, "false",
     "Light a model's surface.", kRare},
    {"hide", kScene, kPlace, on_off<&S::scene, &Scene::hide>(), kNone, "", {}, "false",
     "Let a model's points cover one another, as each direction sees them.", kRare},
    {"views", kScene, kPlace, numbers<&S::scene, &Scene::views>(), kNone, "", {1, kMostViews}, "17",
     "How many directions along each axis hiding decides for. More give sharper shadows, and take longer. With 1, "
     "every eye sees what the middle view does.", kRare},
    {"compensate", kScene, kPlace, on_off<&S::scene, &Scene::compensate>(), kNone, "", {}, "false",
     "Brighten the points of a model whose light partly misses the hologram.", kRare},
    {"field-pitch", kScene, kPlace, numbers<&S::scene, &Scene::field_pitch>({"auto", true}), kLength, "um", kPitches,
     "8um", "The pitch of a complex field that is given as the scene. With auto, the hologram's.", kRare},
    {"seed", kScene, kPlace, numbers<&S::scene, &Scene::seed>(), kNone, "",
     {-kLargestExactInteger, kLargestExactInteger}, "1", "Picks the random phases and surface samples.", kRare},

    {"size", kHologram, kPlace, numbers<&S::hologram, &Hologram::size>(), kNone, "", {1, kMostTexelsPerSide},
     "3840x2160", "The hologram's width and height in texels."},
    {"pitch", kHologram, kPlace, numbers<&S::hologram, &Hologram::pitch>({"", true}), kLength, "um", kPitches,
     "8um,6um", "The distance between texels, or those in x and in y."},
    {"wavelength", kHologram, kPlace, numbers<&S::hologram, &Hologram::wavelengths>({.most = kMostWavelengths}),
     kLength, "nm", {1e-9, 1}, "638nm,520nm,450nm", "One wavelength, or one for each colour channel."},
    {"fourier-lens", kHologram, kPlace, numbers<&S::hologram, &Hologram::fourier_lens>({"none"}), kLength, "mm",
     {1e-4, 1e3}, "200mm",
     "The focal length of a lens after the modulator, which lies in its front focal plane. The scene is then about "
     "the back focus, and measured from there."},
    {"index", kHologram, kPlace, numbers<&S::hologram, &Hologram::objective, &Objective::index>(), kNone, "", {1, 5},
     "1.33", "The refractive index about the Fourier lens's focus. Depths are true lengths in that medium.", kRare},
    {"na", kHologram, kPlace, numbers<&S::hologram, &Hologram::objective, &Objective::na>({"none"}), kNone, "",
     {1e-4, 5}, "0.8",
     "The Fourier lens's numerical aperture. Light that leaves the modulator further from the axis than this times the "
     "focal length is blocked.", kRare},
    {"paraxial", kHologram, kPlace, on_off<&S::hologram, &Hologram::objective, &Objective::paraxial>(), kNone, "", {},
     "true", "Take depth behind the Fourier lens for a quadratic phase, as settings files of formats 1 and 2 do.", kRare},
    {"wall", kHologram, kPlace, numbers<&S::hologram, &Hologram::wall>({"none"}), kLength, "mm", {1e-3, 1e3}, "1m",
     "The distance of a flat screen that a picture is thrown on with no lens, at any angle. The scene and the "
     "reconstruction then lie on it.", kRare},
    {"frames", kHologram, kModulate, numbers<&S::hologram, &Hologram::frames>(), kNone, "", {1, 10000}, "8",
     "How many frames, each with new random phases. They are optimised together, and shown in turn they average "
     "speckle away."},
    {"band-limit", kHologram, kModulate, band_limit<&S::hologram, &Hologram::band_limit>(), kNone, "", {0.001, 1},
     "1,0.45",
     "The share of the grid's highest frequency that a source may use, or those in x and in y. With auto, the "
     "encoding's. With none, steep waves alias into ghost images.", kRare},
    {"add-to", kHologram, kSum, text<&S::hologram, &Hologram::add_to>(), kNone, "", {}, "field.npy",
     "A complex field that the sum starts from.", kRare},

    {"position", kPlane, kPlace, numbers<&S::hologram, &Hologram::plane, &PlaneSettings::position>(), kLength, "mm",
     kOnEarth, "0mm,0mm,50mm", "The centre of the receiving plane.", kRare},
    {"tilt", kPlane, kPlace, numbers<&S::hologram, &Hologram::plane, &PlaneSettings::tilt>(), kAngle, "deg", kAnyTurn,
     "0deg,1deg,0deg", "Turns the receiving plane about x, then y, then z.", kRare},
    {"corners", kPlane, kPlace, numbers<&S::hologram, &Hologram::plane, &PlaneSettings::corners>({"none"}), kLength,
     "mm", kOnEarth, "-8mm,4.5mm,0mm,8mm,4.5mm,0mm,8mm,-4.5mm,0mm,-8mm,-4.5mm,0mm",
     "x, y and z of the plane's four corners, clockwise from the top left. They replace position, tilt and pitch.",
     kRare},

    {"encoding", kEncoding, kModulate, choice<&S::encoding, &EncodingSettings::encoding>(
         {"auto", "phase", "double-phase", "off-axis-amplitude", "binary-amplitude"},
         {std::nullopt, Encoding::kPhase, Encoding::kDoublePhase, Encoding::kOffAxisAmplitude,
          Encoding::kBinaryAmplitude}), kNone, "", {}, "double-phase",
     "How the complex field becomes a frame that a modulator can show. With auto, phase, or double phase for a model "
     "so close that a phase frame cannot darken it."},
    {"aim", kEncoding, kModulate, choice<&S::encoding, &EncodingSettings::aim>({"auto", "picture", "shape", "spots"}),
     kNone, "", {}, "shape",
     "What the frames are optimised for. A picture has true blacks, and a shape is smooth and even, as a flat top is. "
     "Spots are the dots of a picture. With auto, the scene decides.", kRare},
    {"optimise", kEncoding, kModulate, numbers<&S::encoding, &EncodingSettings::optimise>({"auto"}), kNone, "",
     {0, 10000}, "30",
     "How many steps the frames are optimised for, to show a model without speckle or to even out a list of spots. 0 "
     "is the plain encoding. With auto, 10 for a model and 30 for a shape or for spots behind a Fourier lens. "
     "Crosstalk or few levels take 40 or more, and a print takes none."},
    {"carrier", kEncoding, kModulate, carrier(), kAngle, "deg", {-kPi / 2, kPi / 2}, "0deg,0.9deg",
     "The angle in y, or those in x and in y, that steer the image away from the zero order. With auto, the "
     "encoding's.", kRare},
    {"lens", kEncoding, kModulate, numbers<&S::encoding, &EncodingSettings::lens>({"none"}), kLength, "mm", kOnTheBench,
     "500mm", "The focal length of a digital lens. A positive one converges.", kRare},
    {"reference", kEncoding, kModulate, numbers<&S::encoding, &EncodingSettings::reference>({"none"}), kLength, "mm",
     kOnTheBench, "0mm,5mm,-500mm",
     "The place of a lamp, or of any point source, that will light the hologram instead of a plane wave. It is "
     "measured from the hologram's centre, on either side.", kRare},
    {"beam", kEncoding, kCalibrate, beam(), kLength, "mm", {1e-4, 10},
     "6mm", "The radius at which a Gaussian beam, centred on the modulator, falls to 1/e^2 of its intensity; or a picture "
     "of the intensity there. Frames are optimised for it, and reconstructed with it.", kRare},
    {"moved-from", kEncoding, kCalibrate, text<&S::encoding, &EncodingSettings::moved_from>(), kNone, "", {},
     "traps-000.csv",
     "A list that the scene's spots have moved from, row by row. Each keeps the phase that it has in that list's "
     "frame. A sequence names its first list.", kRare},
    {"hold-phases", kEncoding, kCalibrate, on_off<&S::encoding, &EncodingSettings::hold_phases>(), kNone, "", {}, "true",
     "Give each spot the phase that its list has. Otherwise the solver chooses those that gather the most light.", kRare},
    {"rearrange", kEncoding, kCalibrate, text<&S::rearrange, &RearrangeSettings::target>(), kNone, "", {}, "target.csv",
     "A list of places that the atoms in the scene's traps are carried to, in numbered frames. array:block is the "
     "largest square in the middle of the traps that they can fill.", kRare},
    {"loading", kEncoding, kCalibrate, numbers<&S::rearrange, &RearrangeSettings::loading>({"auto"}), kNone, "", {0, 1},
     "0.55",
     "For a trial: the chance that each trap holds an atom. With auto, the list's column loaded says which do, or all "
     "do.", kRare},
    {"step", kEncoding, kCalibrate, numbers<&S::rearrange, &RearrangeSettings::step>({"auto"}), kLength, "um",
     {1e-12, 1}, "10um",
     "The furthest that an atom is carried from one frame to the next. With auto, a third of a spot's radius.", kRare},
    {"move-frame", kEncoding, kCalibrate, numbers<&S::rearrange, &RearrangeSettings::frame>({"auto"}), kNone, "",
     {0, 1e5}, "12",
     "One frame of the rearrangement, counted from 0. With auto, the command line renders them all, and elsewhere it is "
     "the last.", kRare},
    {"hold-depth", kEncoding, kCalibrate, on_off<&S::rearrange, &RearrangeSettings::hold_depth>(), kNone, "", {}, "true",
     "Keep moving traps as deep as they were, and scatter the light of those that are dropped.", kRare},
    {"pattern", kEncoding, kModulate, choice<&S::encoding, &EncodingSettings::pattern>(
         {"none", "ramp", "checkerboard", "grating", "lens", "dots"}), kNone, "", {}, "grating",
     "A test pattern in place of the scene.", kRare},

    {"bits", kCalibration, kCalibrate, choice<&S::calibration, &Calibration::bits>(
         {"auto", "1", "8", "10", "12", "16"}, {std::nullopt, 1, 8, 10, 12, 16}), kNone, "", {}, "10",
     "Bits per texel of the frame. With auto, 8; or 1 for binary amplitude, and 16 for heights."},
    {"two-pi", kCalibration, kCalibrate,
     numbers<&S::calibration, &Calibration::two_pi>({"auto", false, kMostWavelengths}), kNone,
     "", {1, 65536}, "212", "The grey level that delays the light by 2 pi, per wavelength. With auto, 2^bits."},
    {"levels", kCalibration, kCalibrate, choice<&S::calibration, &Calibration::levels>(
         {"auto", "2", "4", "8", "16"}, {std::nullopt, 2, 4, 8, 16}), kNone, "", {}, "4",
     "How many equal steps of phase a print or an etched element has. With auto, one for each grey level.", kRare},
    {"level-phases", kCalibration, kCalibrate,
     numbers<&S::calibration, &Calibration::level_phases>({"auto", false, 256}), kNone, "", {0, 1}, "0,0.2,0.5,0.8",
     "For uneven levels: the phase of each grey level from 0 up, in turns. With auto, equal steps, or a PLM's own.",
     kRare},
    {"material", kCalibration, kCalibrate, numbers<&S::calibration, &Calibration::material>({"none"}), kNone, "",
     {1.001, 10}, "1.46",
     "The refractive index of an etched or printed element in air. Each level of the frame is then a height of 1 nm.",
     kRare},
    {"lut", kCalibration, kCalibrate, text<&S::calibration, &Calibration::lut>(), kNone, "", {}, "lut.csv",
     "A look-up table from the ideal grey level to the one that is written.", kRare},
    {"correction", kCalibration, kCalibrate, text<&S::calibration, &Calibration::correction>(), kNone, "", {},
     "flatness.png", "A picture or a CSV of the grey levels that flatten the modulator's own wavefront.", kRare},
    {"correction-two-pi", kCalibration, kCalibrate,
     numbers<&S::calibration, &Calibration::correction_two_pi>({"auto", false, kMostWavelengths}), kNone, "",
     {1, 65536}, "208",
     "The level in the correction that stands for 2 pi, per wavelength. With auto, the one at which it wraps, or else "
     "its whole range.", kRare},
    {"correction-kind", kCalibration, kCalibrate,
     choice<&S::calibration, &Calibration::correction_kind>({"auto", "levels", "phase"}), kNone, "", {}, "phase",
     "Levels raise the frame's grey level. A phase is added to the light's, and so follows the inversion. With auto, "
     "whole numbers are levels.", kRare},
    {"zernike", kCalibration, kCalibrate, numbers<&S::calibration, &Calibration::zernike>({"none", false, 231}), kNone,
     "", {-1e6, 1e6}, "0,0,0,0.4,-1.2",
     "Zernike terms to add to the correction, in ANSI order from piston: 3 and 5 are astigmatism, 4 defocus, 7 and 8 "
     "coma, 12 spherical. Each is the phase at the rim, in radians of the first wavelength.", kRare},
    {"zernike-radius", kCalibration, kCalibrate, numbers<&S::calibration, &Calibration::zernike_radius>({"auto"}),
     kLength, "mm", {1e-6, 10}, "5mm", "The radius of that rim. With auto, it passes through the modulator's corners.",
     kRare},
    {"zernike-centre", kCalibration, kCalibrate, numbers<&S::calibration, &Calibration::zernike_centre>({"beam"}),
     kLength, "mm", {-10, 10}, "0.4mm,-0.2mm",
     "The centre of that rim, to the right of the modulator's and up. With beam, the centroid of a measured or fitted "
     "beam.", kRare},
    {"invert", kCalibration, kCalibrate, on_off<&S::calibration, &Calibration::invert>(), kNone, "", {}, "true",
     "For a modulator whose phase falls as the grey level rises.", kRare},
    {"flip-x", kCalibration, kCalibrate, on_off<&S::calibration, &Calibration::flip_x>(), kNone, "", {}, "true",
     "Mirror the frame left to right.", kRare},
    {"flip-y", kCalibration, kCalibrate, on_off<&S::calibration, &Calibration::flip_y>(), kNone, "", {}, "true",
     "Mirror the frame top to bottom.", kRare},
    {"controller", kCalibration, kCalibrate,
     choice<&S::controller>({"generic", "santec", "plm-47", "plm-67", "dlpc900", "dlpc350"}), kNone, "", {}, "santec",
     "How the modulator takes its frames. Santec's wants numbered rows and columns in a CSV, and 10 bits spread over "
     "a screen's red, green and blue. Those of a PLM or a DMD take 24 holograms in each video frame.", kRare},
    {"level-codes", kCalibration, kWrite, numbers<&S::calibration, &Calibration::level_codes>({"auto", false, 16}),
     kNone, "", {0, 15}, "3,2,1,7,0,6,5,4,11,10,9,8,15,14,13,12",
     "The four bits that a PLM's mirror is sent for each of its rising heights. With auto, the usual ones.", kRare},
    {"split-channels", kCalibration, kWrite, on_off<&S::split_channels>(), kNone, "", {}, "true",
     "Write one image file for each of three wavelengths, instead of one RGB image.", kRare},

    {"bench", kBench, kCalibrate, bench(), kNone, "", {}, "ideal",
     "The bench that frames are made for and reconstructed on. With auto, square pixels with the flaws below. The ideal "
     "one has points for pixels. A file from holosum calibrate also sets the size, pitch, bits, wavelengths and iris."},
    {"crosstalk", kBench, kCalibrate, crosstalk(), kLength, "um", {0, 1e-3}, "2um",
     "The length over which each pixel's phase spreads into its neighbours. The typical one of liquid crystals is 2um."},
    {"fill-factor", kBench, kCalibrate, numbers<&S::bench, &BenchSettings::fill_factor>(), kNone, "", {0.01, 1}, "0.93",
     "The share of each pixel's area that reflects light."},
    {"zero-order", kBench, kCalibrate, numbers<&S::bench, &BenchSettings::zero_order>(), kNone, "", {0, 1}, "0.02",
     "The share of the beam's power that is reflected unmodulated, in phase with grey level 0.", kRare},
    {"iris", kBench, kCalibrate, choice<&S::bench, &BenchSettings::iris>({"square", "round"}), kNone, "", {}, "round",
     "The shape of the aperture in the Fourier plane. A round one touches the square one's sides.", kRare},

    {"engine", kEngine, kSum, choice<&S::engine, &EngineOptions::engine>({"auto", "direct", "envelope"}), kNone, "", {},
     "direct", "How the sum is evaluated. Both engines keep to the tolerance, and auto picks the faster."},
    {"device", kEngine, kLaunch, device(), kNone, "", {}, "cpu",
     "Where the work is done. With auto, on the first GPU, or on the CPU where there is no usable one. Ranks take "
     "their machine's GPUs in turn, unless one is named by its number."},
    {"tolerance", kEngine, kSum, numbers<&S::engine, &EngineOptions::tolerance>(), kNone, "", {1e-4, 1e-1}, "0.01",
     "The largest relative error of the field. Rounding phase to 8 bits alone costs 0.007."},
    {"launch-budget", kEngine, kLaunch, numbers<&S::engine, &EngineOptions::launch_budget>(), kTime, "ms", {1e-5, 3600},
     "8ms", "How long one kernel launch may run, so that the desktop stays alive. The viewer starts at 8ms."},
    {"block-size", kEngine, kLaunch, choice<&S::engine, &EngineOptions::block_size>(
         {"32", "64", "128", "256", "512"}, {32, 64, 128, 256, 512}), kNone, "", {}, "128",
     "Threads per block of the direct kernel.", kRare},
    {"workspace", kEngine, kSum, numbers<&S::engine, &EngineOptions::workspace>(), kBytes, "MB", {1e6, 1e12}, "500MB",
     "The device memory that the engine may use beyond the sources and the field.", kRare},
    {"band-rows", kEngine, kSum, numbers<&S::band_rows>({"auto"}), kNone, "", {1, kMostTexelsPerSide}, "512",
     "The height of the bands that a hologram is computed and written in, rounded up to a multiple of 16. With auto, "
     "there are bands from 4096x4096 texels on.", kRare},
    {"threads", kEngine, kLaunch, numbers<&S::device, &DeviceChoice::threads>(), kNone, "", {0, 4096}, "4",
     "How many threads the CPU works with. 0 is all of them.", kRare},

    {"focus", kReconstruction, kReconstruct, numbers<&S::reconstruction, &Reconstruction::focus>({"auto", false, 1000}),
     kLength, "mm", kOnTheBench, "200mm",
     "The distance in focus, from the hologram on the scene's side; a negative one crosses it. Behind a Fourier lens, "
     "along the light from the back focus. Several make a focal stack. With auto, the middle of what is seen."},
    {"oversample", kReconstruction, kReconstruct, numbers<&S::reconstruction, &Reconstruction::oversample>(), kNone, "",
     {1, 8}, "2",
     "Pixels of the reconstruction per texel, along each axis. At 1 they collect light as a camera's do, and above "
     "that they sample it."},
    {"field-of-view", kReconstruction, kReconstruct,
     numbers<&S::reconstruction, &Reconstruction::field_of_view>({"auto", true}), kLength, "um", {1e-8, 1e3}, "200um",
     "Behind a Fourier lens, or for an eye: the side of the part that is shown, or its width and height. With auto, all "
     "that light can reach, or the hologram's own."},
    {"look-at", kReconstruction, kReconstruct, numbers<&S::reconstruction, &Reconstruction::look_at>(), kLength, "mm",
     kOnTheBench, "2mm,2mm", "The centre of that part."},
    {"aperture", kReconstruction, kModulate, band_limit<&S::reconstruction, &Reconstruction::aperture>(), kNone, "",
     {0.001, 1}, "0.5",
     "The share of the grid's frequencies that an aperture in a Fourier plane passes, about the carrier, or those in x "
     "and in y. With auto, the one that the encoding or the carrier needs, and none for a raw field. Frames are "
     "optimised through it."},
    {"pupil", kReconstruction, kReconstruct, numbers<&S::reconstruction, &Reconstruction::pupil>({"none"}), kLength,
     "mm", {1e-6, 10}, "4mm", "The diameter of an eye's pupil. It turns on the eye view."},
    {"eye", kReconstruction, kReconstruct, eye(), kLength, "mm",
     kOnTheBench, "2mm,0mm,0mm", "The centre of the pupil. Several, or FIRST:LAST:COUNT, make a sweep."},
    {"eyepiece", kReconstruction, kReconstruct, numbers<&S::reconstruction, &Reconstruction::eyepiece>({"none"}), kLength,
     "mm", {1e-4, 1e3}, "50mm",
     "The focal length of a lens before the eye, whose pupil then lies in its back focal plane and sees the whole "
     "hologram. It turns on the eye view."},

    {"rms", kRecorded, kReconstruct, numbers<&S::recorded, &Recorded::rms>({"none", false, kMostWavelengths}), kNone,
     "", {0, 1e300}, "12.5", "The root mean square of the field's magnitude, per wavelength."},
    {"laser-weights", kRecorded, kReconstruct,
     numbers<&S::recorded, &Recorded::laser_weights>({"none", false, kMostWavelengths}),
     kNone, "", {0, 1}, "1,0.4,0.1", "The relative power that each laser needs for the scene's colours."},
    {"scene-centre", kRecorded, kReconstruct, numbers<&S::recorded, &Recorded::scene_centre>({"none"}), kLength, "mm",
     {-1e300, 1e300}, "-200mm", "The z of the middle of what is seen, which is the default focus."},
  };
}
// clang-format on

}  // namespace

std::span<const Setting> all_settings() {
  static const std::vector<Setting> table = declare_settings();
  return table;
}

std::string_view title(SettingGroup group) {
  constexpr std::array kTitles{"File",        "Scene", "Hologram", "Receiving plane", "Encoding",
                               "Calibration", "Bench", "Engine",   "Reconstruction",  "Recorded"};
  return kTitles.at(static_cast<size_t>(group));
}

}  // namespace holosum
