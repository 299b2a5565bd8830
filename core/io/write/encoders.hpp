// What write_image() chooses between.
#pragma once

#include <array>
#include <exception>

#include "core/io/write/output_file.hpp"
#include "core/io/write/raster.hpp"

namespace holosum {

void write_png(OutputFile& file, const Raster& raster);
void write_bmp(OutputFile& file, const Raster& raster, std::array<double, 2> pitch);

/// Takes a C library's output. No exception may pass through that library, so the first one waits here.
struct CallbackSink {
  OutputFile* file;
  std::exception_ptr failure;

  static void receive(void* context, void* data, int size) noexcept {
    auto& sink = *static_cast<CallbackSink*>(context);
    try {
      if (!sink.failure) sink.file->write(std::span(static_cast<const std::byte*>(data), size));
    } catch (...) {
      sink.failure = std::current_exception();
    }
  }

  /// Within the sizes that check_format_holds() allows, these libraries fail only for want of memory.
  void finish(bool encoded) const {
    if (failure) std::rethrow_exception(failure);
    if (!encoded) throw std::bad_alloc();
  }
};

}  // namespace holosum
