#include "core/io/read/mat_hdf5.hpp"

#include <hdf5.h>

#include <algorithm>
#include <deque>
#include <map>

#include "core/io/read/input.hpp"

namespace holosum {
namespace {

struct Library {
  HOLOSUM_MATIO(H5Aexists);
  HOLOSUM_MATIO(H5Aget_storage_size);
  HOLOSUM_MATIO(H5Aget_type);
  HOLOSUM_MATIO(H5Aopen);
  HOLOSUM_MATIO(H5Aread);
  HOLOSUM_MATIO(H5Dget_space);
  HOLOSUM_MATIO(H5Dget_storage_size);
  HOLOSUM_MATIO(H5Dget_type);
  HOLOSUM_MATIO(H5Dread);
  HOLOSUM_MATIO(H5Eset_auto2);
  HOLOSUM_MATIO(H5Fopen);
  HOLOSUM_MATIO(H5Idec_ref);
  HOLOSUM_MATIO(H5Literate2);
  HOLOSUM_MATIO(H5Oget_info3);
  HOLOSUM_MATIO(H5Oopen);
  HOLOSUM_MATIO(H5Rdereference2);
  HOLOSUM_MATIO(H5Sget_simple_extent_dims);
  HOLOSUM_MATIO(H5Sget_simple_extent_npoints);
  HOLOSUM_MATIO(H5Tget_class);
  HOLOSUM_MATIO(H5Tget_member_index);
  HOLOSUM_MATIO(H5Tget_member_offset);
  HOLOSUM_MATIO(H5Tget_member_type);
  HOLOSUM_MATIO(H5Tget_native_type);
  HOLOSUM_MATIO(H5Tget_sign);
  HOLOSUM_MATIO(H5Tget_size);
  HOLOSUM_MATIO(H5Tis_variable_str);
};

template <typename Result>
Result checked(Result result) {
  if (result < 0) refuse("the MAT file is truncated or damaged");
  return result;
}

/// Owns one of HDF5's identifiers, of any kind.
class Id {
 public:
  Id(const Library& library, hid_t id) : release_(library.H5Idec_ref), id_(checked(id)) {}
  Id(const Id&) = delete;
  Id& operator=(const Id&) = delete;
  ~Id() { release_(id_); }
  hid_t operator*() const { return id_; }

 private:
  decltype(&::H5Idec_ref) release_;
  hid_t id_;
};

bool is_numeric(std::string_view matlab_class) {
  return matlab_class == "double" || matlab_class == "single" || matlab_class == "logical" ||
         matlab_class.starts_with("int") || matlab_class.starts_with("uint");
}

}  // namespace

class MatHdf5::File : Library {
 public:
  explicit File(const std::filesystem::path& path) : file_(*this, open(path)) {}

  std::vector<MatVariable> list(int64_t most_references) {
    references_left_ = most_references;
    visit(*Id(*this, H5Oopen(*file_, "/", H5P_DEFAULT)), {}, true, 0);
    return std::move(variables_);
  }

  MatValues read(const MatVariable& variable) {
    const Id set(*this, H5Oopen(*file_, variable.path.c_str(), H5P_DEFAULT));
    const Id type(*this, H5Tget_native_type(*Id(*this, H5Dget_type(*set)), H5T_DIR_ASCEND));
    const auto size = static_cast<int64_t>(H5Tget_size(*type));
    if (size > 16) refuse("{} does not hold numbers", excerpt(variable.name));
    // HDF5 makes up with zeros for what was never written.
    if (std::cmp_greater(variable.items * size / kBestDeflateRatio, H5Dget_storage_size(*set)))
      refuse("{} has {} values, which is more than the file can hold", excerpt(variable.name), variable.items);
    char* const data = storage_.emplace_back(variable.items * size).data();
    checked(H5Dread(*set, *type, H5S_ALL, H5S_ALL, H5P_DEFAULT, data));
    const auto values = [&](hid_t number, size_t offset) {
      const H5T_class_t kind = H5Tget_class(number);
      const char letter = kind == H5T_FLOAT ? 'f' : H5Tget_sign(number) == H5T_SGN_2 ? 'i' : 'u';
      const std::optional<Scalar> scalar = scalar_of(letter, static_cast<int64_t>(H5Tget_size(number)));
      if (!scalar || (kind != H5T_FLOAT && kind != H5T_INTEGER))
        refuse("{} does not hold numbers", excerpt(variable.name));
      return Strided{data + offset, size, *scalar};
    };
    const auto part = [&](const char* name) {
      const int member = checked(H5Tget_member_index(*type, name));
      return values(*Id(*this, H5Tget_member_type(*type, member)), H5Tget_member_offset(*type, member));
    };
    return variable.complex ? MatValues{part("real"), part("imag")} : MatValues{values(*type, 0)};
  }

 private:
  hid_t open(const std::filesystem::path& path) {
    constexpr unsigned kReadOnly = 0;
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
    return H5Fopen(path_text(path).c_str(), kReadOnly, H5P_DEFAULT);
  }

