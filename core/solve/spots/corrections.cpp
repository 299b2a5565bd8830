#include "core/solve/spots/corrections.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <numeric>

#include "core/io/read/input.hpp"
#include "core/solve/spots/small_system.hpp"

namespace holosum::spots {
namespace {

double quantile(std::vector<double>& values, double share) {
  const auto nth = values.begin() + static_cast<int64_t>(share * static_cast<double>(values.size()));
  std::ranges::nth_element(values, nth);
  return *nth;
}

/// "spot 3", or "spots 3, 5 and 8".
std::string named(std::span<const size_t> numbers) {
  constexpr size_t kMostNamed = 8;
  if (numbers.size() == 1) return fmt::format("spot {}", numbers[0]);
  const size_t listed = std::min(numbers.size() - 1, kMostNamed), more = numbers.size() - listed;
  return fmt::format("spots {} and {}", fmt::join(numbers.first(listed), ", "),
                     more == 1 ? fmt::to_string(numbers.back()) : fmt::format("{} more", more));
}

}  // namespace

std::vector<std::string> Corrections::learn(std::span<const double> measured, double gain, const SpotList& list,
                                            const Triple& size) {
  constexpr double kDark = 0.02;
  constexpr float kWidest = CorrectionMap::kWidest;
  if (measured.size() != list.spots.size()) {
    refuse("there are {} spots but {} measured intensities", list.spots.size(), measured.size());
  }
  if (!(gain > 0 && gain <= 1)) refuse("the gain is {}; it must be over 0 and at most 1", gain);
  const auto counts = [&](size_t i) { return list.spots[i].amplitude != 0 && !std::isnan(measured[i]); };
  const auto share = [&](size_t i) { return measured[i] / square<double>(list.spots[i].amplitude); };
  std::vector<double> shares;
  for (size_t i = 0; i < measured.size(); ++i) {
    if (std::isinf(measured[i])) refuse("the measured intensity of spot {} is not a finite number", i + 1);
    if (counts(i)) shares.push_back(share(i));
  }
  const double usual = shares.empty() ? 0 : quantile(shares, 0.5);
  if (usual <= 0) refuse("most of the spots were measured as dark, or none was measured");

  std::vector<float> misses(measured.size());
  std::vector<size_t> dark, bounded;
  for (size_t i = 0; i < measured.size(); ++i) {
    if (!counts(i)) continue;
    if (share(i) < kDark * usual) {
      dark.push_back(i + 1);
    } else {
      misses[i] = std::clamp(static_cast<float>(std::log(usual / share(i)) / 2), -kWidest, kWidest);
    }
  }
  const auto stride = static_cast<float>(temper(gain, std::move(misses)));

  const CorrectionMap before = map();
  std::vector<Known> known;
  for (size_t i = 0; i < measured.size(); ++i) {
    if (list.spots[i].amplitude == 0) continue;
    const float wanted = before.at(list.spots[i]) + stride * misses_[i];
    if (std::abs(wanted) > kWidest) bounded.push_back(i + 1);
    known.push_back({list.spots[i], std::clamp(wanted, -kWidest, kWidest)});
  }
  // Earlier places stay, unless they lie among the new ones. A map whose samples are all alike tells which do.
  lay_out(known, size);
  for (CorrectionMap::Sample& sample : samples_) sample.rest = kWidest;
  map_.trend = {};
  const CorrectionMap covered = map();
  std::ranges::copy_if(known_, std::back_inserter(known),
                       [&](const Known& old) { return covered.at(old.spot) < 0.97F * kWidest; });
  known_ = std::move(known);
  lay_out(known_, size);

  std::vector<std::string> notes;
  if (!dark.empty()) {
    notes.push_back(fmt::format(
        "The camera saw next to no light at {}, so the correction there is left as it was. Check where it is read.",
        named(dark)));
  }
  if (!bounded.empty()) {
    notes.push_back(
        fmt::format("The correction of {} has reached its limit, a factor of 4 in intensity.", named(bounded)));
  }
  return notes;
}

// A real error shows again in the next round, and noise that was fed back shows with the opposite sign. From then on
// the gain falls so that the corrections are the mean of the rounds, until the bench changes.
double Corrections::temper(double gain, std::vector<float> misses) {
  constexpr double kAlike = 0.3, kJump = 4;
  const auto dot = [](const std::vector<float>& a, const std::vector<float>& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
  };
  if (misses.size() != misses_.size() || dot(misses, misses) > kJump * dot(misses_, misses_)) {
    noisy_rounds_ = 0;
  } else {
    const bool alike = dot(misses, misses_) > kAlike * std::sqrt(dot(misses, misses) * dot(misses_, misses_));
    noisy_rounds_ = alike ? noisy_rounds_ / 2 : noisy_rounds_ + 1;
  }
  misses_ = std::move(misses);
  return gain / (1 + gain * noisy_rounds_);
}

void Corrections::lay_out(std::span<const Known> known, const Triple& size) {
  constexpr double kSpacings = 1.5, kRidge = 0.1;
  constexpr int kTerms = CorrectionMap::kTerms;
  // Quartiles give the samples' extent whatever strays there are.
  Triple sides;
  for (int axis = 0; axis < 3; ++axis) {
    std::vector<double> along;
    for (const Known& own : known) along.push_back(axis == 0 ? own.spot.x : axis == 1 ? own.spot.y : own.spot.z);
    const double low = quantile(along, 0.25), high = quantile(along, 0.75);
    map_.centre[axis] = (low + high) / 2;
    sides[axis] = std::max(2 * (high - low), size[axis]);
  }
  const auto count = static_cast<double>(known.size());
  const double reach =
      kSpacings * std::max(std::sqrt(sides[0] * sides[1] / count), std::max(sides[0], sides[1]) / count);
  map_.per_metre = {1 / reach, 1 / reach, size[0] / size[2] / reach};
  for (int axis = 0; axis < 3; ++axis) {
    const double side = axis < 2 ? std::max(sides[axis], reach) : sides[axis];
    map_.per_extent[axis] = static_cast<float>(2 / (side * map_.per_metre[axis]));
  }
  map_.cells = std::bit_ceil<uint32_t>(std::max<uint32_t>(known.size(), 16));

  const auto place_of = [&](const Known& own) { return map_.place(own.spot.x, own.spot.y, own.spot.z); };
  std::array<std::array<double, kTerms>, kTerms> normal{};
  std::array<double, kTerms> right{};
  starts_.assign(map_.cells + 2, 0);
  for (const Known& own : known) {
    const CorrectionMap::Terms terms = map_.terms(place_of(own));
    for (int i = 0; i < kTerms; ++i) {
      right[i] += terms[i] * own.correction;
      for (int j = 0; j < kTerms; ++j) normal[i][j] += terms[i] * terms[j];
    }
    ++starts_[map_.cell(place_of(own)) + 2];
  }
  for (int i = 1; i < kTerms; ++i) normal[i][i] += kRidge;
  std::ranges::copy(solve_definite(normal, right, kTerms), map_.trend.begin());

  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  samples_.resize(known.size());
  for (const Known& own : known) {
    const CorrectionMap::Place place = place_of(own);
    samples_[starts_[map_.cell(place) + 1]++] = {place, own.correction - map_.trend_at(place)};
  }
}

CorrectionMap Corrections::map() const {
  CorrectionMap own = map_;
  own.samples = samples_.data();
  own.starts = starts_.data();
  return own;
}

}  // namespace holosum::spots
