// What the middle view sees of a model, in each texel's column: a mesh's faces, a picture's surface or a cloud's discs.
#pragma once

#include <glm/mat2x2.hpp>

#include "core/scene/batches.hpp"
#include "core/scene/sampled_mesh.hpp"
#include "core/scene/screen.hpp"

namespace holosum {

struct Look {
  PlacedModel model;
  Screen screen;
  Tint tint;
  Seen* sight;
  float nearness = 1;  ///< With -1, a texel goes to the farthest of the points.

  [[nodiscard]] HOLOSUM_HD float light_of(int64_t point) const {
    return square(model.points.paint.amplitude(point, tint));
  }
  [[nodiscard]] HOLOSUM_HD vec3 place_of(int64_t point) const { return screen.project(model.points.positions[point]); }

  /// visit(texel, share) over a disc, where `share` is the squared distance from its centre over the radius's.
  template <class Visit>
  HOLOSUM_HD void over_disc(const vec3& centre, float radius, Visit visit) const {
    const glm::ivec2 rows = Screen::between(centre.y - radius, centre.y + radius, screen.height);
    const glm::ivec2 columns = Screen::between(centre.x - radius, centre.x + radius, screen.width);
    for (int row = rows[0]; row < rows[1]; ++row) {
      for (int column = columns[0]; column < columns[1]; ++column) {
        const float share = (square(column - centre.x) + square(row - centre.y)) / square(radius);
        if (share < 1) visit(int64_t{row} * screen.width + column, share);
      }
    }
  }
};

/// A triangle on the screen.
struct Facet {
  vec3 a, b, c;

  HOLOSUM_HD Facet(const Mesh& mesh, int64_t triangle, const Screen& screen)
      : a(screen.project(mesh.positions[mesh.triangles[triangle][0]])),
        b(screen.project(mesh.positions[mesh.triangles[triangle][1]])),
        c(screen.project(mesh.positions[mesh.triangles[triangle][2]])) {}

  /// Where a row enters and leaves it. Two triangles find the same place on the edge that they share: no crack opens.
  [[nodiscard]] HOLOSUM_HD vec2 crossing(float row) const {
    vec2 span(std::numeric_limits<float>::max(), std::numeric_limits<float>::lowest());
    const auto cross = [&](const vec3& p, const vec3& q) {
      const vec3 top = p.y < q.y ? p : q, bottom = p.y < q.y ? q : p;
      if (row < top.y || row > bottom.y || top.y == bottom.y) return;
      const float x = top.x + (row - top.y) / (bottom.y - top.y) * (bottom.x - top.x);
      span = {smaller(span[0], x - kOverlap), larger(span[1], x + kOverlap)};
    };
    cross(a, b);
    cross(b, c);
    cross(c, a);
    return span;
  }

  [[nodiscard]] HOLOSUM_HD float twice_area() const { return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x); }

  /// Of the corners, for a texel inside.
  [[nodiscard]] HOLOSUM_HD vec3 weights(float column, float row) const {
    const float x = column - a.x, y = row - a.y;
    const float of_b = smaller(larger((x * (c.y - a.y) - y * (c.x - a.x)) / twice_area(), 0), 1);
    const float of_c = smaller(larger((y * (b.x - a.x) - x * (b.y - a.y)) / twice_area(), 0), 1 - of_b);
    return {1 - of_b - of_c, of_b, of_c};
  }

  static constexpr float kOverlap = 1e-3F;
};

struct Larger {
  HOLOSUM_HD float operator()(float a, float b) const { return larger(a, b); }
};

template <class Executor>
class Onlooker {
 public:
  explicit Onlooker(const Executor& executor) : executor_(executor) {}

