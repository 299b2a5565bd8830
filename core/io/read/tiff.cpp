#include <tiffio.h>

#include <algorithm>
#include <cstdarg>
#include <cstdio>
#include <memory>
#include <vector>

#include "core/io/read/input.hpp"
#include "core/io/read/parts.hpp"
#include "core/io/read/picture_codecs.hpp"
#include "core/io/read/scalar.hpp"

namespace holosum {
namespace {

/// A file, and the last error about it, as libtiff's callbacks see them.
struct Input {
  toff_t size = 0;
  std::function<size_t(char* to, size_t count, toff_t position)> copy;
  toff_t position = 0;
  std::array<char, 256> error{"the data is truncated or damaged"};

  static Input& of(void* handle) { return *static_cast<Input*>(handle); }

  static tmsize_t read(thandle_t handle, void* to, tmsize_t count) {
    Input& source = of(handle);
    if (source.position >= source.size) return 0;
    const size_t copied = source.copy(static_cast<char*>(to), count, source.position);
    source.position += copied;
    return static_cast<tmsize_t>(copied);
  }

  static toff_t seek(thandle_t handle, toff_t offset, int from) {
    Input& source = of(handle);
    return source.position = offset + (from == SEEK_SET ? 0 : from == SEEK_CUR ? source.position : source.size);
  }

  static int on_error(TIFF* /*tiff*/, void* handle, const char* /*module*/, const char* format, va_list arguments) {
    std::vsnprintf(of(handle).error.data(), of(handle).error.size(), format, arguments);
    return 1;
  }
};

class TiffReader {
 public:
  explicit TiffReader(std::string_view bytes)
      : TiffReader(
            Input{bytes.size(), [bytes](char* to, size_t count, toff_t at) { return bytes.copy(to, count, at); }}) {}

  explicit TiffReader(Input source) : source_(std::move(source)) {
    const std::unique_ptr<TIFFOpenOptions, void (*)(TIFFOpenOptions*)> options(TIFFOpenOptionsAlloc(),
                                                                               TIFFOpenOptionsFree);
    TIFFOpenOptionsSetErrorHandlerExtR(options.get(), Input::on_error, &source_);
    TIFFOpenOptionsSetWarningHandlerExtR(
        options.get(), [](TIFF*, void*, const char*, const char*, va_list) { return 1; }, nullptr);
    tiff_.reset(TIFFClientOpenExt(
        "TIFF", "rm", &source_, Input::read, [](thandle_t, void*, tmsize_t) { return tmsize_t{0}; }, Input::seek,
        [](thandle_t) { return 0; }, [](thandle_t handle) { return Input::of(handle).size; }, nullptr, nullptr,
        options.get()));
    if (!tiff_) fail();
  }

  Picture read(PictureTags& tags) {
    const int64_t width = field<uint32_t>(TIFFTAG_IMAGEWIDTH), height = field<uint32_t>(TIFFTAG_IMAGELENGTH);
    const int bits = field<uint16_t>(TIFFTAG_BITSPERSAMPLE), channels = field<uint16_t>(TIFFTAG_SAMPLESPERPIXEL);
    const int model = field<uint16_t>(TIFFTAG_PHOTOMETRIC);
    if (has_numbers()) {
      refuse("the TIFF holds floating-point or {}-bit samples; save it with 8 or 16 bits", bits);
    }
    const bool grey = (model == PHOTOMETRIC_MINISBLACK || model == PHOTOMETRIC_MINISWHITE) && channels <= 2;
    const bool rgb = model == PHOTOMETRIC_RGB && (channels == 3 || channels == 4);
    const bool plain = (grey || rgb) && (bits == 1 || bits == 8 || bits == 16);
    require_room(width, height);
    Picture picture = plain ? blank_picture(width, height, channels, bits) : blank_picture(width, height, 4, 8);
    plain ? read_blocks(picture, channels, bits) : read_as_rgba(picture);
    if (plain && model == PHOTOMETRIC_MINISWHITE) {
      for (uint16_t& sample : picture.samples) sample = picture.white() - sample;
    }
    orient(picture, field<uint16_t>(TIFFTAG_ORIENTATION));
    read_tags(tags);
    tags.premultiplied |= !plain;
    return picture;
  }

