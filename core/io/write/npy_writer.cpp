#include "core/io/write/npy_writer.hpp"

#include <fmt/format.h>

#include "core/io/write/little_endian.hpp"

namespace holosum {

template <class Value>
NpyWriter<Value>::NpyWriter(int64_t channels, int64_t height, int64_t width)
    : header_("\x93NUMPY\x01\x00", 8), values_(channels * height * width) {
  constexpr size_t kAlignment = 64, kLengthBytes = 2;
  const std::string dictionary = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}{}, {}), }}",
                                             std::is_same_v<Value, Complex> ? "<c8" : "<f4",
                                             channels > 1 ? fmt::format("{}, ", channels) : "", height, width);
  const size_t start = header_.size() + kLengthBytes;
  const size_t length = kAlignment * ceil_div(start + dictionary.size() + 1, kAlignment) - start;
  append_little_endian(header_, length, kLengthBytes);
  header_ += fmt::format("{:<{}}\n", dictionary, length - 1);
}

template <class Value>
void NpyWriter<Value>::write_header(OutputFile& file) const {
  file.seek(0);
  file.write(header_);
}

template <class Value>
void NpyWriter<Value>::write_values(OutputFile& file, int64_t first, std::span<const Value> values) const {
  file.seek(offset_of(first));
  file.write(std::as_bytes(values));
}

template class NpyWriter<Complex>;
template class NpyWriter<float>;

}  // namespace holosum
