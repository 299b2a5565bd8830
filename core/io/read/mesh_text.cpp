#include "core/io/read/mesh_text.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "core/io/read/delimited.hpp"
#include "core/io/read/records.hpp"
#include "core/io/read/text_points.hpp"

namespace holosum {
namespace {

/// Copies a text mesh line by line, with its vertices checked and, if they are far away, moved.
class Rewriter {
 public:
  explicit Rewriter(const SceneFile& file)
      : workers_(&file.workers), rest_(without_byte_order_mark(file.bytes)), ending_(line_ending(file.bytes)) {
    require_text(file.bytes);
    mesh_.rewritten.reserve(rest_.size() + 1);
    mesh_.vertices = 0;
  }

  /// The next line that is not empty or a comment.
  std::optional<std::string_view> next_line() {
    while (!rest_.empty()) {
      if (++lines_ % kBlockRows == 0) workers_->throw_if_stopped();
      if (const std::string_view line = take_line(rest_, ending_); is_row(line)) return trimmed(line);
    }
    return std::nullopt;
  }

  void keep(std::string_view line) { mesh_.rewritten.append(line).push_back('\n'); }

  /// `line` has x, y and z after its first `start` letters.
  void keep_vertex(std::string_view line, size_t start) {
    Cells cells(line.substr(start));
    Cloud::Position position{};
    for (double& value : position) value = take_number(cells, line, '.', "a vertex");
    check_point_count(++*mesh_.vertices);
    constexpr double kFar = 1000;
    const double distance = std::hypot(position[0], position[1], position[2]);
    if (mesh_.vertices == 1 && distance > kFar && std::isfinite(distance)) mesh_.origin = position;
    if (mesh_.origin == Cloud::Position{}) return keep(line);

    const Cloud::Position& origin = mesh_.origin;
    fmt::format_to(std::back_inserter(mesh_.rewritten), "{} {:.9g} {:.9g} {:.9g}", line.substr(0, start),
                   position[0] - origin[0], position[1] - origin[1], position[2] - origin[2]);
    while (cells.more()) mesh_.rewritten.append(" ").append(cells.next());
    keep("");
  }

  [[nodiscard]] int64_t vertices() const { return *mesh_.vertices; }

  CheckedMesh finish() {
    if (vertices() == 0) refuse("the file holds no vertices");
    return std::move(mesh_);
  }

