#include "app/viewer/ui/bench_picture.hpp"

#include <fmt/format.h>

#include "app/viewer/ui/widgets.hpp"
#include "core/base/error.hpp"
#include "core/solve/fit/painting.hpp"

namespace holosum::viewer::ui {

void BenchPicture::load(const std::filesystem::path& file, double wavelength) try {
  height_per_width_ = 0;
  const std::shared_ptr<const FittedBench> fitted = kept_bench_file(file);
  const std::optional<int> channel = fitted->channel_at(wavelength);
  if (!channel) return;
  const fit::Painting painting = fit::paint_bench(*fitted, *channel);
  glBindTexture(GL_TEXTURE_2D, texture_.get());
  glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, painting.width, painting.height, 0, GL_RGBA, GL_UNSIGNED_BYTE,
               painting.pixels.data());
  glGenerateMipmap(GL_TEXTURE_2D);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
  height_per_width_ = static_cast<float>(painting.height) / painting.width;
  held_out_error_ = fitted->measurements[*channel].held_out_error;
} catch (const InputError&) {
  height_per_width_ = 0;
}

void BenchPicture::draw(const Settings& settings, int64_t reloads) {
  if (settings.bench.file.empty() || settings.hologram.wavelengths.empty()) return;
  const double wavelength = settings.hologram.wavelengths.front();
  const std::tuple wanted(settings.bench.file, wavelength, reloads);
  if (std::exchange(loaded_, wanted) != wanted) load(settings.bench.file, wavelength);
  if (height_per_width_ == 0) return;

  const auto show = [&](float width) { ImGui::Image(texture_.get(), {width, width * height_per_width_}); };
  show(ImGui::GetContentRegionAvail().x);
  mark("bench picture");
  if (ImGui::BeginItemTooltip()) {
    show(em(60));
    ImGui::EndTooltip();
  }
  const SmallText small;
  wrapped(fmt::format("The beam, the wavefront and the response. The fit missed unseen photographs by {:.1f}%.",
                      100 * held_out_error_),
          colour::kDim);
}

}  // namespace holosum::viewer::ui
