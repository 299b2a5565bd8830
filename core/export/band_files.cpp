#include "core/export/band_files.hpp"

#include <numeric>

#include "core/io/write/checksum.hpp"
#include "core/io/write/mat_writer.hpp"

namespace holosum {
namespace {

using Draft = OutputFile::Draft;

bool is_array(const PlannedFile& file) { return holds_arrays(file.format); }

}  // namespace

BandFiles::BandFiles(Pipeline& pipeline, std::span<const PlannedFile> files)
    : pipeline_(pipeline),
      bands_(plan_bands(pipeline.settings())),
      files_(files),
      shape_(frame_shape(pipeline.modulation(), {.bits = frame_bits(pipeline.settings())})),
      pitch_{pipeline.modulation().grid.pitch_x, pipeline.modulation().grid.pitch_y},
      npy_(shape_.channels, shape_.height, shape_.width) {}

bool BandFiles::need_field() const { return std::ranges::any_of(files_, is_array); }
bool BandFiles::need_frame() const { return !std::ranges::all_of(files_, is_array); }

FrameShape BandFiles::shape_of(int64_t band) const {
  return {shape_.width, bands_.rows_of(band), shape_.channels, shape_.bits};
}

FrameShape BandFiles::shape_in(const PlannedFile& file) const {
  return {shape_.width, shape_.height, static_cast<int>(file.channels.size()), shape_.bits};
}

TiffWriter BandFiles::tiff(const PlannedFile& file) const {
  return {shape_in(file), pitch_, std::gcd(bands_.rows, TiffWriter::kTileSide)};
}

std::vector<BandFiles::Extent> BandFiles::extents(const PlannedFile& file, int64_t band) const {
  const int64_t first_row = bands_.first_row(band), rows = bands_.rows_of(band);
  if (file.format == FileFormat::kTiff) {
    const int64_t start = tiff(file).offset_of(first_row);
    return {{start, tiff(file).offset_of(first_row + rows) - start}};
  }
  const auto row_bytes = static_cast<int64_t>(shape_.width * (is_array(file) ? sizeof(Complex) : shape_.texel_bytes()));
  const int64_t start = is_array(file) ? npy_.offset_of(bands_.field_row(band) * shape_.width) : first_row * row_bytes;
  std::vector<Extent> planes(is_array(file) ? shape_.channels : file.channels.size());
  for (int64_t i = 0; i < std::ssize(planes); ++i)
    planes[i] = {start + i * shape_.height * row_bytes, rows * row_bytes};
  return planes;
}

void BandFiles::create(bool keep) const {
  if (!keep) remove();
  for (const PlannedFile& file : files_) OutputFile(file.path, Draft::kOpenOrCreate).leave();
}

void BandFiles::remove() const noexcept {
  for (const PlannedFile& file : files_) remove_draft(file.path);
}

uint32_t BandFiles::write(int64_t band, const BandData& data) const {
  std::vector<uint32_t> sums;
  for (const PlannedFile& file : files_) {
    OutputFile draft(file.path, Draft::kOpen);
    if (file.format == FileFormat::kTiff) {
      tiff(file).write_rows(draft, bands_.first_row(band), raster_of(data.frame, file.channels));
    } else {
      for (int plane = 0; const auto& [offset, bytes] : extents(file, band)) {
        draft.seek(offset);
        draft.write(is_array(file) ? std::as_bytes(std::span(data.field)).subspan(plane * bytes, bytes)
                                   : std::as_bytes(data.frame.channel(file.channels[plane])));
        ++plane;
      }
    }
    draft.leave();
    sums.push_back(draft.checksum());
  }
  return checksum(0, sums);
}

uint32_t BandFiles::checksum_of(int64_t band) const {
  constexpr int64_t kPieceBytes = 1 << 20;
  std::vector<std::byte> buffer(kPieceBytes);
  std::vector<uint32_t> sums;
  for (const PlannedFile& file : files_) {
    OutputFile draft(file.path, Draft::kOpen);
    uint32_t& sum = sums.emplace_back();
    for (const auto& [offset, bytes] : extents(file, band)) {
      for (int64_t done = 0; done < bytes; done += kPieceBytes) {
        const auto piece = std::span(buffer).first(std::min(kPieceBytes, bytes - done));
        if (draft.read(offset + done, piece)) sum = checksum(sum, piece);
      }
    }
  }
  return checksum(0, sums);
}

void BandFiles::convert(const PlannedFile& file, OutputFile& output) const {
  OutputFile draft(file.path, Draft::kOpen);
  const auto read_back = [&](int64_t offset, std::span<std::byte> bytes) {
    if (!draft.read(offset, bytes)) throw std::runtime_error("cannot read back " + draft_of(file.path).string());
  };
  if (is_array(file)) {
    Bulk<Complex> field(shape_.channels * shape_.height * shape_.width);
    read_back(npy_.offset_of(0), std::as_writable_bytes(std::span(field)));
    return write_mat<Complex>(output, field, shape_.height, shape_.width);
  }
  Frame levels{shape_in(file)};
  // CSV has no limit on its size, but its lines can be added a band at a time.
  const int64_t step = file.format == FileFormat::kCsv ? bands_.rows : shape_.height;
  for (int64_t row = 0; row < shape_.height; row += step) {
    levels.shape.height = std::min(step, shape_.height - row);
    levels.bytes.resize(levels.shape.bytes());
    read_back(row * shape_.width * static_cast<int64_t>(shape_.texel_bytes()),
              std::as_writable_bytes(std::span(levels.bytes)));
    constexpr std::array kInOrder{0, 1, 2};
    write_image(output, raster_of(levels, std::span(kInOrder).first(file.channels.size())), pitch_,
                pipeline_.settings().controller, row);
  }
}

void BandFiles::finish(std::list<OutputFile>& finished) const {
  for (const PlannedFile& file : files_) {
    if (file.format == FileFormat::kNpy) {
      npy_.write_header(finished.emplace_back(file.path, Draft::kOpen));
    } else if (file.format == FileFormat::kTiff) {
      tiff(file).write_header(finished.emplace_back(file.path, Draft::kOpen));
    } else {
      convert(file, finished.emplace_back(file.path));
    }
    finished.back().close();
  }
}

}  // namespace holosum
