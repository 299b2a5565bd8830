#include "core/io/read/arrays.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "core/io/read/input.hpp"
#include "core/io/read/mat_file.hpp"
#include "core/io/read/npy.hpp"
#include "core/io/read/npy_header.hpp"
#include "core/io/read/picture_codecs.hpp"

namespace holosum {
namespace {

/// An array as planes of rows and columns: how many of each, and the items from one to the next.
struct Planes {
  struct Axis {
    int64_t size = 1, step = 0;
  };
  Axis channel, row, column;

  /// Axes of one item do not count. Of three, the channels are the last or, if that is the shorter, the first.
  Planes(std::span<const int64_t> shape, bool first_runs_fastest) {
    std::vector<Axis> axes(shape.size());
    int64_t step = 1;
    for (size_t i = 0; i < shape.size(); ++i) {
      const size_t axis = first_runs_fastest ? i : shape.size() - 1 - i;
      axes[axis] = {shape[axis], step};
      step *= shape[axis];
    }
    for (size_t axis = axes.size(); axis-- > 0 && axes.size() > 2;) {
      if (axes[axis].size == 1) axes.erase(axes.begin() + static_cast<std::ptrdiff_t>(axis));
    }
    if (axes.size() != 2 && axes.size() != 3)
      refuse("rows and columns are needed, not the shape ({})", fmt::join(shape, ", "));
    if (axes.size() == 3 && axes[0].size < axes[2].size) std::ranges::rotate(axes, axes.begin() + 1);
    row = axes[0];
    column = axes[1];
    if (axes.size() == 3) channel = axes[2];
    check_picture_size(column.size, row.size);
  }