  void see_mesh(const Look& look, const Mesh& mesh, const std::stop_token& stop) {
    const Screen screen = look.screen;
    const Nearest nearest{cleared(keys_, screen)};
    // A triangle's rows are dealt among several threads, so that a large one holds up none for long.
    const int64_t triangles = std::ssize(mesh.triangles);
    const auto hands = static_cast<int>(std::clamp<int64_t>(kThreads / triangles, 16, 1024));
    for_each_in_batches(executor_, "draw faces", triangles * hands, 16 * kThreads, stop, [=] HOLOSUM_HD(int64_t i) {
      const int64_t triangle = i / hands;
      const Facet facet(mesh, triangle, screen);
      const Box<float> box = Box<float>{facet.a, facet.a} + Box<float>{facet.b, facet.b} + Box<float>{facet.c, facet.c};
      const glm::ivec2 rows = Screen::between(box.min.y, box.max.y, screen.height);
      if (facet.twice_area() == 0) return;
      for (int row = rows[0] + static_cast<int>(i % hands); row < rows[1]; row += hands) {
        const vec2 span = facet.crossing(row);
        const glm::ivec2 columns = Screen::between(span[0], span[1], screen.width);
        for (int column = columns[0]; column < columns[1]; ++column) {
          const vec3 local = mesh.position(triangle, facet.weights(column, row));
          if (look.model.drop_outliers && !look.model.fence.holds(local)) continue;
          nearest.offer(int64_t{row} * screen.width + column, (look.model.pose.view * local).z, triangle);
        }
      }
    });
    executor_.for_each("see faces", screen.width, screen.height, [=] HOLOSUM_HD(int64_t column, int64_t row) {
      const int64_t texel = row * screen.width + column, triangle = nearest[texel];
      look.sight[texel] = {};
      if (triangle < 0) return;
      const SurfaceSample sample = mesh.at(triangle, Facet(mesh, triangle, screen).weights(column, row));
      const float brightness = look.model.shading_of(sample.face, sample.normal).brightness;
      look.sight[texel] = {screen.project(sample.position).z,
                           brightness * larger(glm::dot(sample.colour, look.tint.response), 0)};
    });
  }

  /// A texel has the depth of the nearest pixel, and the mean light under a tent as wide as a pixel or a texel.
  void see_picture(const Look& look, const Cloud& cloud, int plane, const LocalSpace& space) {
    const Screen screen = look.screen;
    const auto width = static_cast<int>(cloud.picture_size[0]), height = static_cast<int>(cloud.picture_size[1]);
    // A pixel's column and row are corner + step * local.
    const dvec2 step(space.unit, -space.unit);
    const dvec2 corner(0.5 * (width - 1) + space.centre.x, 0.5 * (height - 1) - space.centre.y);
    pixels_.resize(int64_t{width} * height);
    int* const points = pixels_.data();
    if (std::exchange(numbered_plane_, plane) != plane) {
      const int64_t start = cloud.planes() > 1 ? cloud.plane_starts[plane] : 0;
      const int64_t end = cloud.planes() > 1 ? cloud.plane_starts[plane + 1] : cloud.size();
      executor_.memory().fill(points, std::byte{0xFF}, pixels_.span().size_bytes());
      executor_.for_each("number pixels", end - start, [=] HOLOSUM_HD(int64_t within) {
        const int64_t i = start + within;
        const dvec2 at = corner + step * dvec2(look.model.points.positions[i]) + 0.5;
        points[static_cast<int64_t>(at.y) * width + static_cast<int64_t>(at.x)] = static_cast<int>(i);
      });
    }
    const glm::dmat2 to_pixels = glm::dmat2(step.x, 0, 0, step.y) * glm::inverse(glm::dmat2(dmat3(screen.linear)));
    const vec2 across(to_pixels[0]), down(to_pixels[1]), first(corner - to_pixels * dvec2(screen.origin));
    const vec2 radius(larger(std::hypot(across.x, down.x), 1), larger(std::hypot(across.y, down.y), 1));
    executor_.for_each("see picture", screen.width, screen.height, [=] HOLOSUM_HD(int64_t column, int64_t row) {
      Seen& seen = look.sight[row * screen.width + column];
      seen = {};
      const vec2 at = first + static_cast<float>(column) * across + static_cast<float>(row) * down;
      const vec2 own = glm::floor(at + 0.5F);
      if (!(own.x >= 0 && own.x < width && own.y >= 0 && own.y < height)) return;
      const int point = points[static_cast<int64_t>(own.y) * width + static_cast<int64_t>(own.x)];
      if (point < 0) return;
      const glm::ivec2 rows = Screen::between(at.y - radius.y, at.y + radius.y, height);
      const glm::ivec2 columns = Screen::between(at.x - radius.x, at.x + radius.x, width);
      float light = 0, weights = 0;
      for (int y = rows[0]; y < rows[1]; ++y) {
        for (int x = columns[0]; x < columns[1]; ++x) {
          const int other = points[int64_t{y} * width + x];
          const float weight = (1 - fabsf(x - at.x) / radius.x) * (1 - fabsf(y - at.y) / radius.y);
          if (other < 0 || weight < kRounding) continue;
          light += weight * look.light_of(other);
          weights += weight;
        }
      }
      seen = {look.place_of(point).z, light / weights};
    });
  }

