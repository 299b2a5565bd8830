#include "app/viewer/model/background_export.hpp"

#include "core/backends/open.hpp"
#include "core/export/export.hpp"

namespace holosum::viewer {

BackgroundExport::BackgroundExport(ExportOrder order, OpenDevice open, std::function<void()> wake)
    : output_(order.output) {
  std::packaged_task<Paths(const std::stop_token&)> work(
      [this, order = std::move(order), open = std::move(open)](const std::stop_token& stop) {
        const OpenedBackend opened = open(order.device);
        Stages stages(*opened.backend, order.settings);
        if (order.scene) stages.pipeline.set_scene(order.scene);
        return export_files(stages, {.product = order.product,
                                     .outputs = {order.output},
                                     .stored = order.stored,
                                     .stop = stop,
                                     .on_progress = [this](double done) { done_ = done; }});
      });
  result_ = work.get_future();
  thread_ = std::jthread([work = std::move(work), wake = std::move(wake)](const std::stop_token& stop) mutable {
    work(stop);
    wake();
  });
}

bool BackgroundExport::has_ended() const {
  return result_.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

}  // namespace holosum::viewer
