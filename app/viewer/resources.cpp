#include "app/viewer/resources.hpp"

#include <map>
#include <span>

namespace holosum::viewer {
namespace {

const unsigned char kCover[] = {
#include "cover.vert.inc"
};
const unsigned char kResample[] = {
#include "resample.frag.inc"
};
const unsigned char kPointsVertex[] = {
#include "points.vert.inc"
};
const unsigned char kPointsFragment[] = {
#include "points.frag.inc"
};
const unsigned char kSlm[] = {
#include "slm.frag.inc"
};
const unsigned char kMarbles[] = {
#include "marbles.png.inc"
};
const unsigned char kRegular[] = {
#include "Inter-Regular.ttf.inc"
};
const unsigned char kBold[] = {
#include "Inter-SemiBold.ttf.inc"
};
const unsigned char kOtherScripts[] = {
#include "DejaVuSans.ttf.inc"
};

}  // namespace

std::string_view resource(std::string_view name) {
  static const std::map<std::string_view, std::span<const unsigned char>> kFiles{
      {"cover.vert", kCover},
      {"resample.frag", kResample},
      {"points.vert", kPointsVertex},
      {"points.frag", kPointsFragment},
      {"slm.frag", kSlm},
      {"marbles.png", kMarbles},
      {"Inter-Regular.ttf", kRegular},
      {"Inter-SemiBold.ttf", kBold},
      {"DejaVuSans.ttf", kOtherScripts},
  };
  const auto bytes = kFiles.at(name);
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

}  // namespace holosum::viewer
