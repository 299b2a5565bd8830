// The container of a bench file: NumPy's NPZ, which is a ZIP archive of NPY arrays, without compression.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/io/write/output_file.hpp"

namespace holosum {

/// Offsets in a ZIP archive have 32 bits, which some readers take as signed.
inline constexpr int64_t kMostArchiveBytes = (int64_t{1} << 31) - 1;

class ArchiveWriter {
 public:
  explicit ArchiveWriter(const std::filesystem::path& path) : file_(path) {}

  /// Of float, double, int64_t or Complex.
  template <class Value>
  void add(const std::string& name, const std::vector<int64_t>& shape, const std::vector<Value>& values);
  void commit();

 private:
  OutputFile file_;
  std::string directory_;
  int64_t written_ = 0, entries_ = 0;
};

/// It points into the archive's bytes. Everything throws InputError.
class ArchiveReader {
 public:
  explicit ArchiveReader(std::string_view bytes);

  [[nodiscard]] bool has(const std::string& name) const { return arrays_.contains(name); }
  [[nodiscard]] std::vector<int64_t> shape(const std::string& name) const;
  /// The finite numbers of an array that must have this shape. A complex value is two of them.
  [[nodiscard]] std::vector<double> numbers(const std::string& name, const std::vector<int64_t>& shape,
                                            bool complex = false) const;

 private:
  [[nodiscard]] std::string_view array(const std::string& name) const;

  std::map<std::string, std::pair<std::string_view, uint32_t>> arrays_;  ///< With their checksums.
};

}  // namespace holosum
