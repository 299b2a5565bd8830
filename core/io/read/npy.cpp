#include "core/io/read/npy.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/io/read/input.hpp"
#include "core/io/read/npy_header.hpp"

namespace holosum {
namespace {

/// Every number of a plain array in turn, a complex one's two parts included.
Strided numbers_of(const NpyHeader& header, Bulk<char>& storage) {
  const NpyField& field = header.fields[0];
  return {header.in_c_order(storage), size_of(field.column.type), field.column.type, field.big_endian};
}

RealArray decode_real_npy(std::string_view bytes) {
  const NpyHeader header = parse_npy_header(bytes);
  if (header.structured || header.is_complex()) refuse("a plain array of real numbers is needed here");
  header.require_data(bytes);
  Bulk<char> storage;
  RealArray array{header.shape, Bulk<double>(header.items)};
  numbers_of(header, storage).gather(0, array.values);
  return array;
}

}  // namespace

ComplexArray decode_complex_npy(std::string_view bytes) {
  const NpyHeader header = parse_npy_header(bytes);
  const size_t axes = header.shape.size();
  if (!header.is_complex()) refuse("a field is an array of complex numbers, and this one is not complex");
  if (axes != 2 && axes != 3) refuse("a field has the shape (H, W) or (colours, H, W), not {}", header.shape_text());
  header.require_data(bytes);

  Bulk<char> storage;
  const Strided parts = numbers_of(header, storage);
  ComplexArray array{axes == 3 ? header.shape[0] : 1, header.shape[axes - 2], header.shape[axes - 1],
                     Bulk<Complex>(header.items)};
  Workers().for_each_block(header.items, [&](int64_t first, int64_t count) {
    constexpr double kLargest = std::numeric_limits<float>::max();
    std::array<double, 2 * kBlockRows> buffer;
    parts.gather(2 * first, std::span(buffer).first(2 * count));
    for (int64_t i = 0; i < count; ++i) {
      const double re = buffer[2 * i], im = buffer[2 * i + 1];
      if (!(std::abs(re) <= kLargest && std::abs(im) <= kLargest)) {
        refuse("the texel in row {}, column {} is not finite", (first + i) / array.width % array.height,
               (first + i) % array.width);
      }
      array.values[first + i] = {static_cast<float>(re), static_cast<float>(im)};
    }
  });
  return array;
}

RealArray read_real_npy(const std::filesystem::path& path) { return decoded_file(path, decode_real_npy); }

ComplexArray read_complex_npy(const std::filesystem::path& path) { return decoded_file(path, decode_complex_npy); }

}  // namespace holosum
