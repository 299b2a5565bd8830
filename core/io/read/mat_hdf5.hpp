// MAT 7.3, which is HDF5. libmatio cannot list such a file: it ends at a function handle, and follows a cycle for ever.
#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "core/io/read/mat_file.hpp"

namespace holosum {

/// For use while a Matio lives. All throw InputError.
class MatHdf5 {
 public:
  explicit MatHdf5(const std::filesystem::path& path);
  MatHdf5(const MatHdf5&) = delete;
  MatHdf5& operator=(const MatHdf5&) = delete;
  ~MatHdf5();

  /// With their `items` yet to be counted.
  std::vector<MatVariable> list(int64_t most_references);
  MatValues read(const MatVariable& variable);

 private:
  class File;
  std::unique_ptr<File> file_;
};

}  // namespace holosum
