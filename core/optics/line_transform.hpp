// Fourier transforms of one length, on the CPU.
#pragma once

#include <cstdint>
#include <memory>

#include "core/base/complex.hpp"

namespace holosum {

class LineTransform {
 public:
  /// Columns are gathered this many at a time, which is two cache lines.
  static constexpr int64_t kLinesAtOnce = 16;

  /// Both steps count values.
  struct Lines {
    Complex* first;
    int64_t count, value_step, line_step;
    int64_t read, written;  ///< Beyond these, the input counts as zero and the output is not wanted.
  };

  virtual ~LineTransform() = default;
  /// In place, and not normalised. Threads may share it.
  virtual void run(const Lines& lines, bool forward) const = 0;
};

// ducc chooses its vectors as it is compiled, so there is one of these for each choice.
std::unique_ptr<LineTransform> make_portable_line_transform(int64_t length);
std::unique_ptr<LineTransform> make_avx2_line_transform(int64_t length);

}  // namespace holosum
