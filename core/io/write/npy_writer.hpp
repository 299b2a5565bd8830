#pragma once

#include <string>

#include "core/base/complex.hpp"
#include "core/io/write/output_file.hpp"

namespace holosum {

/// A NumPy array of Complex or float, of shape (H, W), or (channels, H, W) where there are several. Its values may
/// come in pieces, in any order.
template <class Value>
class NpyWriter {
 public:
  NpyWriter(int64_t channels, int64_t height, int64_t width);

  [[nodiscard]] int64_t file_bytes() const { return offset_of(values_); }
  void write_header(OutputFile& file) const;
  /// `first` is (channel * height + row) * width + column.
  void write_values(OutputFile& file, int64_t first, std::span<const Value> values) const;
  [[nodiscard]] int64_t offset_of(int64_t value) const { return std::ssize(header_) + value * int64_t{sizeof(Value)}; }

 private:
  std::string header_;
  int64_t values_;
};

}  // namespace holosum
