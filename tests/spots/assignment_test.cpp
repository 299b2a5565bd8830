// Which atom goes to which place.
#include "core/solve/spots/assignment.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "core/base/random.hpp"

namespace holosum::test {
namespace {

using spots::Site;

std::vector<Site> grid(int side, float first, float spacing, float chance = 1) {
  std::vector<Site> sites;
  for (int row = 0; row < side; ++row) {
    for (int column = 0; column < side; ++column) {
      if (random_unit(row, column) < chance) sites.push_back({first + spacing * column, first + spacing * row, 0});
    }
  }
  return sites;
}

std::vector<Site> cloud(int count, uint64_t seed) {
  std::vector<Site> sites(count);
  for (int i = 0; i < 3 * count; ++i) sites[i / 3][i % 3] = 20 * random_unit(seed, i);
  return sites;
}

/// Returns the longest path.
double expect_no_better_pair(const std::vector<Site>& atoms, const std::vector<Site>& places) {
  const std::vector<uint32_t> chosen = spots::assign_atoms(atoms, places);
  EXPECT_EQ(std::set(chosen.begin(), chosen.end()).size(), places.size());
  double longest = 0, worst = 0;
  for (size_t i = 0; i < places.size(); ++i) {
    const Site &from = atoms.at(chosen[i]), &to = places[i];
    longest = std::max<double>(longest, std::hypot(to[0] - from[0], to[1] - from[1], to[2] - from[2]));
    for (size_t j = 0; j < i; ++j) {
      double product = 0;
      for (int axis = 0; axis < 3; ++axis)
        product += (from[axis] - atoms[chosen[j]][axis]) * (to[axis] - places[j][axis]);
      worst = std::min(worst, product);
    }
  }
  EXPECT_GT(worst, -1e-2);
  return longest;
}

TEST(Assignment, LeavesNoPairOfPathsThatCouldMeet) {
  // The corners of the traps are 14 diagonals from those of the block.
  EXPECT_LT(expect_no_better_pair(grid(100, 0, 1, 0.55F), grid(72, 14, 1)), 14 * std::numbers::sqrt2);
  expect_no_better_pair(grid(20, 0, 1, 0.55F), grid(14, 30, 0.7F));
  expect_no_better_pair(cloud(700, 1), cloud(613, 2));
  expect_no_better_pair(cloud(17, 1), cloud(17, 2));
  expect_no_better_pair(cloud(5, 1), cloud(1, 2));
}

TEST(Assignment, TakesAtomsFromNearby) {
  EXPECT_EQ(expect_no_better_pair(grid(30, 0, 1), grid(9, 4, 1)), 0);
  EXPECT_LT(expect_no_better_pair(grid(60, 0, 1, 0.5F), grid(8, 26, 1)), 4);
  EXPECT_LT(expect_no_better_pair(grid(60, 0, 1, 0.5F), grid(6, 4, 10)), 4);
}

}  // namespace
}  // namespace holosum::test
