// The products of spread.hpp, on the CPU.
#include "core/engine/cpu/simd.hpp"
#include "core/solve/picture/cpu_loops.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/solve/picture/spread_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace holosum::picture::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::CappedTag<float, 16>;
using Vec = hn::Vec<Floats>;
constexpr Floats kFloats;
constexpr hn::RebindToUnsigned<Floats> kWords;
constexpr int kLanes = hn::MaxLanes(kFloats), kRows = 4;

struct alignas(64) Planar {
  float re[kTile][kTile], im[kTile][kTile];
};

/// kRows rows of a vector each.
struct Panel {
  Vec re[kRows], im[kRows];

  HWY_INLINE void clear() {
    for (int r = 0; r < kRows; ++r) re[r] = im[r] = hn::Zero(kFloats);
  }
  HWY_INLINE void load(const Planar& from, int row, int column) {
    for (int r = 0; r < kRows; ++r) {
      re[r] = hn::Load(kFloats, &from.re[row + r][column]);
      im[r] = hn::Load(kFloats, &from.im[row + r][column]);
    }
  }
  HWY_INLINE void store(Planar& to, int row, int column) const {
    for (int r = 0; r < kRows; ++r) {
      hn::Store(re[r], kFloats, &to.re[row + r][column]);
      hn::Store(im[r], kFloats, &to.im[row + r][column]);
    }
  }
  /// Adds a vector times each row's own factor. Those lie `stride` apart.
  HWY_INLINE void add(const float* vector_re, const float* vector_im, const float* factor_re, const float* factor_im,
                      int stride) {
    const Vec x = hn::LoadU(kFloats, vector_re), y = hn::LoadU(kFloats, vector_im);
    for (int r = 0; r < kRows; ++r) {
      const Vec a = hn::Set(kFloats, factor_re[r * stride]), b = hn::Set(kFloats, factor_im[r * stride]);
      re[r] = hn::NegMulAdd(b, y, hn::MulAdd(a, x, re[r]));
      im[r] = hn::MulAdd(b, x, hn::MulAdd(a, y, im[r]));
    }
  }
};

void unpack(const Square& from, Planar& to) {
  for (int row = 0; row < from.rows; ++row) {
    for (int column = 0; column < from.columns; column += kLanes) {
      const auto* const first = reinterpret_cast<const uint32_t*>(from.first + row * from.stride + column);
      const auto pairs = hn::LoadN(kWords, first, from.columns - column);
      hn::Store(hn::BitCast(kFloats, hn::ShiftLeft<16>(pairs)), kFloats, &to.re[row][column]);
      hn::Store(hn::BitCast(kFloats, hn::And(pairs, hn::Set(kWords, 0xFFFF0000U))), kFloats, &to.im[row][column]);
    }
  }
}

/// `samples` and `along` are room, which holds finite numbers.
void add_patch(const Patch& patch, const CpuLoops::Table& taps, int from_step, Planar& samples, Planar& along,
               Planar& sums) {
  const Square& own = patch.samples;
  unpack(own, samples);
  std::array<int, kTile> across, down;
  for (int k = 0; k < own.columns; ++k) across[k] = taps.index(2 * patch.plane, patch.x - k * from_step);
  for (int k = 0; k < own.rows; ++k) down[k] = taps.index(2 * patch.plane + 1, patch.y - k * from_step);
  const auto reaching = [&](int offset, int first, int results, int count) {
    return within_reach(offset + first * taps.step, (results - 1) * taps.step, patch.reach, from_step, count);
  };
  std::array<Range, kTile / kRows> highs;
  for (int row = 0; row < kTile; row += kRows) highs[row / kRows] = reaching(patch.y, row, kRows, own.rows);
  const float *const re = taps.re.data(), *const im = taps.im.data();
  Panel panel;
  for (int column = 0; column < kTile; column += kLanes) {
    const Range wide = reaching(patch.x, column, kLanes, own.columns);
    if (wide.length() == 0) continue;
    for (int row = 0; row < own.rows; row += kRows) {
      panel.clear();
      for (int k = wide.first; k < wide.end; ++k)
        panel.add(re + across[k] + column, im + across[k] + column, &samples.re[row][k], &samples.im[row][k], kTile);
      panel.store(along, row, column);
    }
    for (int row = 0; row < kTile; row += kRows) {
      const Range high = highs[row / kRows];
      if (high.length() == 0) continue;
      panel.load(sums, row, column);
      for (int k = high.first; k < high.end; ++k)
        panel.add(&along.re[k][column], &along.im[k][column], re + down[k] + row, im + down[k] + row, 1);
      panel.store(sums, row, column);
    }
  }
}

template <class Work>
void run_units(const Work& work, const CpuLoops::Table& taps, int first, int end) {
  Planar samples{}, along{};
  for (int unit = first; unit < end; ++unit) {
    if (work.skips(unit)) continue;
    Planar sums{};
    const Square to = work.result(unit);
    if (work.adds()) unpack(to, sums);
    work.for_each_patch(unit,
                        [&](const Patch& patch) { add_patch(patch, taps, work.from_step(), samples, along, sums); });
    for (int row = 0; row < to.rows; ++row) {
      for (int column = 0; column < to.columns; ++column)
        to.first[row * to.stride + column] = BriefComplex::of({sums.re[row][column], sums.im[row][column]});
    }
  }
}

void to_planes(const ToPlanes& work, const CpuLoops::Table& taps, int first, int end) {
  run_units(work, taps, first, end);
}
void from_planes(const FromPlanes& work, const CpuLoops::Table& taps, int first, int end) {
  run_units(work, taps, first, end);
}

}  // namespace
}  // namespace holosum::picture::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace holosum::picture {
namespace {

HWY_EXPORT(to_planes);
HWY_EXPORT(from_planes);

template <class Work, class Run>
void share_out(ThreadPool& pool, const Work& work, const CpuLoops::Table& taps, Run run) {
  constexpr int kUnitsAtOnce = 16;
  pool.run(ceil_div(work.units(), kUnitsAtOnce), [&](int64_t share) {
    const int first = static_cast<int>(share) * kUnitsAtOnce;
    run(work, taps, first, std::min(first + kUnitsAtOnce, work.units()));
  });
}

CpuLoops::Table table_of(const Taps& taps, int step, bool returning) {
  const int each = 2 * taps.middle() / step + 1;
  CpuLoops::Table table{.middle = taps.middle(), .step = step, .length = step * each};
  for (int place = 0; place <= 2 * table.middle; ++place) table.places.push_back(place % step * each + place / step);
  table.re.resize(static_cast<size_t>(taps.lines()) * table.length);
  table.im.resize(table.re.size());
  for (int line = 0; line < taps.lines(); ++line) {
    for (int offset = -taps.longest; offset <= taps.longest; ++offset) {
      const Complex tap = taps.at(line, offset, returning);
      table.re[table.index(line, offset)] = tap.re;
      table.im[table.index(line, offset)] = tap.im;
    }
  }
  return table;
}

}  // namespace

void CpuLoops::set_taps(const Taps& taps, int slab_step, int tile_step) {
  outward_ = table_of(taps, tile_step, false);
  returning_ = table_of(taps, slab_step, true);
}

void CpuLoops::spread(const ToPlanes& work) const {
  share_out(*pool_, work, outward_, HWY_DYNAMIC_DISPATCH(to_planes));
}

void CpuLoops::spread(const FromPlanes& work) const {
  share_out(*pool_, work, returning_, HWY_DYNAMIC_DISPATCH(from_planes));
}

}  // namespace holosum::picture
#endif