  [[nodiscard]] std::optional<BlockLayout> layout() const {
    TIFF* const tiff = tiff_.get();
    const FrameShape shape{field<uint32_t>(TIFFTAG_IMAGEWIDTH), field<uint32_t>(TIFFTAG_IMAGELENGTH),
                           field<uint16_t>(TIFFTAG_SAMPLESPERPIXEL), field<uint16_t>(TIFFTAG_BITSPERSAMPLE)};
    const int model = field<uint16_t>(TIFFTAG_PHOTOMETRIC);
    const bool levels =
        model == PHOTOMETRIC_RGB ? shape.channels == 3 : model == PHOTOMETRIC_MINISBLACK && shape.channels == 1;
    if (!levels || (shape.bits != 1 && shape.bits != 8 && shape.bits != 16) || has_numbers() || is_signed() ||
        (shape.bits > 8 && TIFFIsByteSwapped(tiff) != 0) || field<uint16_t>(TIFFTAG_COMPRESSION) != COMPRESSION_NONE ||
        field<uint16_t>(TIFFTAG_PLANARCONFIG) != PLANARCONFIG_CONTIG ||
        field<uint16_t>(TIFFTAG_FILLORDER) != FILLORDER_MSB2LSB ||
        field<uint16_t>(TIFFTAG_ORIENTATION) != ORIENTATION_TOPLEFT) {
      return std::nullopt;
    }
    const auto [width, height] = block_size(shape.width, shape.height);
    if (width < 1 || height < 1) fail();
    BlockLayout blocks{shape, width, height};
    for (int64_t i = 0; i < ceil_div(shape.width, width) * ceil_div(shape.height, height); ++i) {
      const uint64_t offset = TIFFGetStrileOffset(tiff, static_cast<uint32_t>(i));
      if (offset == 0 || offset >= source_.size) fail();
      blocks.offsets.push_back(static_cast<int64_t>(offset));
    }
    return blocks;
  }

  /// Its samples are not the levels of a picture.
  [[nodiscard]] bool has_numbers() const {
    return field<uint16_t>(TIFFTAG_SAMPLEFORMAT) == SAMPLEFORMAT_IEEEFP || field<uint16_t>(TIFFTAG_BITSPERSAMPLE) > 16;
  }

  [[nodiscard]] bool is_signed() const { return field<uint16_t>(TIFFTAG_SAMPLEFORMAT) == SAMPLEFORMAT_INT; }

  FloatPicture read_numbers() {
    const int bits = field<uint16_t>(TIFFTAG_BITSPERSAMPLE), channels = field<uint16_t>(TIFFTAG_SAMPLESPERPIXEL);
    const int format = field<uint16_t>(TIFFTAG_SAMPLEFORMAT);
    const std::optional<Scalar> type = scalar_of(format == SAMPLEFORMAT_IEEEFP ? 'f'
                                                 : format == SAMPLEFORMAT_INT  ? 'i'
                                                                               : 'u',
                                                 bits / 8);
    if (!type || bits % 8 != 0 || format > SAMPLEFORMAT_VOID || channels < 1 || channels > 4) {
      refuse("the TIFF has {} samples of {} bits to a pixel, or complex ones; save it with one or three real numbers",
             channels, bits);
    }
    type_ = *type;
    FloatPicture picture{.width = field<uint32_t>(TIFFTAG_IMAGEWIDTH),
                         .height = field<uint32_t>(TIFFTAG_IMAGELENGTH),
                         .channels = channels < 3 ? 1 : 3};
    require_room(picture.width, picture.height);
    picture.samples.resize(picture.width * picture.height * picture.channels);
    if (channels % 2 == 0) picture.alpha.resize(picture.width * picture.height);
    read_blocks(picture, channels, bits);
    orient(picture, field<uint16_t>(TIFFTAG_ORIENTATION));
    read_tags(picture.tags);
    return picture;
  }

