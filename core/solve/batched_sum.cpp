#include "core/solve/batched_sum.hpp"

#include "core/base/error.hpp"
#include "core/engine/plan/cost.hpp"
#include "core/solve/lanes.hpp"

namespace holosum {

using engine::Share;
using engine::Use;

void BatchedSum::cut(const Problem& problem, Use use) {
  sources_ = problem.sources.size();
  batches_ = std::max<size_t>(1, ceil_div<size_t>(sources_, engine::batch_sources(problem.options.workspace, use)));
  while (plans_.size() < (use == Use::kOnce ? 1 : batches_)) plans_.emplace_back(kernels_, runners_);
  allotment_ = {};
}

template <class Visit>
void BatchedSum::for_each_batch(Visit visit) const {
  const size_t each = ceil_div(sources_, batches_);
  for (size_t batch = 0; batch < batches_; ++batch) {
    const size_t first = std::min(batch * each, sources_);
    visit(batch, first, std::min(each, sources_ - first),
          Share{static_cast<double>(batch) / batches_, static_cast<double>(batch + 1) / batches_});
  }
}

void BatchedSum::sum_once(const Problem& problem, DeviceSpan<Complex> field, engine::Scheduler& scheduler, Share share,
                          engine::Tiles tiles) {
  cut(problem, Use::kOnce);
  latest_ = &plans_.front();
  for_each_batch([&](size_t batch, size_t first, size_t count, Share part) {
    scheduler.check_stop();
    earlier_ = batch == 0 ? engine::Readings{} : earlier_ + latest_->readings();
    // A GPU clears the field while the host plans.
    latest_->set_points(problem.sources.subspan(first, count), problem.sum.from(first), problem.options, Use::kOnce,
                        tiles, scheduler, [&] {
                          if (batch == 0) clear(kernels_.memory(), field);
                        });
    latest_->describe(allotment_.counts, allotment_.sources_by_tile);
    latest_->forward(field, batch == 0, scheduler, share.part(0, far_share()).part(part.from, part.to));
  });
}

void BatchedSum::survey(const Problem& problem) {
  cut(problem, Use::kOnce);
  for_each_batch([&](size_t /*batch*/, size_t first, size_t count, Share /*part*/) {
    kernels_.start_survey(problem.sources.subspan(first, count), engine::make_space(problem.sum));
    allotment_.counts.near_sources += kernels_.finish_survey().counts[engine::kNear];
  });
}

void BatchedSum::set_points(const Problem& problem, engine::Scheduler& scheduler, engine::Tiles tiles) {
  cut(problem, Use::kBothWays);
  for_each_batch([&](size_t batch, size_t first, size_t count, Share /*part*/) {
    plans_[batch].set_points(problem.sources.subspan(first, count), problem.sum.from(first), problem.options,
                             Use::kBothWays, tiles, scheduler);
    allotment_.needs_watching |= plans_[batch].needs_watching();
    plans_[batch].describe(allotment_.counts, allotment_.sources_by_tile);
  });
}

void BatchedSum::forward(DeviceSpan<const Complex> weights, DeviceSpan<Complex> field, engine::Scheduler& scheduler,
                         Share share) {
  if (!plans_.front().fills_field()) clear(kernels_.memory(), field);
  for_each_batch([&](size_t batch, size_t first, size_t count, Share part) {
    earlier_ = batch == 0 ? engine::Readings{} : earlier_ + latest_->readings();
    latest_ = &plans_[batch];
    latest_->set_weights(weights.subspan(first, count));
    latest_->forward(field, batch == 0, scheduler, share.part(part.from, part.to));
  });
}

void BatchedSum::adjoint(DeviceSpan<const Complex> field, const Receivers& receivers, engine::Scheduler& scheduler,
                         Share share) {
  for_each_batch([&](size_t batch, size_t first, size_t count, Share part) {
    earlier_ = batch == 0 ? engine::Readings{} : earlier_ + latest_->readings();
    latest_ = &plans_[batch];
    Receivers own = receivers;
    own.values = receivers.values.subspan(first, count);
    if (!own.slopes.empty()) own.slopes = receivers.slopes.subspan(3 * first, 3 * count);
    latest_->adjoint(field, own, scheduler, share.part(part.from, part.to));
  });
}

double BatchedSum::far_share() const {
  const Evaluation& counts = allotment_.counts;
  const auto far = static_cast<double>(counts.direct_sources + counts.envelope_sources);
  return counts.near_sources == 0 ? 1 : far / (far + static_cast<double>(counts.near_sources));
}

double BatchedSum::power_of(DeviceSpan<const Complex> field, engine::Scheduler& scheduler) {
  latest_->measure_result(field, scheduler);
  return latest_->readings().result;
}

engine::Readings BatchedSum::readings() {
  engine::Readings all = earlier_ + latest_->readings();
  all.at_worst *= static_cast<double>(batches_);  // A pencil's sources may be spread over all of them.
  return all;
}

}  // namespace holosum
