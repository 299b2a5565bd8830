// A scene as its file holds it, before it is placed.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "core/base/up_axis.hpp"
#include "core/data/bulk.hpp"
#include "core/data/complex_array.hpp"
#include "core/data/picture.hpp"

namespace holosum {

inline constexpr int64_t kMostPoints = 500'000'000;

/// What a flat picture shows, or the planes of a stack together. Places are in its own pixels, from its centre.
struct Drawing {
  struct Dot {
    std::array<double, 2> place;
    std::array<float, 3> light;  ///< The sum of its pixels', linear.
  };

  /// The length of its edges over the root of its area, both weighted by brightness. It is about 4 for a disc, 10 for a
  /// letter, and 40 or more for a photograph.
  double intricacy = std::numeric_limits<double>::infinity();
  std::array<double, 2> least{}, most{};  ///< Of what is lit.
  std::vector<Dot> dots;                  ///< Its separate lit parts, if it has no large one.
  int64_t widest_dot = 0;
};

struct Cloud {
  using Position = std::array<double, 3>;
  using Normal = std::array<float, 3>;
  using Colour = std::array<float, 3>;  ///< Red, green and blue from 0 to 1, sRGB-encoded: not linear light.
  using Triangle = std::array<uint32_t, 3>;
  using Uv = std::array<float, 2>;  ///< (0, 0) is the texture's top left corner, (1, 1) its bottom right. It repeats.

  /// In linear light, a surface's colour is the vertex colour times `colour` times the texture's.
  struct Material {
    Colour colour{1, 1, 1};
    int texture = -1;  ///< Into `textures`; -1 for none.
  };

  /// A Gaussian about a position.
  struct Splat {
    std::array<float, 3> radii;     ///< Standard deviations along its own axes, in the file's unit.
    std::array<float, 4> rotation;  ///< From its own axes to the file's: a unit quaternion w, x, y, z.
    float opacity;                  ///< From 0 to 1.
    Colour excess{};                ///< What its colour has past 0 or 1, which its harmonics may take back.
  };

  /// Finite, and in the file's own unit and axes.
  Bulk<Position> positions;
  std::optional<double> metres_per_unit;  ///< Only if the file's header gives a unit.
  bool has_z = true;                      ///< Otherwise the file gives only x and y, and z is 0.
  UpAxis up = UpAxis::kY;                 ///< As the file's format has it. Never kAuto.

  // Each of these is empty, or holds one finite value per position.
  Bulk<Colour> colours;
  Bulk<Normal> normals;  ///< Not always of unit length, and zero where unknown.
  Bulk<float> amplitudes;
  Bulk<float> phases;       ///< Radians.
  Bulk<float> wavelengths;  ///< Metres.
  Bulk<float> loaded;       ///< Of traps: 0 for one that holds no atom.
  Bulk<float> charges;      ///< Of spots that are vortices.
  Bulk<float> radii;        ///< Of spots that are discs, in the positions' unit.
  Bulk<Uv> uvs;
  Bulk<Splat> splats;

  /// How a splat's colour varies with the direction it is seen along: the real spherical harmonics above the constant
  /// one, as 3D Gaussian splatting defines them. [position][coefficient][rgb], with harmonic_count() coefficients.
  Bulk<float> harmonics;
  int harmonic_degree = 0;  ///< From 0 to 3.

  /// The amplitudes and phases come from columns that a scanner uses for something else: an `intensity`, or the last
  /// two of five without names. They count in physical units, and a model goes without them.
  bool sources_if_physical = false;
  std::string source_fault;  ///< Why such columns cannot count, and were left out; or empty.

  Bulk<Triangle> triangles;           ///< Valid indices into `positions`; empty unless this is a mesh.
  Bulk<uint32_t> triangle_materials;  ///< Empty, or one index into `materials` per triangle.
  std::vector<Material> materials;
  std::vector<Picture> textures;

  /// The files that its own names: materials, textures and buffers, whether or not they are there or were needed.
  std::vector<std::filesystem::path> named_files;

  /// A complex field given as the scene. There are then no positions.
  std::optional<ComplexArray> field;

  /// The points are a picture's pixels, one unit apart in x and y: none covers another, and none is an outlier.
  bool from_picture = false;
  std::array<int64_t, 2> picture_size{};  ///< With the pixels that were left out. Its centre is at x = y = 0.
  double picture_depth = 0;  ///< If not 0, the extent about z = 0 that its depth map's levels stand for, used or not.
  std::vector<int64_t> plane_starts;  ///< Of a stack: each plane's first point, and the end of the last.
  std::vector<double> depths;         ///< Of each plane, as FileSettings has them; or empty.
  bool dumps = false;                 ///< Light may be dumped wherever a pixel was left out, and beyond the picture.
  Drawing drawing;

  /// Which of the FileSettings had something to act on, and what their autos came to.
  struct {
    bool variable = false, table = false;
    const char* depth_kind = nullptr;      ///< In the setting's word, if there is a depth map.
    std::array<double, 2> depth_levels{};  ///< The values at the ends of its range.
  } took;
  std::string darkness;  ///< Why a picture gives no light, or empty. One frame of a film may.

  /// How many vertices a mesh's file stores, where instances and texture seams have made more positions of them.
  std::optional<int64_t> stored_points;
  int64_t dropped_rows = 0;        ///< Left out for a position that is not finite. One of the notes says so.
  std::vector<std::string> notes;  ///< Sentences for the user on how the file was read.

  [[nodiscard]] int64_t size() const { return std::ssize(positions); }

  [[nodiscard]] int planes() const { return plane_starts.empty() ? 1 : static_cast<int>(plane_starts.size()) - 1; }

  [[nodiscard]] int harmonic_count() const { return harmonic_degree * (harmonic_degree + 2); }

  /// A list of sources means nothing once it is rescaled, so it needs a unit.
  [[nodiscard]] bool is_source_list() const { return !amplitudes.empty() && !phases.empty(); }
};

/// What `holosum info` shows. For a field, `points` counts its texels, and the bounds are zero.
struct CloudSummary {
  int64_t points = 0;
  Cloud::Position min{}, max{};
  bool has_colour = false;           ///< Per point; a mesh's materials do not count.
  std::array<double, 3> mean_rgb{};  ///< From 0 to 255.
};

CloudSummary summarise(const Cloud& cloud);

}  // namespace holosum