  /// Whether a third of the points' light lies in texels that have been found empty. A surface that is under a texel
  /// wide passes between the texels' centres.
  [[nodiscard]] bool is_too_thin(const Look& look) const {
    constexpr int64_t kMostPicks = 1 << 16;
    const int64_t count = std::ssize(look.model.points.positions), picks = std::min(count, kMostPicks);
    const auto missed_and_all = [=] HOLOSUM_HD(int64_t number) {
      const int64_t i = pick(number, picks, count);
      const vec2 at = glm::floor(vec2(look.place_of(i)) + 0.5F);
      if (!(at.x >= 0 && at.x < look.screen.width && at.y >= 0 && at.y < look.screen.height)) return vec2(0);
      // Unshaded, the faces along a solid's outline would count for as much as those that fill it.
      const ModelPoints& points = look.model.points;
      const vec3 face = look.model.shade || points.faces.empty() ? vec3(0) : look.model.pose.view * points.faces[i];
      const float light = look.model.light(i) * shading(face, face).foreshortening;
      const Seen seen = look.sight[static_cast<int64_t>(at.y) * look.screen.width + static_cast<int64_t>(at.x)];
      return vec2(seen.is_something() ? 0 : light, light);
    };
    const vec2 light = executor_.reduce("find missed light", picks, vec2(0), missed_and_all, Add{});
    return 3 * light[0] > light[1];
  }

  /// Each point is a cone, so that of two neighbours on a surface the closer one takes a texel.
  void see_points(const Look& look, const Discs& discs, const std::stop_token& stop) {
    const Screen screen = look.screen;
    const int64_t count = std::ssize(look.model.points.positions);
    const Nearest nearest{cleared(keys_, screen)};
    uint64_t* const sums = discs.opaque ? nullptr : cleared(sums_, screen);
    const auto light_of = [=] HOLOSUM_HD(int64_t i) { return look.light_of(i); };
    const float brightest = discs.opaque ? 0 : executor_.reduce("brightest point", count, 0.0F, light_of, Larger{});
    const float quantum = larger(brightest * 0x1p-30F, std::numeric_limits<float>::min());
    const auto batch = static_cast<int64_t>(64 * kThreads / square(discs.most + 1));
    for_each_in_batches(executor_, "draw points", count, batch, stop, [=] HOLOSUM_HD(int64_t i) {
      if (look.model.lights[i] == 0) return;
      const vec3 centre = look.place_of(i);
      const float radius = discs.radius(look.model.points.spacing(i));
      const float z = look.nearness * (look.model.pose.view * look.model.points.positions[i]).z;
      const float fall = kSlope * radius / screen.texels_per_unit;
      look.over_disc(centre, radius,
                     [&](int64_t texel, float share) { nearest.offer(texel, z - fall * sqrtf(share), i); });
      if (sums == nullptr) return;
      float weights = 0;
      look.over_disc(centre, radius, [&](int64_t, float share) { weights += square(1 - share); });
      const float light = square(look.model.lights[i]) * look.light_of(i) / quantum;
      look.over_disc(centre, radius, [&](int64_t texel, float share) {
        add_shared(sums[texel], static_cast<uint64_t>(light * (square(1 - share) / weights)));
      });
    });
    executor_.for_each("see points", std::ssize(keys_), [=] HOLOSUM_HD(int64_t texel) {
      const int64_t i = nearest[texel];
      look.sight[texel] = {};
      if (i < 0) return;
      const float light =
          sums != nullptr ? sums[texel] * quantum : look.light_of(i) * look.model.shading_of(i).brightness;
      look.sight[texel] = {look.place_of(i).z, light};
    });
  }

 private:
  static constexpr int64_t kThreads = 1 << 20;
  static constexpr float kSlope = 2, kRounding = 1e-3F;

  static uint64_t* cleared(Buffer<uint64_t>& buffer, const Screen& screen) {
    buffer.resize(int64_t{screen.width} * screen.height);
    buffer.zero();
    return buffer.data();
  }

  Executor executor_;
  Buffer<uint64_t> keys_{executor_.memory()}, sums_{executor_.memory()};
  Buffer<int> pixels_{executor_.memory()};  ///< The point at each of a picture's pixels, or -1.
  int numbered_plane_ = -1;
};

}  // namespace holosum
