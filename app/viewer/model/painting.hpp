// A pipeline's results as pictures for the window.
#pragma once

#include "app/viewer/model/picture_exchange.hpp"
#include "app/viewer/model/request.hpp"
#include "core/pipeline/imager.hpp"

namespace holosum::viewer {

/// Throws InputError for a hologram that is too large for the window, before anything is allocated for it.
void check_shown_size(const Settings& settings);

/// The frame, or the pipeline's field.
void paint_hologram(Pipeline& pipeline, const DeviceFrame& frame, const HologramView& view, PictureExchange& to);

/// From Monitor::on_launch: the channel that is being summed, black where nothing has been added yet.
void paint_unfinished(Pipeline& pipeline, PictureExchange& to);

/// The mean of so many frames, `exposure` stops brighter than it would be.
void paint_reconstruction(Stages& stages, int64_t frames, double exposure, PictureExchange& to);

/// Of that mean: the first channel's intensity along the row through the scene's middle, with its peak as 1.
std::vector<float> profile_of(Stages& stages, int64_t frames);

/// A model as the optimiser aims to show it, with every depth in focus.
void paint_target(Pipeline& pipeline, double exposure, PictureExchange& to);

}  // namespace holosum::viewer
