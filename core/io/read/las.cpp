// LAS 1.0 to 1.4, read in place, and LAZ through LASzip.
#include <laszip/laszip_api.h>

#include <algorithm>
#include <istream>
#include <memory>
#include <streambuf>

#include "core/io/read/cloud_writer.hpp"
#include "core/io/read/formats.hpp"
#include "core/io/read/records.hpp"
#include "core/io/read/tidy.hpp"

namespace holosum {
namespace {

struct PointFormat {
  int size, colour_offset;  // The offset is 0 where there is no colour.
};

constexpr auto kPointFormats = std::to_array<PointFormat>(
    {{20, 0}, {28, 0}, {26, 20}, {34, 28}, {57, 0}, {63, 28}, {30, 0}, {36, 30}, {38, 30}, {59, 0}, {67, 30}});

struct LasHeader {
  int64_t points = 0, data_offset = 0, record_size = 0;
  PointFormat format{};
  bool compressed = false;
  uint8_t withheld_bit = 0;  ///< In byte 15 of a record. Withheld means deleted.
  ColumnMap mapping;
};

/// The offsets are those of the public header block in the ASPRS specification.
LasHeader parse_header(std::string_view bytes) {
  if (!bytes.starts_with("LASF")) refuse("a LAS file starts with \"LASF\"");
  const bool long_header = bytes.size() > 25 && bytes[25] >= 4;
  if (bytes.size() < (long_header ? 375 : 227)) refuse("the file is truncated at byte {}, in its header", bytes.size());

  const auto format = load<uint8_t>(&bytes[104]);
  if ((format & 63U) >= kPointFormats.size()) refuse("point format {}, at byte 104, is not one of LAS's", format & 63);
  LasHeader header{.points = load<uint32_t>(&bytes[107]),
                   .data_offset = load<uint32_t>(&bytes[96]),
                   .record_size = load<uint16_t>(&bytes[105]),
                   .format = kPointFormats[format & 63],
                   .compressed = format > 63,
                   .withheld_bit = static_cast<uint8_t>((format & 63) < 6 ? 128 : 4)};
  // In LAS 1.0, that whole byte is the class.
  if (bytes[24] == 1 && bytes[25] == 0) header.withheld_bit = 0;
  if (long_header && load<int64_t>(&bytes[247]) > 0) header.points = load<int64_t>(&bytes[247]);
  if (header.points == 0) refuse("the file holds no points");
  check_point_count(header.points);
  if (header.record_size < header.format.size) {
    refuse("the record length at byte 105 is {}, too short for point format {}", header.record_size, format & 63);
  }
  for (int axis = 0; axis < 3; ++axis) {
    header.mapping.sources[kRoleX + axis] = {axis, Scalar::kInt32, load<double>(&bytes[131 + 8 * axis]),
                                             load<double>(&bytes[155 + 8 * axis])};
    const ColumnMap::Source& source = header.mapping.sources[kRoleX + axis];
    if (!std::isfinite(std::abs(source.scale) * 0x1p31 + std::abs(source.offset))) {
      refuse("the scale at byte {} or its offset is not finite", 131 + 8 * axis);
    }
    if (header.format.colour_offset != 0) header.mapping.sources[kRoleRed + axis] = {3 + axis, Scalar::kUint16};
  }
  return header;
}

Cloud read_records(const LasHeader& header, const SceneFile& file) {
  const std::string_view data = file.bytes.substr(std::min(header.data_offset, std::ssize(file.bytes)));
  require_records(file.bytes, data, header.points, header.record_size, "points");
  std::array<Strided, 6> columns;
  for (size_t axis = 0; axis < 3; ++axis) {
    columns[axis] = {&data[4 * axis], header.record_size, Scalar::kInt32};
    columns[3 + axis] = {&data[header.format.colour_offset + 2 * axis], header.record_size, Scalar::kUint16};
  }
  CloudWriter writer(header.mapping, header.points, file.workers);
  writer.put_all(columns);
  Cloud cloud = writer.finish();
  file.workers.for_each_block(header.points, [&](int64_t first, int64_t count) {
    for (int64_t i = first; i < first + count; ++i) {
      if ((data[i * header.record_size + 15] & header.withheld_bit) != 0) cloud.positions[i][0] = kNowhere;
    }
  });
  return cloud;
}

class MemoryBuffer final : public std::streambuf {
 public:
  explicit MemoryBuffer(std::string_view bytes) {
    char* const start = const_cast<char*>(bytes.data());
    setg(start, start, start + bytes.size());
  }

 protected:
  pos_type seekoff(off_type offset, std::ios::seekdir from, std::ios::openmode /*mode*/) override {
    const off_type size = egptr() - eback();
    const off_type origin = from == std::ios::beg ? 0 : from == std::ios::cur ? gptr() - eback() : size;
    if (offset < -origin || offset > size - origin) return -1;
    setg(eback(), eback() + origin + offset, egptr());
    return origin + offset;
  }

