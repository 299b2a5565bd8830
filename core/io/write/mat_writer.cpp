#include "core/io/write/mat_writer.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <system_error>

#include "core/data/bulk.hpp"
#include "core/io/read/input.hpp"
#include "core/io/read/matio.hpp"

namespace holosum {
namespace {

/// With the rows running fastest, as MATLAB keeps them.
template <class Value, class Part>
Bulk<float> by_column(std::span<const Value> values, int64_t height, int64_t width, Part part) {
  constexpr int64_t kRows = 16;
  Bulk<float> turned(values.size());
  for (int64_t plane = 0; plane < std::ssize(values); plane += height * width) {
    for (int64_t top = 0; top < height; top += kRows) {
      for (int64_t column = 0; column < width; ++column) {
        for (int64_t row = top; row < std::min(height, top + kRows); ++row) {
          turned[plane + column * height + row] = std::invoke(part, values[plane + row * width + column]);
        }
      }
    }
  }
  return turned;
}

void write_variable(OutputFile& file, const char* name, std::array<size_t, 3> shape, void* data, bool complex) {
  const Matio matio;
  const int rank = shape[2] > 1 ? 3 : 2;
  const MatVariableHandle variable(matio.Mat_VarCreate(name, MAT_C_SINGLE, MAT_T_SINGLE, rank, shape.data(), data,
                                                       MAT_F_DONT_COPY_DATA | (complex ? MAT_F_COMPLEX : 0)),
                                   matio.Mat_VarFree);
  if (!variable) throw std::bad_alloc();
  errno = 0;
  // The library's own header has the time in it.
  MatHandle mat(
      matio.Mat_CreateVer(path_text(file.temporary()).c_str(), "MATLAB 5.0 MAT-file, written by holosum", MAT_FT_MAT5),
      matio.Mat_Close);
  const bool done = mat && matio.Mat_VarWrite(mat.get(), variable.get(), MAT_COMPRESSION_NONE) == 0 &&
                    matio.Mat_Close(mat.release()) == 0;
  const int cause = errno != 0 ? errno : EIO;

  // Nor does it report a failed write, so the size is checked: a header, a tag, and elements of whole words.
  const auto element = [](size_t bytes) { return 8 + (bytes + 7) / 8 * 8; };
  const size_t size = 128 + 8 + element(8) + element(size_t{4} * rank) + element(std::string_view(name).size()) +
                      (complex ? 2 : 1) * element(sizeof(float) * shape[0] * shape[1] * shape[2]);
  std::error_code absent;
  if (done && std::filesystem::file_size(file.temporary(), absent) == size) return;
  throw std::system_error(cause, std::generic_category(), "cannot write " + file.name().string());
}

}  // namespace

template <class Value>
void write_mat(OutputFile& file, std::span<const Value> values, int64_t height, int64_t width) {
  const std::array<size_t, 3> shape{static_cast<size_t>(height), static_cast<size_t>(width),
                                    values.size() / (height * width)};
  if constexpr (std::is_same_v<Value, Complex>) {
    Bulk<float> real = by_column(values, height, width, &Complex::re),
                imaginary = by_column(values, height, width, &Complex::im);
    mat_complex_split_t parts{real.data(), imaginary.data()};
    write_variable(file, "field", shape, &parts, true);
  } else {
    write_variable(file, "intensity", shape, by_column(values, height, width, std::identity()).data(), false);
  }
}

template void write_mat(OutputFile&, std::span<const Complex>, int64_t, int64_t);
template void write_mat(OutputFile&, std::span<const float>, int64_t, int64_t);

}  // namespace holosum
