// libpng, since stb_image neither checks a PNG's checksums nor reads one that unpacks to more than 2 GB.
#include <png.h>

#include <csetjmp>
#include <cstring>
#include <vector>

#include "core/io/read/input.hpp"
#include "core/io/read/picture_codecs.hpp"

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

  Picture read() {
    guarded([&] { png_read_info(png_, info_); });
    const int64_t width = png_get_image_width(png_, info_), height = png_get_image_height(png_, info_);
    check_picture_size(width, height);
    constexpr int64_t kBestRatio = 1032;  // Deflate's.
    if (height * static_cast<int64_t>(png_get_rowbytes(png_, info_)) > kBestRatio * size_) {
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
    return picture;
  }

 private:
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

Picture decode_png(std::string_view bytes) { return PngReader(bytes).read(); }

}  // namespace holosum
