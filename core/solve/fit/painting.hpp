#pragma once

#include "core/data/colour.hpp"
#include "core/io/write/output_file.hpp"
#include "core/optics/bench_file.hpp"

namespace holosum::fit {

struct Painting {
  int64_t width = 0, height = 0;
  std::vector<Rgba> pixels;  ///< Row after row, from the top.
};

/// Three panels side by side: the beam's intensity in grey, the wavefront in a cycle of colours for each turn, and the
/// response against the grey level, with a line at each quarter of a turn and a brighter one at each whole turn.
Painting paint_bench(const FittedBench& fitted, int channel);

/// As PNG, BMP or TIFF. Throws InputError for any other name.
void write_painting(const Painting& painting, OutputFile& file);

}  // namespace holosum::fit
