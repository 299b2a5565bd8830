#pragma once

#include <atomic>
#include <future>

#include "app/viewer/model/worker.hpp"
#include "core/export/plan.hpp"

namespace holosum::viewer {

struct ExportOrder {
  Product product = Product::kHologram;
  std::filesystem::path output;
  Settings settings;
  DeviceChoice device;
  std::shared_ptr<const Scene> scene;  ///< Null if it has not been read yet.
  std::vector<StoredFiles> stored;     ///< To reconstruct, in place of the scene.
};

/// Writes what `holosum render` would, on a thread and a back end of its own, so that the window stays live and
/// nothing that is done there can reach the files.
class BackgroundExport {
 public:
  /// `wake` is called, on the export's thread, when it has ended.
  BackgroundExport(ExportOrder order, OpenDevice open, std::function<void()> wake);

  [[nodiscard]] const std::filesystem::path& output() const { return output_; }
  [[nodiscard]] double done() const { return done_; }
  [[nodiscard]] bool has_ended() const;
  void cancel() { thread_.request_stop(); }

  /// Once it has ended: the files written. Throws what stopped it, which may be Cancelled.
  Paths result() { return result_.get(); }

 private:
  std::filesystem::path output_;
  std::atomic<double> done_ = 0;
  std::future<Paths> result_;
  std::jthread thread_;
};

}  // namespace holosum::viewer
