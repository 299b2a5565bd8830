#include "core/solve/sampling.hpp"

#include <numeric>

#include "core/solve/lanes.hpp"

namespace holosum {

using engine::DiscordWork;

Comparison::Comparison(engine::Kernels& kernels, engine::Scheduler& scheduler, DeviceSpan<const Complex> result,
                       DeviceSpan<const Complex> second)
    : kernels_(kernels), scheduler_(scheduler), result_(result), second_(second) {
  constexpr int64_t kMostLanes = 32'749;  // A prime, so that no lane keeps to a column.
  const int64_t lanes = std::min(std::ssize(result), kMostLanes);
  Buffer<std::byte>& room = kernels.workspace().step;
  room.resize_exactly(std::max(room.size(), lanes * sizeof(DiscordWork::Lane)));
  const DeviceSpan<DiscordWork::Lane> found(reinterpret_cast<DiscordWork::Lane*>(room.data()), lanes);
  run_lanes(kernels, scheduler, DiscordWork{result, second, lanes, found.data()}, lanes, std::ssize(result));
  lanes_ = download(kernels.memory(), found);
  for (const DiscordWork::Lane& lane : lanes_) {
    discord_ += lane.discord;
    power_ += lane.power;
  }
}

std::vector<int64_t> Comparison::draw(int64_t evenly, int64_t by_discord) const {
  const int64_t size = std::ssize(result_);
  std::vector<int64_t> places;
  for (int64_t i = 0; i < evenly; ++i) {
    const int64_t first = size * i / evenly, end = size * (i + 1) / evenly;
    places.push_back(first + static_cast<int64_t>(random_bits(0, i) % (end - first)));
  }
  double passed = 0;
  for (int64_t drawn = 0; const DiscordWork::Lane& lane : lanes_) {
    passed += lane.discord;
    for (; drawn < by_discord && (static_cast<double>(drawn) + 0.5) * discord_ < passed * by_discord; ++drawn) {
      places.push_back(lane.drawn);
    }
  }
  return places;
}

std::vector<Complex> Comparison::pick(DeviceSpan<const Complex> all, DeviceSpan<const int64_t> places) const {
  const Buffer<Complex> picked(kernels_.memory(), places.size());
  const int64_t count = std::ssize(places);
  run_lanes(kernels_, scheduler_, engine::PickWork{all.data(), places.data(), count, picked.data()}, count, count);
  return picked.to_host();
}

// A place that is expected n times among the draws stands for 1 / n places, whichever half it came from.
Misfit Comparison::measure(int64_t count,
                           const std::function<std::vector<engine::Exact>(std::span<const int64_t>)>& exact) const {
  if (!std::isfinite(discord_)) return {.wrong = std::numeric_limits<double>::infinity()};
  const int64_t size = std::ssize(result_);
  const int64_t by_discord = count < size && discord_ > 0 ? count / 2 : 0;
  const int64_t evenly = std::min(count, size) - by_discord;
  const std::vector<int64_t> places = draw(evenly, by_discord);
  Buffer<int64_t> on_device(kernels_.memory());
  on_device.assign(places);
  const std::vector<Complex> got = pick(result_, on_device.span()), other = pick(second_, on_device.span());
  const std::vector<engine::Exact> wanted = exact(places);

  Misfit misfit;
  double sampled_power = 0;
  for (size_t i = 0; i < places.size(); ++i) {
    const double share = by_discord > 0 ? DiscordWork::squared(got[i] - other[i]) / discord_ : 0;
    const double weight = 1 / (static_cast<double>(evenly) / size + by_discord * share);
    misfit.wrong += weight * (square(got[i].re - wanted[i].re) + square(got[i].im - wanted[i].im));
    misfit.coherent += weight * (square(wanted[i].re) + square(wanted[i].im));
    misfit.incoherent += weight * wanted[i].power;
    sampled_power += weight * DiscordWork::squared(other[i]);
  }
  // The second opinion's power is known in full, so it tells how much light the sample has missed.
  if (sampled_power > 0) misfit.coherent *= power_ / sampled_power;
  return misfit;
}

}  // namespace holosum
