#include "app/viewer/model/examples.hpp"

#include "app/viewer/resources.hpp"
#include "core/io/settings/settings_file.hpp"
#include "core/io/write/output_file.hpp"

namespace holosum::viewer {
namespace {

constexpr auto kExamples = std::to_array<Example>({
    {"A clean picture",
     "Turn the knot: it gets the steps that there is time for while it moves, and all of them at rest. Target shows "
     "the "
     "aim.",
     R"(scene = "sample:knot.ply"
        wavelength = "638nm,520nm,450nm")"},
    {"A picture with depth", "Click a marble in the reconstruction to focus on it. The nearer and further ones blur.",
     R"(depth-in = "right"
        depth-kind = "height"
        wavelength = "638nm,520nm,450nm"
        size = "960x540"
        fill = 1
        depth-range = "6mm,16mm")",
     true, "marbles.png"},
    {"Parallax",
     "Drag the pupil at the top right sideways, and look round the strands. Texels this fine spread light widely.",
     R"(scene = "sample:knot.ply"
        wavelength = "638nm,520nm,450nm"
        size = "640x640"
        pitch = "1um"
        fill = 0.6
        depth-range = "0.4mm,0.9mm"
        samples = 40000
        encoding = "off-axis-amplitude"
        optimise = 0
        eyepiece = "20mm"
        pupil = "4mm")"},
    {"Optical tweezers",
     "Point at a spot for its intensity, scroll to zoom in on it, and move the array in the Scene view.",
     R"(scene = "array:square"
        spots = "20x20"
        size = "1920x1152"
        pitch = "9.2um"
        wavelength = "813nm"
        fourier-lens = "200mm"
        beam = "4.5mm"
        look-at = "1.1mm,1.1mm"
        field-of-view = "2.6mm")"},
    {"Sorting atoms", "Half of 400 traps caught an atom, and are drawn into a block. Play shows it again.",
     R"(scene = "array:square"
        spots = "20x20"
        spacing = "130um"
        size = "512x512"
        pitch = "12.5um"
        wavelength = "813nm"
        fourier-lens = "200mm"
        beam = "2.6mm"
        rearrange = "array:block"
        loading = 0.55
        step = "6um"
        look-at = "1.5mm,1.5mm"
        field-of-view = "3.2mm")"},
    {"A flat top",
     "A Gaussian beam becomes an even disc, with its profile in the corner. Try another Fill, or Aim picture.",
     R"(scene = "shape:disc"
        size = "1024x1024"
        fourier-lens = "200mm"
        beam = "2.5mm"
        fill = 0.15
        offset = "1.5mm,0mm"
        look-at = "1.5mm,0mm"
        field-of-view = "3.6mm")"},
    {"Young's fringes",
     "Two sources interfere. Change their Spacing, or press Centre to focus on the sources themselves.",
     R"(scene = "array:square"
        spots = "2x1"
        spacing = "200um"
        array-centre = "0mm,0mm"
        distance = "250mm"
        encoding = "double-phase"
        focus = "0mm")",
     false},
    {"A zone plate",
     "One point's hologram is a lens of rings. Drag Focus to 400 mm, and its light closes to that point.",
     R"(scene = "array:square"
        spots = "1"
        array-centre = "0mm,0mm"
        side = "front"
        distance = "400mm"
        size = "512x512"
        focus = "320mm")",
     false},
});

}  // namespace

Settings Example::settings(const Settings& current, const std::filesystem::path& folder) const {
  Settings own = parse_settings(toml, "example.toml", {.device = current.device, .engine = current.engine});
  if (file == nullptr) return own;
  std::filesystem::create_directories(folder);
  own.file.scene = std::filesystem::absolute(folder / (std::string("holosum-") + file));
  OutputFile copy(own.file.scene);
  copy.write(resource(file));
  copy.commit();
  return own;
}

std::span<const Example> examples() { return kExamples; }

}  // namespace holosum::viewer
