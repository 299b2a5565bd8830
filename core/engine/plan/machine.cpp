#include "core/engine/plan/machine.hpp"

namespace holosum::engine {
namespace {

bool is_data_centre(const Card& card) { return card.capability % 10 == 0 && card.capability < 110; }

/// For one product of 16 x 16 by 16 x 8 halves that adds in float. The driver does not say, so the name has to.
double tensor_cycles(const Card& card) {
  const auto is_called = [&](std::string_view part) { return card.name.find(part) != std::string_view::npos; };
  if (is_data_centre(card)) return card.capability == 80 ? 8 : 6.5;
  // GTX 16, MX and the small Quadro T cards have no tensor cores, and emulate them at about 0.5 TFLOPS.
  if (card.capability == 75 && !is_called("RTX") && !is_called("Tesla") && !is_called("T4G")) return 1280;
  return is_called("GeForce") ? 32 : 16;
}

}  // namespace

// Cycles of one of a multiprocessor's four partitions. Those of the data-centre cards are from profiles on an H100.
// The others' are from their data sheets, with doubles at a thirty-second of the rate.
Machine machine_of(const Card& card) {
  const double cycle = 1 / (4 * card.multiprocessors * card.kilohertz);
  const bool fast = is_data_centre(card);
  const double tensor = tensor_cycles(card), doubles = fast ? 0 : 10;
  const int shortening = tensor > 100 ? 16 : 1;  // So that a job still fits in a launch.
  return {.direct_term = 0.5 * cycle,
          .candidate = (fast ? 6 : 50) * cycle,
          .field_texel = (fast ? 6 : 12) * cycle,
          .reference_term = (fast ? 6 : 100) * cycle,
          .table_entry = 5 * cycle,
          .cell_run = 10 * cycle,
          .launch = 0.03,
          .list_entry = 6e-6,
          .plain = {.patch_source = (59 + doubles + 4 * tensor) * cycle,
                    .pencil_source = (44 + doubles + 4 * tensor) * cycle,
                    .envelope = (fast ? 2000 : 3000) * cycle,
                    .block_product = (312 + 32 * tensor) * cycle,
                    .rounding = kHalfRounding,
                    .most_sources = 4096 / shortening,
                    .block_bytes = kHalfBlockBytes},
          .split = {.patch_source = (90 + doubles + 8 * tensor) * cycle,
                    .pencil_source = (75 + doubles + 8 * tensor) * cycle,
                    .envelope = (fast ? 2400 : 3400) * cycle,
                    .block_product = (400 + 96 * tensor) * cycle,
                    .rounding = kFloatRounding,
                    .most_sources = shortening > 1 ? 128 : 1024,
                    .block_bytes = 2 * kHalfBlockBytes},
          .workers = 16 * card.multiprocessors,
          .together = kWarpsTogether,
          .step_bytes = 640 << 20};
}

}  // namespace holosum::engine
