#include "app/viewer/gl/cuda_link.hpp"

#include <cuda_gl_interop.h>
#include <cuda_runtime_api.h>

namespace holosum::viewer::gl {
namespace {

/// No failure here is an error: each has a fallback, or is reported by the worker.
bool succeeded(cudaError_t status) {
  if (status != cudaSuccess) static_cast<void>(cudaGetLastError());
  return status == cudaSuccess;
}

class Link final : public CudaLink {
 public:
  // The stream has the highest priority, so that a copy need not wait for the rest of a launch.
  Link(int gpu, GLuint texture) : gpu_(gpu) {
    int highest = 0;
    usable_ = succeeded(cudaSetDevice(gpu)) && succeeded(cudaDeviceGetStreamPriorityRange(nullptr, &highest)) &&
              succeeded(cudaStreamCreateWithPriority(&stream_, cudaStreamNonBlocking, highest));
    shared_ = usable_ && succeeded(cudaGraphicsGLRegisterImage(&resource_, texture, GL_TEXTURE_2D,
                                                               cudaGraphicsRegisterFlagsWriteDiscard));
  }
  Link(const Link&) = delete;
  Link& operator=(const Link&) = delete;
  ~Link() override {
    if (shared_) succeeded(cudaGraphicsUnregisterResource(resource_));
    if (usable_) succeeded(cudaStreamDestroy(stream_));
  }

  bool copy_to_texture(const DevicePicture& picture) override {
    if (!shared_ || !succeeded(cudaSetDevice(gpu_)) || !succeeded(cudaGraphicsMapResources(1, &resource_, stream_))) {
      return false;
    }
    cudaArray_t array = nullptr;
    const size_t row_bytes = picture.width * sizeof(Rgba);
    const bool copied = succeeded(cudaGraphicsSubResourceGetMappedArray(&array, resource_, 0, 0)) &&
                        succeeded(cudaMemcpy2DToArrayAsync(array, 0, 0, picture.pixels, row_bytes, row_bytes,
                                                           picture.height, cudaMemcpyDeviceToDevice, stream_));
    const bool unmapped = succeeded(cudaGraphicsUnmapResources(1, &resource_, stream_));
    return copied && unmapped && succeeded(cudaStreamSynchronize(stream_));
  }

  bool copy_to_host(const DevicePicture& picture, Rgba* host) override {
    const size_t bytes = picture.width * picture.height * sizeof(Rgba);
    return usable_ && succeeded(cudaSetDevice(gpu_)) &&
           succeeded(cudaMemcpyAsync(host, picture.pixels, bytes, cudaMemcpyDeviceToHost, stream_)) &&
           succeeded(cudaStreamSynchronize(stream_));
  }

 private:
  int gpu_;
  cudaStream_t stream_ = nullptr;
  cudaGraphicsResource_t resource_ = nullptr;
  bool usable_ = false, shared_ = false;
};

}  // namespace

std::unique_ptr<CudaLink> link_cuda(int gpu, GLuint texture) { return std::make_unique<Link>(gpu, texture); }

}  // namespace holosum::viewer::gl
