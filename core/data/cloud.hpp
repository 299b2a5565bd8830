// A scene as its file holds it, before it is placed.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/data/bulk.hpp"
#include "core/data/complex_array.hpp"
#include "core/data/picture.hpp"

namespace holosum {

inline constexpr int64_t kMostPoints = 500'000'000;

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

  /// Finite, and in the file's own unit and axes.
  Bulk<Position> positions;
  std::optional<double> metres_per_unit;  ///< Only if the file's header gives a unit.

  // Each of these is empty, or holds one finite value per position.
  Bulk<Colour> colours;
  Bulk<Normal> normals;  ///< Not always of unit length, and zero where unknown.
  Bulk<float> amplitudes;
  Bulk<float> phases;       ///< Radians.
  Bulk<float> wavelengths;  ///< Metres.
  Bulk<Uv> uvs;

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

  /// How many vertices a mesh's file stores, where instances and texture seams have made more positions of them.
  std::optional<int64_t> stored_points;
  int64_t dropped_rows = 0;        ///< Left out for a position that is not finite. One of the notes says so.
  std::vector<std::string> notes;  ///< Sentences for the user on how the file was read.

  [[nodiscard]] int64_t size() const { return std::ssize(positions); }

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
