// libpng, since stb_image neither checks a PNG's checksums nor reads one that unpacks to more than 2 GB.
#include <png.h>

#include <cmath>
#include <csetjmp>
#include <cstring>
#include <vector>

#include "core/io/read/input.hpp"
#include "core/io/read/picture_codecs.hpp"
#include "core/io/read/scalar.hpp"

namespace holosum {
namespace {

class PngReader {
 public:
  explicit PngReader(std::string_view bytes)
      : size_(std::ssize(bytes)),
        rest_(bytes),
        png_(png_create_read_struct(PNG_LIBPNG_VER_STRING, this, on_error, [](png_structp, png_const_charp) {})),
        info_(png_create_info_struct(png_)) {
    if (info_ == nullptr) throw std::bad_alloc();
    png_set_read_fn(png_, this, on_read);
  }
  PngReader(const PngReader&) = delete;
  PngReader& operator=(const PngReader&) = delete;
  ~PngReader() { png_destroy_read_struct(&png_, &info_, nullptr); }

  Picture read(PictureTags& tags) {
    guarded([&] { png_read_info(png_, info_); });
    const int64_t width = png_get_image_width(png_, info_), height = png_get_image_height(png_, info_);
    check_picture_size(width, height);
    if (height * static_cast<int64_t>(png_get_rowbytes(png_, info_)) > kBestDeflateRatio * size_) {
      refuse("the file is truncated: {} bytes cannot hold {} x {} pixels", size_, width, height);
    }
    const bool bilevel = png_get_bit_depth(png_, info_) == 1 && png_get_color_type(png_, info_) == PNG_COLOR_TYPE_GRAY;
    int passes = 1;
    guarded([&] {
      bilevel ? png_set_packing(png_) : png_set_expand(png_);
      png_set_swap(png_);
      passes = png_set_interlace_handling(png_);
      png_read_update_info(png_, info_);
    });
    Picture picture =
        blank_picture(width, height, png_get_channels(png_, info_), bilevel ? 1 : png_get_bit_depth(png_, info_));
    picture.bits == 16 ? read_rows<uint16_t>(picture, passes) : read_rows<uint8_t>(picture, passes);
    read_tags(tags);
    return picture;
  }

 private:
  /// Of the chunks that say what the levels mean, the first of these that is there counts.
  void read_tags(PictureTags& tags) {
    png_byte colours = 0, transfer = 0, matrix = 0, full_range = 0;
    png_charp name = nullptr;
    png_bytep data = nullptr;
    png_uint_32 size = 0;
    const auto text = [&] { return std::string_view(reinterpret_cast<const char*>(data), size); };
    if (png_get_cICP(png_, info_, &colours, &transfer, &matrix, &full_range) != 0) {
      tags.set_code_points(colours, transfer, full_range != 0);
    } else if (png_get_iCCP(png_, info_, &name, nullptr, &data, &size) != 0) {
      tags.set_profile(text());
    } else if (png_get_valid(png_, info_, PNG_INFO_sRGB) == 0) {
      if (double gamma = 0; png_get_gAMA(png_, info_, &gamma) != 0 && gamma > 0)
        tags.curve = [gamma](double level) { return std::pow(level, 1 / gamma); };
      if (Chromaticities c; png_get_cHRM(png_, info_, &c[6], &c[7], c.data(), &c[1], &c[2], &c[3], &c[4], &c[5]) != 0)
        tags.set_primaries(c);
    }
    read_end();
    if (png_get_eXIf_1(png_, info_, &size, &data) != 0) tags.orientation = exif_orientation(text());
  }

  /// Exif may follow the pixels. They are whole by then, so a fault here does no harm.
  void read_end() {
    if (setjmp(png_jmpbuf(png_)) == 0) png_read_end(png_, info_);
  }

  /// An interlaced picture's rows are all visited in each pass, so all are held; otherwise one is.
  template <typename Sample>
  void read_rows(Picture& picture, int passes) {
    const int64_t length = picture.width * png_get_channels(png_, info_);
    Bulk<Sample> rows(length * (passes > 1 ? picture.height : 1));
    for (int pass = 1; pass <= passes; ++pass) {
      for (int64_t row = 0; row < picture.height; ++row) {
        Sample* const samples = &rows[passes > 1 ? row * length : 0];
        guarded([&] { png_read_row(png_, reinterpret_cast<png_bytep>(samples), nullptr); });
        if (pass == passes) put_pixels(picture, row * picture.width, samples, picture.width);
      }
    }
  }

  /// libpng fails by longjmp, so `call` may own nothing that has a destructor.
  template <typename Call>
  void guarded(const Call& call) {
    if (setjmp(png_jmpbuf(png_)) != 0) refuse("at byte {} of the PNG: {}", size_ - std::ssize(rest_), error_);
    call();
  }

  static void on_error(png_structp png, png_const_charp message) {
    static_cast<PngReader*>(png_get_error_ptr(png))->error_ = message;
    png_longjmp(png, 1);
  }

  static void on_read(png_structp png, png_bytep to, size_t count) {
    std::string_view& rest = static_cast<PngReader*>(png_get_io_ptr(png))->rest_;
    if (count > rest.size()) png_error(png, "the file is truncated");
    rest.remove_prefix(rest.copy(reinterpret_cast<char*>(to), count));
  }

  int64_t size_;
  std::string_view rest_;
  std::string error_;
  png_structp png_;
  png_infop info_;
};

}  // namespace

Picture decode_png(std::string_view bytes, PictureTags& tags) {
  using namespace std::string_view_literals;
  const size_t animation = bytes.substr(0, bytes.find("IDAT")).find("\0\0\0\10acTL"sv);
  if (animation != std::string_view::npos && animation + 12 <= bytes.size())
    tags.set_count(load<uint32_t, true>(&bytes[animation + 8]), "frames of the PNG");
  return PngReader(bytes).read(tags);
}

}  // namespace holosum
