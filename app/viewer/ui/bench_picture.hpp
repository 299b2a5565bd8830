#pragma once

#include <filesystem>
#include <tuple>

#include "app/viewer/gl/objects.hpp"
#include "core/settings/settings.hpp"

namespace holosum::viewer::ui {

/// A fitted bench's beam, wavefront and response, at the first wavelength in use.
class BenchPicture {
 public:
  /// Nothing without a bench that can be read: the renderer names that fault. The file is read again when
  /// `reloads` changes.
  void draw(const Settings& settings, int64_t reloads);

 private:
  void load(const std::filesystem::path& file, double wavelength);

  std::tuple<std::filesystem::path, double, int64_t> loaded_;
  gl::TextureName texture_;
  float height_per_width_ = 0;
  double held_out_error_ = 0;
};

}  // namespace holosum::viewer::ui
