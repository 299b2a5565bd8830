// The files of one frame, while its bands arrive in any order and from any process.
#pragma once

#include <list>
#include <optional>

#include "core/data/bulk.hpp"
#include "core/export/plan.hpp"
#include "core/io/write/npy_writer.hpp"
#include "core/io/write/tiff.hpp"
#include "core/pipeline/pipeline.hpp"

namespace holosum {

/// A band on the host, with only what some file needs.
struct BandData {
  Frame frame;
  Bulk<Complex> field;  ///< Channel after channel.
};

/// A TIFF or NPY is written in place, in its draft. For the formats that can only be written from the top, the draft
/// holds plain levels, or a MAT file's values, channel after channel, until all are there.
class BandFiles {
 public:
  BandFiles(Pipeline& pipeline, std::span<const PlannedFile> files);

  [[nodiscard]] bool need_field() const;
  [[nodiscard]] bool need_frame() const;
  [[nodiscard]] FrameShape shape_of(int64_t band) const;

  /// Makes the drafts that are not there. Unless they are to be kept, those that are there go first.
  void create(bool keep) const;
  void remove() const noexcept;

  /// Returns the checksum of what it wrote. Threads may write different bands at once.
  [[nodiscard]] uint32_t write(int64_t band, const BandData& data) const;
  /// The same checksum, of what the drafts hold now.
  [[nodiscard]] uint32_t checksum_of(int64_t band) const;

  /// Adds the whole files to `finished`. Only now do they get their headers.
  void finish(std::list<OutputFile>& finished) const;

 private:
  struct Extent {
    int64_t offset, bytes;
  };
  [[nodiscard]] FrameShape shape_in(const PlannedFile& file) const;
  [[nodiscard]] TiffWriter tiff(const PlannedFile& file) const;
  [[nodiscard]] std::vector<Extent> extents(const PlannedFile& file, int64_t band) const;
  void convert(const PlannedFile& file, OutputFile& output) const;

  Pipeline& pipeline_;
  Bands bands_;
  std::span<const PlannedFile> files_;
  FrameShape shape_;
  Pair pitch_;
  NpyWriter<Complex> npy_;
};

}  // namespace holosum
