#include "core/io/read/samples.hpp"

namespace holosum {

std::string_view sample_scene_bytes() {
  static const unsigned char kBytes[] = {
#include "knot.ply.inc"
  };
  return {reinterpret_cast<const char*>(kBytes), sizeof kBytes};
}

}  // namespace holosum
