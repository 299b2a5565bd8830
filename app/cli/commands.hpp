// Each command throws InputError for exit status 2, and anything else for 1.
#pragma once

#include "app/cli/arguments.hpp"

namespace holosum::cli {

void run_viewer(const Arguments& arguments);
void run_render(const Arguments& arguments);
/// `reconstruct`, for an output that is a video.
void run_playback(const Arguments& arguments, const std::filesystem::path& video);
void run_reconstruct(const Arguments& arguments);
void run_calibrate(const Arguments& arguments);
void run_info(const Arguments& arguments);
void run_devices(const Arguments& arguments);
void run_bench(const Arguments& arguments);

}  // namespace holosum::cli
