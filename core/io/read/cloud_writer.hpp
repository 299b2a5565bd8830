#pragma once

#include <cstdint>
#include <mutex>
#include <span>

#include "core/data/cloud.hpp"
#include "core/data/colour_range.hpp"
#include "core/io/read/columns.hpp"
#include "core/io/read/input.hpp"

namespace holosum {

/// Throws if a count is past kMostPoints.
void check_point_count(int64_t count);

/// Fills a Cloud with the columns of a table, from many threads at once, and settles what only all of the values can
/// tell: the colours' scale, and whether there is any colour at all.
class CloudWriter {
 public:
  /// The caller has made sure that the file really holds `count` points.
  CloudWriter(const ColumnMap& mapping, int64_t count, Workers& workers);

  [[nodiscard]] const ColumnMap& mapping() const { return mapping_; }
  [[nodiscard]] int64_t size() const { return cloud_.size(); }

  /// One role's values, as the file has them, for the rows from `first` on.
  void put(int role, int64_t first, std::span<const double> values);

  /// Every row, from binary columns in the order that the mapping knows them.
  void put_all(std::span<const Strided> columns);

  /// Positions that are not finite are still there, since faces may count on their places.
  Cloud finish();

 private:
  void put_colour(int channel, int64_t first, std::span<const double> values);
  void put_packed_colour(int64_t first, std::span<const double> values);
  void widen(const ColourRange& range);
  [[nodiscard]] double white() const;
  void finish_colours();
  void finish_wavelengths();
  void finish_intensities();

  ColumnMap mapping_;
  Workers* workers_;
  Cloud cloud_;
  std::mutex mutex_;
  ColourRange colour_range_;
};

}  // namespace holosum