  /// Calls visit(channel, pixel, value) for all, from several threads. A block of rows is read a column at a time, or
  /// row by row, whichever way its values lie together.
  template <typename Visit>
  void for_each(const Strided& values, int64_t channels, Visit visit) const {
    constexpr int64_t kSide = 64;
    const bool by_column = row.step < column.step;
    const Axis &inner = by_column ? row : column, &outer = by_column ? column : row;
    Workers().run((outer.size + kSide - 1) / kSide, [&](int64_t block) {
      std::array<double, kSide> run;
      for (int64_t plane = 0; plane < channels; ++plane) {
        for (int64_t first = 0; first < inner.size; first += kSide) {
          const int64_t count = std::min(kSide, inner.size - first);
          for (int64_t line = block * kSide; line < std::min(outer.size, (block + 1) * kSide); ++line) {
            const char* const start = values.start + (plane * channel.step + line * outer.step) * values.stride;
            Strided{start, inner.step * values.stride, values.type, values.big_endian}.gather(
                first, std::span(run).first(count));
            for (int64_t i = 0; i < count; ++i) {
              visit(plane, by_column ? (first + i) * column.size + line : line * column.size + first + i, run[i]);
            }
          }
        }
      }
    });
  }
};

FloatPicture map_of(const Planes& planes, const Strided& values) {
  const int64_t stored = planes.channel.size;
  if (stored != 1 && stored != 3 && stored != 4) refuse("a map has one value or three for each pixel, not {}", stored);
  FloatPicture map{.width = planes.column.size,
                   .height = planes.row.size,
                   .channels = stored == 1 ? 1 : 3,
                   .bits = values.type == Scalar::kUint8    ? 8
                           : values.type == Scalar::kUint16 ? 16
                                                            : 0};
  map.samples.resize(map.width * map.height * map.channels);
  planes.for_each(values, map.channels, [&](int64_t channel, int64_t pixel, double value) {
    map.samples[pixel * map.channels + channel] = float_or_nan(value);
  });
  return map;
}

FloatPicture phase_of(const ComplexArray& field, bool* is_phase) {
  if (is_phase == nullptr) refuse("real numbers are needed here, and these are complex");
  if (field.channels != 1 && field.channels != 3)
    refuse("a map has one value or three for each pixel, not {}", field.channels);
  *is_phase = true;
  FloatPicture map{.width = field.width, .height = field.height, .channels = static_cast<int>(field.channels)};
  map.samples.resize(field.values.size());
  for (int64_t i = 0, pixels = field.width * field.height; i < std::ssize(field.values); ++i) {
    map.samples[i % pixels * field.channels + i / pixels] = std::atan2(field.values[i].im, field.values[i].re);
  }
  return map;
}

FloatPicture decode_npy_map(std::string_view bytes, bool* is_phase) {
  const NpyHeader header = parse_npy_header(bytes);
  if (header.is_complex()) return phase_of(decode_complex_npy(bytes), is_phase);
  if (header.structured) refuse("a plain array of real numbers is needed here");
  const Planes planes(header.shape, header.fortran_order);
  header.require_data(bytes);
  const char* const values = header.data.data();
  return map_of(planes, {values, header.item_size, header.fields[0].column.type, header.fields[0].big_endian});
}

/// Neither a list of points nor a camera's matrix, unless the file has nothing larger.
std::function<bool(const MatVariable&)> is_plane_in(const MatFile& file,
                                                    const std::function<bool(const MatVariable&)>& fits) {
  auto is_large = [=](const MatVariable& variable) {
    return fits(variable) && std::ranges::count_if(variable.shape, [](int64_t size) { return size > 10; }) >= 2;
  };
  if (std::ranges::any_of(file.variables(), is_large)) return is_large;
  return [=](const MatVariable& variable) { return fits(variable) && variable.is_matrix(); };
}

}  // namespace

ComplexArray field_of(MatFile& file, const MatVariable& variable) {
  const Planes planes(variable.shape, true);
  const MatValues values = file.read(variable);
  ComplexArray field{planes.channel.size, planes.row.size, planes.column.size, Bulk<Complex>(variable.items)};
  const auto texel = [&](int64_t channel, int64_t pixel, double part) -> Complex& {
    if (!fits_float(part))
      refuse("the texel in row {}, column {} is not finite", pixel / field.width + 1, pixel % field.width + 1);
    return field.values[channel * field.width * field.height + pixel];
  };
  planes.for_each(values.real, field.channels, [&](int64_t channel, int64_t pixel, double part) {
    texel(channel, pixel, part) = {float_or_zero(part), 0};
  });
  if (!variable.complex) return field;
  planes.for_each(values.imaginary, field.channels, [&](int64_t channel, int64_t pixel, double part) {
    texel(channel, pixel, part).im = float_or_zero(part);
  });
  return field;
}

ComplexArray read_field(const std::filesystem::path& path, std::string_view variable) {
  return decoded_file(path, [&](std::string_view bytes) {
    if (!is_mat(bytes, path)) return decode_complex_npy(bytes);
    MatFile file(bytes, path);
    const auto is_complex = [](const MatVariable& one) { return one.complex && one.items > 1; };
    const bool any_complex = std::ranges::any_of(file.variables(), is_complex);
    const auto fits = [&](const MatVariable& one) { return one.complex || !any_complex; };
    const bool alone = file.variables().size() == 1;
    return field_of(file, alone ? file.variables()[0] : file.choose(variable, is_plane_in(file, fits), "a field"));
  });
}

std::optional<FloatPicture> decode_map(std::string_view bytes, const std::filesystem::path& path,
                                       std::string_view variable, bool* is_phase) {
  if (bytes.starts_with("\x93NUMPY") || bytes.starts_with("PK\3\4")) return decode_npy_map(bytes, is_phase);
  if (!is_mat(bytes, path)) return decode_float_picture(bytes, variable);
  MatFile file(bytes, path);
  const auto fits = [&](const MatVariable& one) { return !one.complex || is_phase != nullptr; };
  const MatVariable& chosen = file.choose(variable, is_plane_in(file, fits), "a map");
  if (chosen.complex) return phase_of(field_of(file, chosen), is_phase);
  const Planes planes(chosen.shape, true);
  FloatPicture map = map_of(planes, file.read(chosen).real);
  if (file.variables().size() > 1) map.name = chosen.name;
  return map;
}

}  // namespace holosum
