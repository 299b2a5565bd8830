#include "core/io/write/image.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <charconv>
#include <ranges>

#include "core/base/error.hpp"
#include "core/io/write/encoders.hpp"
#include "core/io/write/mat_writer.hpp"
#include "core/io/write/tiff.hpp"
#include "core/settings/text.hpp"

namespace holosum {
namespace {

/// stb_image_write counts bytes in an int, and programs that read BMP do too.
constexpr int64_t kMostImageBytes = 2'000'000'000;
/// libpng, and so most programs, refuse a longer side.
constexpr int64_t kLongestPngSide = 1'000'000;

/// Santec's form numbers its columns and its rows.
void write_csv(OutputFile& file, const Raster& raster, bool numbered, int64_t first_row) {
  constexpr int64_t kLongestCell = 6, kLongestNumber = 20;
  const Levels levels{const_cast<uint8_t*>(raster.planes[0]), raster.shape.bits > 8};
  const int64_t width = raster.shape.width;
  if (numbered && first_row == 0)
    file.write(fmt::format("Y/X,{}\n", fmt::join(std::views::iota(int64_t{0}, width), ",")));
  std::string line(kLongestNumber + width * kLongestCell, '\0');
  for (int64_t row = 0; row < raster.shape.height; ++row) {
    char* end = numbered ? fmt::format_to(line.data(), "{},", first_row + row) : line.data();
    for (int64_t column = 0; column < width; ++column) {
      end = std::to_chars(end, end + kLongestCell, levels.get(row * width + column)).ptr;
      *end++ = column + 1 < width ? ',' : '\n';
    }
    file.write(std::string_view(line.data(), end));
  }
}

}  // namespace

FileFormat format_of(const std::filesystem::path& file) {
  const std::string extension = typed::keyword(file.extension().string());
  if (extension == ".png") return FileFormat::kPng;
  if (extension == ".bmp") return FileFormat::kBmp;
  if (extension == ".tif" || extension == ".tiff") return FileFormat::kTiff;
  if (extension == ".csv") return FileFormat::kCsv;
  if (extension == ".npy") return FileFormat::kNpy;
  if (extension == ".mat") return FileFormat::kMat;
  throw InputError(fmt::format("{}: the name must end in .png, .bmp, .tif, .csv, .npy or .mat", file.string()));
}

void check_format_holds(const std::filesystem::path& file, const FrameShape& shape) {
  const FileFormat format = format_of(file);
  if (format == FileFormat::kMat && shape.width * shape.height * shape.channels > kMostMatBytes / (shape.bits / 8)) {
    throw InputError(fmt::format("{}: {}x{} passes the limit of 2 GB for a MAT variable; use .npy", file.string(),
                                 shape.width, shape.height));
  }
  if (format != FileFormat::kPng && format != FileFormat::kBmp) return;
  if (format == FileFormat::kBmp && shape.bits > 8) {
    throw InputError(fmt::format("{}: BMP cannot hold {} bits; use PNG, TIFF or CSV", file.string(), shape.bits));
  }
  constexpr int64_t kRowOverhead = 4;
  if ((packed_row_bytes(shape) + kRowOverhead) * shape.height > kMostImageBytes ||
      (format == FileFormat::kPng && std::max(shape.width, shape.height) > kLongestPngSide)) {
    throw InputError(fmt::format("{}: {}x{} is too large for {}; use TIFF (.tif)", file.string(), shape.width,
                                 shape.height, format == FileFormat::kPng ? "PNG" : "BMP"));
  }
}

void write_image(OutputFile& file, const Raster& raster, std::array<double, 2> pitch, Controller controller,
                 int64_t first_row) {
  check_format_holds(file.name(), raster.shape);
  switch (format_of(file.name())) {
    case FileFormat::kPng:
      return write_png(file, raster);
    case FileFormat::kBmp:
      return write_bmp(file, raster, pitch);
    case FileFormat::kCsv:
      return write_csv(file, raster, controller == Controller::kSantec, first_row);
    case FileFormat::kTiff: {
      const TiffWriter tiff(raster.shape, pitch);
      tiff.write_header(file);
      return tiff.write_rows(file, 0, raster);
    }
    case FileFormat::kNpy:
    case FileFormat::kMat:
      throw std::logic_error("NPY and MAT hold fields and intensities, not grey levels");
  }
}

}  // namespace holosum
