// Pictures that follow one another as a pipeline's scene, without leaving the back end's memory.
#pragma once

#include "core/pipeline/pipeline.hpp"

namespace holosum {

/// The pipeline gets a blank picture of the right size as its scene, which is placed once. Each picture then only gives
/// its pixels their light and depth. A depth map is read as the first one was, over a range that holds all so far.
class PictureStream {
 public:
  /// The pipeline must outlive it.
  explicit PictureStream(Pipeline& pipeline) : pipeline_(&pipeline) {}

  /// Returns sentences for the user on how the depth is read, when that is decided. Throws InputError. The arrays must
  /// last until the back end has finished.
  std::vector<std::string> show(PixelArray picture, PixelArray depth = {});
  /// The same from the host. It ignores alpha.
  std::vector<std::string> show(const Picture& picture, const Picture* depth);

 private:
  std::vector<std::string> follow_depth(const PixelArray& picture, const PixelArray& depth);

  Pipeline* pipeline_;
  std::shared_ptr<const Scene> blank_;
  std::optional<std::pair<FileSettings, PixelArray::Type>> read_as_;  ///< What `scale_` was found with.
  DepthScale scale_;
  std::array<Buffer<uint16_t>, 2> uploads_{Buffer<uint16_t>(pipeline_->backend().memory()),
                                           Buffer<uint16_t>(pipeline_->backend().memory())};
};

}  // namespace holosum