  /// False after the last page. Previews and masks are no pages.
  bool turn_page() {
    while (TIFFReadDirectory(tiff_.get()) != 0) {
      if ((field<uint32_t>(TIFFTAG_SUBFILETYPE) & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) == 0) return true;
    }
    return false;
  }

 private:
  /// Of the picture, and of a tile, which may be larger.
  void require_room(int64_t width, int64_t height) const {
    const int compression = field<uint16_t>(TIFFTAG_COMPRESSION);
    const bool modest = compression == COMPRESSION_LZW || compression == COMPRESSION_ADOBE_DEFLATE ||
                        compression == COMPRESSION_DEFLATE || compression == COMPRESSION_PACKBITS;
    const double best_ratio = compression == COMPRESSION_NONE ? 4 : modest ? 4096 : 32768;
    const double pixel_bytes = field<uint16_t>(TIFFTAG_BITSPERSAMPLE) / 8.0 * field<uint16_t>(TIFFTAG_SAMPLESPERPIXEL);
    for (const auto [across, down] : {std::array{width, height}, block_size(width, height)}) {
      check_picture_size(across, down);
      if (static_cast<double>(across * down) * pixel_bytes > best_ratio * static_cast<double>(source_.size))
        refuse("the TIFF is truncated: {} bytes cannot hold {} x {} pixels", source_.size, across, down);
    }
  }

  void read_tags(PictureTags& tags) const {
    TIFF* const tiff = tiff_.get();
    uint32_t size = 0;
    if (const char* profile = nullptr; TIFFGetField(tiff, TIFFTAG_ICCPROFILE, &size, &profile) != 0)
      tags.set_profile({profile, size});
    uint16_t extras = 0;
    const uint16_t* kinds = nullptr;
    TIFFGetField(tiff, TIFFTAG_EXTRASAMPLES, &extras, &kinds);
    tags.premultiplied = extras > 0 && kinds[0] == EXTRASAMPLE_ASSOCALPHA;
  }

  /// Of its tiles or its strips, which are tiles as wide as the picture.
  [[nodiscard]] std::array<int64_t, 2> block_size(int64_t width, int64_t height) const {
    if (TIFFIsTiled(tiff_.get()) != 0) return {field<uint32_t>(TIFFTAG_TILEWIDTH), field<uint32_t>(TIFFTAG_TILELENGTH)};
    return {width, std::min<int64_t>(field<uint32_t>(TIFFTAG_ROWSPERSTRIP), height)};
  }

  /// Samples as they are.
  template <typename AnyPicture>
  void read_blocks(AnyPicture& picture, int channels, int bits) {
    const auto [width, height] = block_size(picture.width, picture.height);
    const int planes = field<uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE ? channels : 1;
    const int64_t row_bytes = (width * (channels / planes) * bits + 7) / 8;
    Bulk<char> block(planes * height * row_bytes);
    decltype(picture.samples) pixels(width * channels);
    for (int64_t top = 0; top < picture.height; top += height) {
      const int64_t rows = std::min(height, picture.height - top);
      for (int64_t left = 0; left < picture.width; left += width) {
        for (int plane = 0; plane < planes; ++plane) {
          read_block(left, top, plane, std::span(block).subspan(plane * height * row_bytes, rows * row_bytes));
        }
        for (int64_t row = 0; row < rows; ++row) {
          for (int plane = 0; plane < planes; ++plane) {
            unpack(&block[(plane * height + row) * row_bytes], bits, std::span(pixels).subspan(plane), planes);
          }
          put_pixels(picture, (top + row) * picture.width + left, pixels.data(), std::min(width, picture.width - left));
        }
      }
    }
  }

