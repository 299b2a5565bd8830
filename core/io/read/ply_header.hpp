#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/io/read/columns.hpp"

namespace holosum {

struct PlyElement {
  std::string name;
  int64_t count = 0;
  std::vector<Column> properties;
  std::string_view line;  ///< Where the header declares it.

  /// The property's index, or -1.
  [[nodiscard]] int find(std::string_view property) const;
  [[nodiscard]] bool has_lists() const;
};

struct PlyHeader {
  bool ascii = false, big_endian = false;
  char ending = '\n';
  std::vector<PlyElement> elements;
  std::vector<std::string> texture_files;
  std::string_view body;

  [[nodiscard]] const PlyElement* find(std::string_view element) const;
};

/// The result has a vertex element whose count is within the limit.
PlyHeader parse_ply_header(std::string_view bytes);

}  // namespace holosum
