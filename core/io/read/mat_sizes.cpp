#include "core/io/read/mat_sizes.hpp"

#include <zlib.h>

#include <algorithm>
#include <vector>

#include "core/io/read/input.hpp"
#include "core/io/read/scalar.hpp"

namespace holosum {
namespace {

constexpr uint32_t kMatrix = 14, kCompressed = 15;

/// As much as there is of its first `size` bytes.
Bulk<char> inflated(std::string_view packed, int64_t size) {
  Bulk<char> bytes(std::min(size, kBestDeflateRatio * std::ssize(packed)));
  uLongf filled = bytes.size();
  uncompress(reinterpret_cast<Bytef*>(bytes.data()), &filled, reinterpret_cast<const Bytef*>(packed.data()),
             packed.size());
  bytes.resize(filled);
  return bytes;
}

struct Elements {
  bool big_endian;

  /// 0 past the end.
  [[nodiscard]] uint32_t word(std::string_view bytes, size_t at) const {
    return at + 4 > bytes.size() ? 0 : big_endian ? load<uint32_t, true>(&bytes[at]) : load<uint32_t>(&bytes[at]);
  }

  /// Takes an element off `rest`, and returns its data. One of up to four bytes may share a word with its type.
  std::string_view take(std::string_view& rest) const {
    const size_t small = word(rest, 0) >> 16, size = small != 0 ? small : word(rest, 4), start = small != 0 ? 4 : 8;
    const std::string_view data = rest.substr(std::min(start, rest.size()), size);
    rest.remove_prefix(std::min(rest.size(), (start + size + 7) / 8 * 8));
    return data;
  }

  /// Whether an element is a cell array, a structure or a function handle.
  [[nodiscard]] bool holds_others(std::string_view element) const {
    const uint32_t kind = word(element, 16) & 255;
    return word(element, 0) == kMatrix && (kind == 1 || kind == 2 || kind == 16);
  }

  /// Its flags, its shape, its name, for a structure the length of a field's name and all of those, and its contents.
  void check(std::string_view rest, int depth) const {
    constexpr int kDeepest = 100;
    if (depth > kDeepest) refuse("a variable is nested over {} deep", kDeepest);
    const bool is_structure = (word(take(rest), 0) & 255) == 2;
    const std::string_view shape = take(rest), name = take(rest);
    double count = 1;
    for (size_t at = 0; at < shape.size(); at += 4) count *= word(shape, at);
    if (is_structure) {
      const size_t length = std::max(word(take(rest), 0), 1U), fields = take(rest).size() / length;
      count *= static_cast<double>(fields);
    }
    if (8 * count > static_cast<double>(rest.size()))
      refuse("the variable {} counts {} cells or fields, which is more than the file can hold", excerpt(name), count);
    while (!rest.empty()) {
      const bool nested = holds_others(rest);
      if (const std::string_view inner = take(rest); nested && !inner.empty()) check(inner, depth + 1);
    }
  }
};

}  // namespace

void check_mat_sizes(std::string_view bytes) {
  const Elements elements{bytes[126] != 'I'};
  for (size_t at = 128; at + 8 <= bytes.size();) {
    const size_t size = elements.word(bytes, at + 4);
    if (size > bytes.size() - at - 8) {
      refuse("the file is truncated: it ends at byte {}, in the variable that starts at byte {}", bytes.size(), at);
    }
    std::string_view variable = bytes.substr(at, 8 + size);
    Bulk<char> plain;
    if (elements.word(variable, 0) == kCompressed) {
      const std::string_view packed = variable.substr(8);
      plain = inflated(packed, 24);
      const std::string_view start(plain.data(), plain.size());
      if (elements.holds_others(start)) plain = inflated(packed, int64_t{8} + elements.word(start, 4));
      variable = {plain.data(), plain.size()};
    }
    if (elements.holds_others(variable)) elements.check(elements.take(variable), 0);
    at += 8 + size;
  }
}

}  // namespace holosum