  pos_type seekpos(pos_type position, std::ios::openmode mode) override {
    return seekoff(position, std::ios::beg, mode);
  }
};

class LazReader {
 public:
  LazReader(std::string_view bytes, int64_t first) : buffer_(bytes), stream_(&buffer_), index_(first) {
    laszip_POINTER handle = nullptr;
    if (laszip_create(&handle) != 0) throw std::bad_alloc();
    handle_.reset(handle);
    laszip_BOOL compressed = 0;
    check(laszip_decompress_selective(
        handle, laszip_DECOMPRESS_SELECTIVE_Z | laszip_DECOMPRESS_SELECTIVE_RGB | laszip_DECOMPRESS_SELECTIVE_FLAGS));
    check(laszip_open_reader_stream(handle, stream_, &compressed));
    check(laszip_get_point_pointer(handle, &point_));
    if (first > 0) check(laszip_seek_point(handle, first));
  }

  const laszip_point& next() {
    check(laszip_read_point(handle_.get()));
    ++index_;
    return *point_;
  }

 private:
  struct Close {
    void operator()(laszip_POINTER handle) const {
      laszip_close_reader(handle);
      laszip_destroy(handle);
    }
  };

  void check(laszip_I32 status) const {
    if (status == 0) return;
    laszip_CHAR* message = nullptr;
    laszip_get_error(handle_.get(), &message);
    refuse("the compressed data is truncated or damaged by point {}; LASzip says {}", index_ + 1,
           excerpt(message != nullptr ? message : ""));
  }

  MemoryBuffer buffer_;
  std::istream stream_;
  std::unique_ptr<void, Close> handle_;
  laszip_point* point_ = nullptr;
  int64_t index_;
};

void decompress(const LasHeader& header, const SceneFile& file, int64_t begin, int64_t end, CloudWriter& writer) {
  LazReader reader(file.bytes, begin);
  std::array<std::array<double, kBlockRows>, kRoleBlue + 1> values;
  for (int64_t first = begin; first < end; first += kBlockRows) {
    file.workers.throw_if_stopped();
    const int64_t count = std::min(kBlockRows, end - first);
    for (int64_t i = 0; i < count; ++i) {
      const laszip_point& point = reader.next();
      values[kRoleX][i] = point.withheld_flag != 0 && header.withheld_bit != 0 ? kNowhere : point.X;
      values[kRoleY][i] = point.Y;
      values[kRoleZ][i] = point.Z;
      for (int channel = 0; channel < 3; ++channel) values[kRoleRed + channel][i] = point.rgb[channel];
    }
    for (int role = kRoleX; role <= kRoleBlue; ++role) {
      if (writer.mapping().has(role)) writer.put(role, first, std::span(values[role]).first(count));
    }
  }
}

/// Points per chunk, from LASzip's variable-length record; nothing if the chunks vary or there are none.
std::optional<int64_t> chunk_size(std::string_view bytes) {
  constexpr size_t kRecordHeader = 54;
  const size_t user = bytes.substr(0, load<uint32_t>(&bytes[96])).find("laszip encoded");
  const size_t record = user - 2 + kRecordHeader;
  if (user == std::string_view::npos || record + 16 > bytes.size()) refuse("the LAZ header is truncated or damaged");
  const bool chunked = load<uint16_t>(&bytes[record]) > 1;
  const auto size = load<int32_t>(&bytes[record + 12]);
  return chunked && size > 0 ? std::optional<int64_t>(size) : std::nullopt;
}

/// LASzip crashes when it seeks past its table of chunks, so that table has to agree with the header.
void check_chunks(const LasHeader& header, int64_t chunks, std::string_view bytes) {
  const int64_t last = std::ssize(bytes) - 8;
  int64_t table = header.data_offset <= last ? load<int64_t>(&bytes[header.data_offset]) : header.data_offset;
  if (table == -1) table = load<int64_t>(&bytes[last]);  // From a writer that could not seek.
  if (table <= header.data_offset || table > last) {
    refuse("the file is truncated: it ends at byte {}, without its table of chunks", bytes.size());
  }
  // Each chunk starts with one point as it is.
  if (load<uint32_t>(&bytes[table + 4]) != chunks || chunks * header.record_size > table) {
    refuse("the header counts {} points, which the table of chunks at byte {} contradicts", header.points, table);
  }
}

Cloud read_compressed(const LasHeader& header, const SceneFile& file) {
  const std::optional<int64_t> size = chunk_size(file.bytes);
  const int64_t chunk = size.value_or(header.points);
  const int64_t chunks = (header.points + chunk - 1) / chunk;
  if (size) check_chunks(header, chunks, file.bytes);
  // Scans take several bytes per point. A count past that is believed only once the points have been read.
  if (header.points > std::ssize(file.bytes)) {
    LazReader reader(file.bytes, 0);
    for (int64_t point = 0; point < header.points; ++point) {
      file.workers.throw_if_stopped();
      reader.next();
    }
  }

  const int64_t jobs = std::min<int64_t>(chunks, file.workers.size());
  const auto start = [&](int64_t job) { return std::min(header.points, job * chunks / jobs * chunk); };
  CloudWriter writer(header.mapping, header.points, file.workers);
  file.workers.run(jobs, [&](int64_t job) { decompress(header, file, start(job), start(job + 1), writer); });
  return writer.finish();
}

}  // namespace

void check_las_header(std::string_view start) { parse_header(start); }

Cloud read_las(const SceneFile& file) {
  const LasHeader header = parse_header(file.bytes);
  Cloud cloud = header.compressed ? read_compressed(header, file) : read_records(header, file);
  drop_unplaced(cloud, file.workers, "for being flagged as withheld");
  return cloud;
}

}  // namespace holosum
