// A back end whose sums a test can count, delay or spoil, and whose memory it can make scarce.
#pragma once

#include <functional>
#include <optional>

#include "core/pipeline/backend.hpp"
#include "core/solve/fit/model.hpp"
#include "core/solve/spots/solver.hpp"

namespace holosum::test {

/// A base, so that it outlives the Operator that is made from it.
struct OwnedBackend {
  std::unique_ptr<Backend> owned;
};

class WatchedBackend final : public Backend, private OwnedBackend, private Memory, private Operator {
 public:
  explicit WatchedBackend(Backend& real)
      : Operator(real.engine(), real.propagator(), real.make_lens_sum()), real_(real) {}
  explicit WatchedBackend(std::unique_ptr<Backend> real) : WatchedBackend(*real) { owned.swap(real); }

  std::function<void(const Monitor&)> before_sum;
  std::function<void(const Sum&, DeviceSpan<Complex>)> after_sum;
  std::optional<size_t> available;
  int64_t summed = 0;
  int64_t waits = 0;  ///< By callers of memory(). The stages inside have the real one.

  [[nodiscard]] const DeviceDescription& description() const override { return real_.description(); }
  std::vector<KernelReport> kernels() override { return real_.kernels(); }
  [[nodiscard]] void* stream() const override { return real_.stream(); }
  Memory& memory() override { return *this; }
  Preparer& preparer() override { return real_.preparer(); }
  engine::Kernels& engine() override { return real_.engine(); }
  Operator& sums() override { return *this; }
  std::unique_ptr<PictureOptimiser> make_picture_optimiser() override { return real_.make_picture_optimiser(); }
  std::unique_ptr<WaveSum> make_lens_sum() override { return real_.make_lens_sum(); }
  std::unique_ptr<SpotSolver> make_spot_solver() override { return real_.make_spot_solver(); }
  std::unique_ptr<fit::Model> make_fit_model() override { return real_.make_fit_model(); }
  Optics& optics() override { return real_.optics(); }

 private:
  Evaluation evaluate(DeviceSpan<const Source> sources, const Sum& sum, DeviceSpan<Complex> field,
                      const EngineOptions& options, Start start, const Monitor& monitor) override {
    if (before_sum) before_sum(monitor);
    Evaluation evaluation = Operator::evaluate(sources, sum, field, options, start, monitor);
    ++summed;
    if (after_sum) after_sum(sum, field);
    return evaluation;
  }

  void* allocate(size_t bytes) override { return real_.memory().allocate(bytes); }
  void release(void* data, size_t bytes) noexcept override { real_.memory().release(data, bytes); }
  void fill(void* data, std::byte value, size_t bytes) override { real_.memory().fill(data, value, bytes); }
  void copy(void* to, const void* from, size_t bytes) override { real_.memory().copy(to, from, bytes); }
  void upload(void* to, const void* from, size_t bytes) override { real_.memory().upload(to, from, bytes); }
  void download(void* to, const void* from, size_t bytes) override {
    ++waits;
    real_.memory().download(to, from, bytes);
  }
  void finish() override {
    ++waits;
    real_.memory().finish();
  }
  [[nodiscard]] size_t bytes_in_use() const override { return real_.memory().bytes_in_use(); }
  [[nodiscard]] size_t peak_bytes() const override { return real_.memory().peak_bytes(); }
  [[nodiscard]] size_t available_bytes() const override { return available.value_or(real_.memory().available_bytes()); }

  Backend& real_;
};

}  // namespace holosum::test