  /// Empty if it has none.
  std::string class_of(hid_t object) {
    if (H5Aexists(object, "MATLAB_class") <= 0) return "";
    const Id attribute(*this, H5Aopen(object, "MATLAB_class", H5P_DEFAULT)), type(*this, H5Aget_type(*attribute));
    std::array<char, 256> name{};
    if (H5Tget_class(*type) != H5T_STRING || H5Tis_variable_str(*type) != 0 ||
        H5Aget_storage_size(*attribute) >= name.size())
      return "";
    checked(H5Aread(*attribute, *type, name.data()));
    return name.data();
  }

  /// What lies in a cell or in an array of structures is not `listed`, and is visited only to find a cycle.
  void visit(hid_t object, const MatVariable& place, bool listed, int depth) {
    constexpr int kDeepest = 100;
    H5O_info2_t info;
    checked(H5Oget_info3(object, &info, H5O_INFO_BASIC));
    const auto [entry, added] = is_open_.try_emplace(std::bit_cast<Token>(info.token), true);
    if (!added && entry->second) refuse("the MAT file is damaged: {} holds itself, in a cycle", excerpt(place.name));
    if (depth > kDeepest) refuse("{} is nested over {} deep", excerpt(place.name), kDeepest);
    if (!added) return;
    const std::string matlab_class = class_of(object);
    if (info.type == H5O_TYPE_GROUP && (matlab_class == "struct" || matlab_class.empty())) {
      for (const std::string& member : members_of(object)) {
        const MatVariable inner{.name = depth == 0 ? member : place.name + '.' + member,
                                .path = place.path + '/' + member};
        visit(*Id(*this, H5Oopen(object, member.c_str(), H5P_DEFAULT)), inner, listed, depth + 1);
      }
    } else if (info.type == H5O_TYPE_DATASET && H5Aexists(object, "MATLAB_empty") <= 0) {
      const Id type(*this, H5Dget_type(object)), space(*this, H5Dget_space(object));
      if (H5Tget_class(*type) == H5T_REFERENCE && H5Tget_size(*type) == sizeof(hobj_ref_t)) {
        for (const hobj_ref_t reference : references_in(object, *type, *space, place)) {
          const hid_t inner = H5Rdereference2(object, H5P_DEFAULT, H5R_OBJECT, &reference);
          if (inner < 0) break;
          visit(*Id(*this, inner), place, false, depth + 1);
        }
      } else if (listed && (is_numeric(matlab_class) || matlab_class.empty())) {
        add_variable(place, *type, *space);
      }
    }
    entry->second = false;
  }

  /// Without links to other places or files, and MATLAB's own groups, such as #refs#.
  std::vector<std::string> members_of(hid_t group) {
    std::vector<std::string> members;
    const auto add = [](hid_t, const char* name, const H5L_info2_t* link, void* to) {
      if (link->type == H5L_TYPE_HARD && *name != '#') static_cast<std::vector<std::string>*>(to)->emplace_back(name);
      return 0;
    };
    checked(H5Literate2(group, H5_INDEX_NAME, H5_ITER_INC, nullptr, add, &members));
    return members;
  }

  std::vector<hobj_ref_t> references_in(hid_t set, hid_t type, hid_t space, const MatVariable& place) {
    const int64_t count = checked(H5Sget_simple_extent_npoints(space));
    references_left_ -= count;
    if (references_left_ < 0)
      refuse("{} has {} cells, which is more than the file can hold", excerpt(place.name), count);
    std::vector<hobj_ref_t> references(count);
    if (count > 0) checked(H5Dread(set, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, references.data()));
    return references;
  }

  /// HDF5 lists the axes from the slowest, and MATLAB from the fastest.
  void add_variable(MatVariable variable, hid_t type, hid_t space) {
    std::array<hsize_t, H5S_MAX_RANK> sizes{};
    for (int axis = checked(H5Sget_simple_extent_dims(space, sizes.data(), nullptr)); axis-- > 0;)
      variable.shape.push_back(static_cast<int64_t>(sizes[axis]));
    variable.complex = H5Tget_class(type) == H5T_COMPOUND;
    variables_.push_back(std::move(variable));
  }

  using Token = std::array<uint8_t, sizeof(H5O_token_t)>;

  Id file_;
  std::map<Token, bool> is_open_;
  int64_t references_left_ = 0;
  std::vector<MatVariable> variables_;
  std::deque<Bulk<char>> storage_;
};

MatHdf5::MatHdf5(const std::filesystem::path& path) : file_(std::make_unique<File>(path)) {}
MatHdf5::~MatHdf5() = default;
std::vector<MatVariable> MatHdf5::list(int64_t most_references) { return file_->list(most_references); }
MatValues MatHdf5::read(const MatVariable& variable) { return file_->read(variable); }

}  // namespace holosum