  void read_block(int64_t left, int64_t top, int plane, std::span<char> to) {
    TIFF* const tiff = tiff_.get();
    const tmsize_t read =
        TIFFIsTiled(tiff) != 0
            ? TIFFReadEncodedTile(tiff, TIFFComputeTile(tiff, left, top, 0, plane), to.data(), std::ssize(to))
            : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, top, plane), to.data(), std::ssize(to));
    if (read < std::ssize(to)) fail();
  }

  static void unpack(const char* row, int bits, std::span<uint16_t> samples, size_t step) {
    for (size_t i = 0; i * step < samples.size(); ++i) {
      samples[i * step] = bits == 16  ? load<uint16_t>(row + 2 * i)
                          : bits == 8 ? load<uint8_t>(row + i)
                                      : (load<uint8_t>(row + i / 8) >> (7 - i % 8)) & 1;
    }
  }

  void unpack(const char* row, int bits, std::span<float> samples, size_t step) const {
    const Strided numbers{row, bits / 8, type_};
    for (size_t i = 0; i * step < samples.size(); ++i)
      samples[i * step] = float_or_nan(numbers[static_cast<int64_t>(i)]);
  }

  /// Palettes, YCbCr, CMYK and odd depths, converted by libtiff. It can mirror a picture but not turn one, so it is
  /// asked for the rows as they lie.
  void read_as_rgba(Picture& picture) {
    Bulk<uint32_t> pixels(picture.width * picture.height);
    const int as_stored = field<uint16_t>(TIFFTAG_ORIENTATION);
    if (TIFFReadRGBAImageOriented(tiff_.get(), picture.width, picture.height, pixels.data(), as_stored, 1) == 0) fail();
    put_pixels(picture, 0, reinterpret_cast<const uint8_t*>(pixels.data()), std::ssize(pixels));
  }

  template <typename T>
  [[nodiscard]] T field(uint32_t tag) const {
    T value = 0;
    TIFFGetFieldDefaulted(tiff_.get(), tag, &value);
    return value;
  }

  [[noreturn]] void fail() const { refuse("the TIFF cannot be read: {}", source_.error.data()); }

  Input source_;
  Scalar type_ = Scalar::kFloat;  ///< Of samples that are numbers.
  std::unique_ptr<TIFF, void (*)(TIFF*)> tiff_{nullptr, TIFFClose};
};

}  // namespace

Picture decode_tiff(std::string_view bytes, PictureTags& tags) { return TiffReader(bytes).read(tags); }

std::optional<BlockLayout> tiff_layout(std::istream& file) {
  const auto copy = [&](char* to, size_t count, toff_t at) {
    const std::streamsize copied =
        file.seekg(static_cast<std::streamoff>(at)).read(to, static_cast<std::streamsize>(count)).gcount();
    file.clear();
    return static_cast<size_t>(copied);
  };
  return TiffReader(Input{static_cast<toff_t>(file.seekg(0, std::ios::end).tellg()), copy}).layout();
}

int64_t count_tiff_pages(std::string_view bytes) {
  int64_t pages = 1;
  for (TiffReader reader(bytes); reader.turn_page();) ++pages;
  return pages;
}

FloatPicture decode_tiff_page(std::string_view bytes, int page) {
  TiffReader reader(bytes);
  for (int turned = 0; turned < page; ++turned) reader.turn_page();
  if (reader.has_numbers() || reader.is_signed()) return reader.read_numbers();
  PictureTags tags;
  FloatPicture levels = floats_of(reader.read(tags));
  levels.tags = std::move(tags);
  return levels;
}

std::optional<FloatPicture> decode_float_tiff(std::string_view bytes) {
  TiffReader reader(bytes);
  return reader.has_numbers() || reader.is_signed() ? std::optional(reader.read_numbers()) : std::nullopt;
}

}  // namespace holosum
