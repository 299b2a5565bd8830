#include "core/io/read/arrays.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/io/read/input.hpp"
#include "core/io/read/mat_file.hpp"
#include "core/io/read/npy.hpp"
#include "core/io/read/npy_header.hpp"
#include "core/io/read/picture_codecs.hpp"
#include "core/settings/settings.hpp"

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

RealValues values_in(const NpyHeader& header, std::string_view bytes) {
  if (header.structured) refuse("a plain array of numbers is needed here");
  header.require_data(bytes);
  const NpyField& type = header.fields[0];
  return {
      header.shape, {&header.data.front(), header.item_size, type.column.type, type.big_endian}, header.fortran_order};
}

FloatPicture decode_npy_map(std::string_view bytes, bool* is_phase) {
  const NpyHeader header = parse_npy_header(bytes);
  return header.is_complex() ? phase_of(decode_complex_npy(bytes), is_phase) : map_of(values_in(header, bytes));
}

/// Sets the real or the imaginary part of each texel.
void put_part(const Planes& planes, const Strided& values, float Complex::* part, ComplexArray& field) {
  planes.for_each(values, field.channels, [&](int64_t channel, int64_t pixel, double value) {
    if (!fits_float(value))
      refuse("the texel in row {}, column {} is not finite", pixel / field.width + 1, pixel % field.width + 1);
    field.values[channel * field.width * field.height + pixel].*part = static_cast<float>(value);
  });
}

/// Whether values run from about 0 to about `range`, or about that far either side of 0.
bool spans(double least, double greatest, double range) {
  const auto is_at = [&](double value, double share) { return std::abs(value - share * range) < 0.02 * range; };
  return (is_at(least, 0) && is_at(greatest, 1)) || (is_at(least, -0.5) && is_at(greatest, 0.5));
}

/// `field` holds the numbers as its real parts.
ComplexArray meant_as(RealField real, ComplexArray field) {
  if (real == RealField::kUnknown) {
    refuse(
        "the array is real, so it may be a phase or an amplitude. Give --encoding phase for a phase in radians, or "
        "save a field as complex");
  }
  const auto [low, high] = std::ranges::minmax(field.values, {}, &Complex::re);
  const float least = low.re, greatest = high.re;
  if (real == RealField::kAmplitude) {
    require_no_phase(least, greatest);
    return field;
  }
  const bool whole = std::ranges::all_of(field.values, [](Complex u) { return u.re == std::round(u.re); });
  if (least < greatest &&
      (whole || std::max(-least, greatest) <= 1 || spans(least, greatest, 255) || spans(least, greatest, 360))) {
    refuse(
        "the array runs from {:g} to {:g}{}, so it may not be in radians. Save exp(i phase) as a complex array, or "
        "grey levels as a PNG",
        least, greatest, whole ? " in whole numbers" : "");
  }
  for (Complex& texel : field.values) texel = {std::cos(texel.re), std::sin(texel.re)};
  return field;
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

FloatPicture map_of(const RealValues& array) {
  const Planes planes(array.shape, array.first_runs_fastest);
  const int64_t stored = planes.channel.size;
  if (stored != 1 && stored != 3 && stored != 4) refuse("a map has one value or three for each pixel, not {}", stored);
  FloatPicture map{.width = planes.column.size,
                   .height = planes.row.size,
                   .channels = stored == 1 ? 1 : 3,
                   .bits = array.values.type == Scalar::kUint8    ? 8
                           : array.values.type == Scalar::kUint16 ? 16
                                                                  : 0};
  map.samples.resize(map.width * map.height * map.channels);
  planes.for_each(array.values, map.channels, [&](int64_t channel, int64_t pixel, double value) {
    map.samples[pixel * map.channels + channel] = float_or_nan(value);
  });
  return map;
}

FloatPicture stack_of(const RealValues& array, int& planes) {
  const Planes axes(array.shape, array.first_runs_fastest);
  if (axes.channel.size > kMostStackPlanes)
    refuse("a stack may have {} planes, not {}", kMostStackPlanes, axes.channel.size);
  planes = static_cast<int>(axes.channel.size);
  const int64_t pixels = axes.column.size * axes.row.size;
  FloatPicture stack{.width = axes.column.size, .height = planes * axes.row.size};
  check_picture_size(stack.width, stack.height);
  stack.samples.resize(planes * pixels);
  axes.for_each(array.values, planes, [&](int64_t plane, int64_t pixel, double value) {
    stack.samples[plane * pixels + pixel] = float_or_nan(value);
  });
  return stack;
}

void require_no_phase(double least, double greatest) {
  if (!spans(least, greatest, 2 * std::numbers::pi)) return;
  refuse(
      "the array runs from {:g} to {:g}, as a phase in radians does. Save exp(i phase) as a complex array; or, if it "
      "is no phase, scale it to 1",
      least, greatest);
}

ComplexArray field_of(const RealValues& array) {
  const Planes planes(array.shape, array.first_runs_fastest);
  ComplexArray field{planes.channel.size, planes.row.size, planes.column.size};
  field.values.assign(field.channels * field.height * field.width, {});
  put_part(planes, array.values, &Complex::re, field);
  return field;
}

ComplexArray field_of(MatFile& file, const MatVariable& variable) {
  const Planes planes(variable.shape, true);
  const MatValues values = file.read(variable);
  ComplexArray field = field_of({variable.shape, values.real, true});
  if (variable.complex) put_part(planes, values.imaginary, &Complex::im, field);
  return field;
}

ComplexArray read_field(const std::filesystem::path& path, std::string_view variable, RealField real) {
  return decoded_file(path, [&](std::string_view bytes) {
    if (!is_mat(bytes, path)) {
      const NpyHeader header = parse_npy_header(bytes);
      // Unlike MATLAB, NumPy keeps a field complex.
      if (header.is_complex() || real == RealField::kAmplitude) return decode_complex_npy(bytes);
      return meant_as(real, field_of(values_in(header, bytes)));
    }
    MatFile file(bytes, path);
    const auto is_complex = [](const MatVariable& one) { return one.complex && one.items > 1; };
    const bool any_complex = std::ranges::any_of(file.variables(), is_complex);
    const auto fits = [&](const MatVariable& one) { return one.complex || !any_complex; };
    const bool alone = file.variables().size() == 1;
    const MatVariable& chosen = alone ? file.variables()[0] : file.choose(variable, is_plane_in(file, fits), "a field");
    return chosen.complex ? field_of(file, chosen) : meant_as(real, field_of(file, chosen));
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
  FloatPicture map = map_of({chosen.shape, file.read(chosen).real, true});
  if (file.variables().size() > 1) map.name = chosen.name;
  map.as_named = file.named(variable) != nullptr;
  return map;
}

}  // namespace holosum
