// A PLY file's elements, one after another, from text or from binary.
#pragma once

#include <functional>
#include <memory>
#include <span>

#include "core/io/read/cloud_writer.hpp"
#include "core/io/read/ply_header.hpp"

namespace holosum {

/// One property of one row: a number, or a list of them.
struct PlyValues {
  Strided values;
  int64_t count = 0;
};

using PlyRow = std::span<const PlyValues>;

class PlyBody {
 public:
  virtual ~PlyBody() = default;

  // Each of these takes the next element, which `element` describes.
  virtual Cloud read_points(const PlyElement& element, const ColumnMap& mapping) = 0;
  /// An InputError from `visit` gets the row's place added.
  virtual void read_rows(const PlyElement& element, const std::function<void(PlyRow)>& visit) = 0;

  /// Throws if data is left after the last element.
  virtual void require_end() = 0;
};

std::unique_ptr<PlyBody> open_ply_body(const PlyHeader& header, std::string_view file, Workers& workers);

}  // namespace holosum
