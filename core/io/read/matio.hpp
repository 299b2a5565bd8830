// libmatio, loaded when a MAT file is first met. It brings HDF5, and with that curl and OpenSSL, which would slow every
// start and might clash with those of a Python interpreter.
#pragma once

#include <matio.h>

#include <memory>
#include <mutex>
#include <string>

namespace holosum {

/// While one lives, its thread has the library to itself: HDF5 is not made for several.
class Matio {
  std::unique_lock<std::recursive_mutex> lock_;

 public:
  /// A function of the library's, or of HDF5's.
  static void* find(const char* function);

  /// Throws std::runtime_error if the library is missing.
  Matio();

  /// What the library has complained of since the last call; or nothing. It often returns success all the same.
  static std::string take_complaint();

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is the member's name.
#ifdef HOLOSUM_MATIO_FILE
#define HOLOSUM_MATIO(function) \
  decltype(&::function) function = reinterpret_cast<decltype(&::function)>(Matio::find(#function))
#else
#define HOLOSUM_MATIO(function) decltype(&::function) function = &::function
#endif
  // NOLINTEND(bugprone-macro-parentheses)
  HOLOSUM_MATIO(Mat_LogInitFunc);
  HOLOSUM_MATIO(Mat_Open);
  HOLOSUM_MATIO(Mat_CreateVer);
  HOLOSUM_MATIO(Mat_Close);
  HOLOSUM_MATIO(Mat_VarReadNextInfo);
  HOLOSUM_MATIO(Mat_VarReadDataAll);
  HOLOSUM_MATIO(Mat_VarGetNumberOfFields);
  HOLOSUM_MATIO(Mat_VarGetStructFieldnames);
  HOLOSUM_MATIO(Mat_VarGetStructFieldByIndex);
  HOLOSUM_MATIO(Mat_VarCreate);
  HOLOSUM_MATIO(Mat_VarWrite);
  HOLOSUM_MATIO(Mat_VarFree);
};

using MatHandle = std::unique_ptr<mat_t, decltype(&::Mat_Close)>;
using MatVariableHandle = std::unique_ptr<matvar_t, decltype(&::Mat_VarFree)>;

}  // namespace holosum
