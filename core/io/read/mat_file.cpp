#include "core/io/read/mat_file.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/io/read/columns.hpp"
#include "core/io/read/input.hpp"
#include "core/io/read/mat_hdf5.hpp"
#include "core/io/read/mat_sizes.hpp"

namespace holosum {
namespace {

constexpr size_t kHeaderBytes = 128;

/// The header ends in a number, which is 1 for versions 5 to 7 and 2 for 7.3, and a mark of its byte order.
bool has_version(std::string_view bytes, char number) {
  return bytes.size() >= kHeaderBytes && (bytes.substr(124, 4) == std::string{0, number, 'I', 'M'} ||
                                          bytes.substr(124, 4) == std::string{number, 0, 'M', 'I'});
}

void require_no_complaint(bool succeeded) {
  const std::string complaint = Matio::take_complaint();
  if (!complaint.empty()) refuse("the MAT file is truncated or damaged; libmatio says {}", excerpt(complaint));
  if (!succeeded) refuse("the file is truncated or damaged, or is not a MAT file");
}

std::optional<Scalar> scalar_of(matio_classes type) {
  using enum Scalar;
  constexpr std::array kFromDouble{kDouble, kFloat, kInt8, kUint8, kInt16, kUint16, kInt32, kUint32, kInt64, kUint64};
  if (type < MAT_C_DOUBLE || type > MAT_C_UINT64) return std::nullopt;
  return kFromDouble[type - MAT_C_DOUBLE];
}

std::string listed(std::span<const MatVariable> variables) {
  constexpr size_t kMostListed = 12;
  std::vector<std::string> entries;
  for (const MatVariable& variable : variables.first(std::min(variables.size(), kMostListed))) {
    entries.push_back(fmt::format("{} ({}{})", excerpt(variable.name), fmt::join(variable.shape, "x"),
                                  variable.complex ? ", complex" : ""));
  }
  if (variables.size() > kMostListed) entries.emplace_back("...");
  return entries.empty() ? "no full array of numbers" : fmt::to_string(fmt::join(entries, ", "));
}

}  // namespace

MatFile::MatFile(std::string_view bytes, const std::filesystem::path& path) : file_(nullptr, matio_.Mat_Close) {
  if (bytes.starts_with("# Created by Octave")) refuse("this is Octave's text format; save it with -v7");
  if (has_version(bytes, 1)) check_mat_sizes(bytes);
  most_items_ = kBestDeflateRatio * std::ssize(bytes);
  if (has_version(bytes, 2) || bytes.starts_with("MATLAB 7.3")) {
    hdf5_ = std::make_unique<MatHdf5>(path);
    for (MatVariable& variable : hdf5_->list(most_items_ / 8)) add(std::move(variable));
    return;
  }
  file_.reset(matio_.Mat_Open(path_text(path).c_str(), MAT_ACC_RDONLY));
  require_no_complaint(file_ != nullptr);
  while (matvar_t* const variable = matio_.Mat_VarReadNextInfo(file_.get())) {
    owned_.emplace_back(variable, matio_.Mat_VarFree);
    if (variable->name != nullptr && *variable->name != '\0') list(variable, {.name = variable->name, .top = variable});
  }
  // A workspace may hold objects that the library does not know, beside the arrays that it does.
  if (variables_.empty()) require_no_complaint(true);
  Matio::take_complaint();
}

MatFile::~MatFile() = default;

void MatFile::add(MatVariable variable) {
  if (variable.shape.size() < 2 || std::ranges::count(variable.shape, 0) > 0) return;
  for (const int64_t size : variable.shape) {
    if (size < 0 || size > most_items_ / variable.items) {
      refuse("{} has the shape {}, which is more than the file can hold", excerpt(variable.name),
             fmt::join(variable.shape, "x"));
    }
    variable.items *= size;
  }
  variables_.push_back(std::move(variable));
}

void MatFile::list(matvar_t* variable, MatVariable place) {
  constexpr size_t kDeepest = 4;
  if (variable == nullptr || variable->rank < 2 || variable->dims == nullptr) return;
  const std::span<const size_t> sizes(variable->dims, variable->rank);
  if (std::ranges::count(sizes, 0) > 0) return;
  if (scalar_of(variable->class_type)) {
    place.shape.assign(sizes.begin(), sizes.end());
    place.complex = variable->isComplex != 0;
    add(std::move(place));
  } else if (variable->class_type == MAT_C_STRUCT && std::ranges::max(sizes) == 1 && place.fields.size() < kDeepest) {
    char* const* const names = matio_.Mat_VarGetStructFieldnames(variable);
    for (unsigned field = 0;
         names != nullptr && variable->data != nullptr && field < matio_.Mat_VarGetNumberOfFields(variable); ++field) {
      MatVariable inner = place;
      inner.name += fmt::format(".{}", names[field] != nullptr ? names[field] : "");
      inner.fields.push_back(field);
      list(matio_.Mat_VarGetStructFieldByIndex(variable, field, 0), std::move(inner));
    }
  }
}

const MatVariable* MatFile::named(std::string_view names) const {
  for (const std::string_view name : split_names(names)) {
    const auto found = std::ranges::find(variables_, name, &MatVariable::name);
    if (found != variables_.end()) return &*found;
  }
  return nullptr;
}

const MatVariable& MatFile::choose(std::string_view names, const std::function<bool(const MatVariable&)>& fits,
                                   std::string_view wanted) const {
  if (const MatVariable* const variable = named(names)) return *variable;
  std::vector<MatVariable> fitting;
  std::ranges::copy_if(variables_, std::back_inserter(fitting), fits);
  if (fitting.empty()) refuse("{} is needed, but the file holds {}", wanted, listed(variables_));
  if (fitting.size() > 1)
    refuse("several variables may be {}; choose with --variable from {}", wanted, listed(fitting));
  return *std::ranges::find_if(variables_, fits);
}

MatValues MatFile::read(const MatVariable& variable) {
  if (hdf5_) return hdf5_->read(variable);
  if (std::ranges::count(read_, variable.top) == 0) {
    require_no_complaint(matio_.Mat_VarReadDataAll(file_.get(), variable.top) == 0);
    read_.push_back(variable.top);
  }
  const matvar_t* own = variable.top;
  for (const size_t field : variable.fields) own = matio_.Mat_VarGetStructFieldByIndex(own, field, 0);
  const Scalar type = scalar_of(own->class_type).value_or(Scalar::kUint8);
  require_no_complaint(own->data != nullptr && std::cmp_equal(own->nbytes, variable.items * size_of(type)));
  const auto values_at = [&](const void* start) {
    return Strided{static_cast<const char*>(start), size_of(type), type};
  };
  if (!variable.complex) return {values_at(own->data)};
  const auto* const parts = static_cast<const mat_complex_split_t*>(own->data);
  return {values_at(parts->Re), values_at(parts->Im)};
}

bool is_mat(std::string_view bytes, const std::filesystem::path& path) {
  return bytes.starts_with("MATLAB 5.0 MAT") || bytes.starts_with("MATLAB 7.3 MAT") ||
         lower_case(path_text(path.extension())) == ".mat";
}

}  // namespace holosum