 private:
  Workers* workers_;
  std::string_view rest_;
  char ending_;
  int64_t lines_ = 0;
  CheckedMesh mesh_;
};

bool starts_with_word(std::string_view line, std::string_view word) {
  return line.starts_with(word) && (line.size() == word.size() || is_blank(line[word.size()]));
}

CheckedMesh check_obj(const SceneFile& file) {
  Rewriter text(file);
  std::string_view highest_line;
  double highest = 0;
  while (const std::optional<std::string_view> line = text.next_line()) {
    if (starts_with_word(*line, "v")) {
      text.keep_vertex(*line, 1);
      continue;
    }
    text.keep(*line);
    if (!starts_with_word(*line, "f")) continue;
    for (Cells corners(line->substr(1)); corners.more();) {
      const std::string_view corner = corners.next();
      const double index = parse_number(corner.substr(0, corner.find('/'))).value_or(0);
      if (index > highest) std::tie(highest, highest_line) = std::pair(index, *line);
    }
  }
  if (highest > static_cast<double>(text.vertices())) {
    refuse_at(highest_line, "a face uses vertex {}, but the file has {}", highest, text.vertices());
  }
  return text.finish();
}

/// assimp leaves out an OFF face of more than nine corners, so those become fans. Returns how many faces were kept.
int64_t keep_off_face(std::string_view line, Rewriter& text, std::vector<int64_t>& corners) {
  Cells cells(line);
  const double count = take_number(cells, line, '.', "a face");
  for (corners.clear(); static_cast<double>(corners.size()) < count;) {
    const double index = take_number(cells, line, '.', "a face's vertex");
    if (!(index >= 0 && index < static_cast<double>(text.vertices()))) {
      refuse_at(line, "a face uses vertex {}, but the vertices run from 0 to {}", index, text.vertices() - 1);
    }
    corners.push_back(static_cast<int64_t>(index));
  }
  if (corners.size() < 3) return 0;
  if (corners.size() <= 9) {
    text.keep(line);
    return 1;
  }
  for (size_t last = 2; last < corners.size(); ++last) {
    text.keep(fmt::format("3 {} {} {}", corners[0], corners[last - 1], corners[last]));
  }
  return std::ssize(corners) - 2;
}

CheckedMesh check_off(const SceneFile& file) {
  Rewriter text(file);
  // The counts may have a line of their own, follow the keyword, or be glued to it as in ModelNet's "OFF490 518 0".
  std::string_view counts = text.next_line().value_or(file.bytes.substr(0, 0));
  std::string_view keyword = "OFF";
  if (const size_t start = counts.find(keyword); start != std::string_view::npos) {
    keyword = counts.substr(0, start + keyword.size());
    counts.remove_prefix(keyword.size());
    if (!is_row(counts)) counts = text.next_line().value_or(counts);
  }
  Cells cells(counts);
  const std::optional<int64_t> vertices = parse_count(cells.next()), faces = parse_count(cells.next());
  if (!vertices || !faces) refuse_at(counts, "an OFF file starts with its counts of vertices and faces");

  const auto row = [&](int64_t index, int64_t count, std::string_view what) {
    const std::optional<std::string_view> line = text.next_line();
    if (!line) refuse_at(counts, "the header counts {} {}, but the file is truncated after {}", count, what, index);
    return *line;
  };
  for (int64_t index = 0; index < *vertices; ++index) text.keep_vertex(row(index, *vertices, "vertices"), 0);
  std::vector<int64_t> corners;
  int64_t kept = 0;
  for (int64_t index = 0; index < *faces; ++index) kept += keep_off_face(row(index, *faces, "faces"), text, corners);
  if (kept == 0) text.keep("1 0");  // assimp wants a face, even of bare points.

  CheckedMesh mesh = text.finish();
  mesh.rewritten.insert(0, fmt::format("{}\n{} {} 0\n", keyword, *vertices, std::max(kept, int64_t{1})));
  return mesh;
}

CheckedMesh check_text_stl(const SceneFile& file) {
  Rewriter text(file);
  std::string_view last = file.bytes;
  while (const std::optional<std::string_view> line = text.next_line()) {
    last = *line;
    starts_with_word(last, "vertex") ? text.keep_vertex(last, 6) : text.keep(last);
  }
  if (!last.starts_with("end")) refuse_at(last, "the file is truncated: it ends without endsolid");
  return text.finish();
}

CheckedMesh check_stl(const SceneFile& file) {
  constexpr size_t kHeader = 84, kFacet = 50;
  // Binary files may start with "solid" too, but text has no zero byte.
  if (file.bytes.substr(0, 4096).find('\0') == std::string_view::npos) return check_text_stl(file);
  if (file.bytes.size() < kHeader) refuse("the file is truncated at byte {}, in its header", file.bytes.size());
  const int64_t facets = load<uint32_t>(&file.bytes[kHeader - 4]);
  require_records(file.bytes, file.bytes.substr(kHeader), facets, kFacet, "facets");
  const size_t size = kHeader + facets * kFacet;
  require_no_more_records(file.bytes, file.bytes.substr(size), kFacet);
  // assimp knows a binary file by its exact size.
  return {.rewritten = std::string(file.bytes.substr(0, size < file.bytes.size() ? size : 0))};
}

}  // namespace

CheckedMesh check_mesh(const SceneFile& file) {
  const std::string extension = file.extension();
  if (extension == ".obj") return check_obj(file);
  if (extension == ".off") return check_off(file);
  return extension == ".stl" ? check_stl(file) : CheckedMesh();
}

}  // namespace holosum
