#pragma once

#include <cstdint>
#include <string_view>

namespace holosum::engine {

/// The rms relative error of rounding to half precision. A step is 2^-10 of the power of two below a value, the error
/// is uniform within half a step, and for the parts of a phasor of any length that comes to 2^-10 / sqrt(12) * 0.655.
inline constexpr double kHalfRounding = 1.85e-4;

/// An operand in float, or in two halves, is then as good as the sines that it was made from.
inline constexpr double kFloatRounding = 1e-5;

/// The matrix products at one precision. Times are as in Machine.
struct Products {
  double patch_source;   ///< One source on one patch.
  double pencil_source;  ///< One source on one envelope.
  double envelope;       ///< Starting, finishing and storing one envelope.
  double block_product;  ///< Interpolating one block of 32 x 32 values, in the adjoint. The sum takes less.
  double rounding;       ///< The relative error of storing one operand.
  int most_sources;      ///< In one job. Tensor cores truncate as they add, and float sums of equal terms drift.
  int block_bytes;       ///< Of 32 x 32 stored values.
};

/// What the planner knows of a device. The figures come from its data sheet, never from timings or free memory, so
/// that a plan, and with it the field's bytes, is the same on every run.
struct Machine {
  // Milliseconds when the whole device is busy and all goes well.
  double direct_term;     ///< One source at one texel.
  double candidate;       ///< Fetching one source for one tile, and finding whether it lights it.
  double field_texel;     ///< Adding to one texel.
  double reference_term;  ///< One source at one texel, in double.
  double table_entry;     ///< Making one weight, or finding where one cell starts.
  double cell_run;        ///< Looking up the sources in one row of cells.
  double launch;          ///< Starting one kernel and letting it drain.
  double list_entry;      ///< The host's work for one cell or job.

  Products plain;
  Products split;  ///< With each operand in a high and a low part.

  int workers;         ///< The jobs that it takes to keep the device busy.
  int together;        ///< The blocks of texels that one unit of interpolation makes: this many, or up to half more.
  int64_t step_bytes;  ///< What the jobs of one step should keep in the workspace, if the budget allows.

  [[nodiscard]] const Products& products(bool in_two_parts) const { return in_two_parts ? split : plain; }
};

/// A graphics card, as its driver describes it.
struct Card {
  std::string_view name;
  int capability;  ///< 86 for sm_86.
  int multiprocessors;
  double kilohertz;
};

/// On a card, the usual number of warps that share one reading of an interpolation's input.
inline constexpr int kWarpsTogether = 4;

/// A block of 32 x 32 complex values in half precision.
inline constexpr int kHalfBlockBytes = 4096;

Machine machine_of(const Card& card);

}  // namespace holosum::engine
