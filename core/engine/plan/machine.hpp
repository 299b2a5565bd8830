#pragma once

#include <cstdint>

namespace holosum::engine {

/// The rms relative error of rounding to half precision. A step is 2^-10 of the power of two below a value, the error
/// is uniform within half a step, and for the parts of a phasor of any length that comes to 2^-10 / sqrt(12) * 0.655.
inline constexpr double kHalfRounding = 1.85e-4;

/// What the planner knows of a device. The figures come from its data sheet, never from timings or free memory, so
/// that a plan, and with it the field's bytes, is the same on every run.
struct Machine {
  // Milliseconds when the whole device is busy and all goes well.
  double direct_term;     ///< One source at one texel.
  double candidate;       ///< Fetching one source for one tile, and finding whether it lights it.
  double patch_source;    ///< One source on one patch.
  double cell_source;     ///< One source on one envelope.
  double envelope;        ///< Starting, finishing and storing one envelope.
  double block_product;   ///< Interpolating one block of 32 x 32 values.
  double field_texel;     ///< Adding to one texel.
  double reference_term;  ///< One source at one texel, in double.
  double chirp;           ///< One entry of a table of chirps.
  double launch;          ///< Starting one kernel and letting it drain.
  double list_entry;      ///< The host's work for one cell or job.

  double rounding;  ///< The relative error of storing one operand of a matrix product.
  int workers;      ///< The jobs that it takes to keep the device busy.

  int together;        ///< The blocks of texels that one unit of interpolation makes: this many, or up to half more.
  int block_bytes;     ///< Of 32 x 32 stored values.
  int64_t step_bytes;  ///< What the jobs of one step should keep in the workspace, if the budget allows.
};

}  // namespace holosum::engine
