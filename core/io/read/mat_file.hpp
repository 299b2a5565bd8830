// MATLAB's files, of versions 4 to 7.3. All throw InputError.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "core/io/read/matio.hpp"
#include "core/io/read/scalar.hpp"

namespace holosum {

/// A full array of numbers. A field of a structure is called STRUCTURE.FIELD.
struct MatVariable {
  std::string name;
  std::vector<int64_t> shape;  ///< Of two axes or more.
  int64_t items = 1;
  bool complex = false;
  matvar_t* top = nullptr;     ///< The variable, or the structure that holds it.
  std::vector<size_t> fields;  ///< The way down from there.
  std::string path;            ///< In version 7.3, in place of those two.

  [[nodiscard]] bool is_matrix() const { return shape[0] > 1 && items > shape[0]; }
};

/// The first axis runs fastest. They last as long as their file.
struct MatValues {
  Strided real, imaginary;
};

class MatHdf5;

class MatFile {
 public:
  /// The library reads from the disk, so `bytes` are only checked.
  MatFile(std::string_view bytes, const std::filesystem::path& path);
  MatFile(const MatFile&) = delete;
  MatFile& operator=(const MatFile&) = delete;
  ~MatFile();

  /// Those that are not empty, in the file's order.
  [[nodiscard]] const std::vector<MatVariable>& variables() const { return variables_; }

  /// The first of `names`, as in FileSettings::variable, that the file has; or null.
  [[nodiscard]] const MatVariable* named(std::string_view names) const;

  /// That one, or else the only one that `fits`. The message for none or several says that `wanted` is needed.
  const MatVariable& choose(std::string_view names, const std::function<bool(const MatVariable&)>& fits,
                            std::string_view wanted) const;

  MatValues read(const MatVariable& variable);

 private:
  void list(matvar_t* variable, MatVariable place);
  void add(MatVariable variable);

  Matio matio_;
  std::unique_ptr<MatHdf5> hdf5_;  ///< For version 7.3; the rest is for the others.
  MatHandle file_;
  std::vector<MatVariableHandle> owned_;
  std::vector<const matvar_t*> read_;
  std::vector<MatVariable> variables_;
  int64_t most_items_;
};

/// By its first bytes or, since version 4 has no signature, its name.
bool is_mat(std::string_view bytes, const std::filesystem::path& path);

}  // namespace holosum
