// The least sum of squares takes seconds for 10,000 atoms, and the paths need only that no pair can do better. So the
// places are halved again and again, with the atoms that each half needs, and then pairs exchange their atoms.
#include "core/solve/spots/assignment.hpp"

#include <algorithm>
#include <future>
#include <limits>
#include <utility>

#include "core/base/portable.hpp"

namespace holosum::spots {
namespace {

constexpr size_t kLeaf = 16, kFewestForThread = 4096, kMostForThread = 65536;
constexpr float kFar = std::numeric_limits<float>::max();

struct Numbered {
  Site at;
  uint32_t number;
};

struct Box {
  Site least{kFar, kFar, kFar}, most{-kFar, -kFar, -kFar};

  void add(const Site& low, const Site& high) {
    for (int axis = 0; axis < 3; ++axis) {
      least[axis] = std::min(least[axis], low[axis]);
      most[axis] = std::max(most[axis], high[axis]);
    }
  }
  [[nodiscard]] float squared_distance(const Site& at) const {
    float sum = 0;
    for (int axis = 0; axis < 3; ++axis) sum += square(std::max({0.0F, least[axis] - at[axis], at[axis] - most[axis]}));
    return sum;
  }
};

/// Orders the places so that each leaf's lie together, and gives each a first atom in `chosen`.
void halve(std::span<Numbered> places, std::span<Numbered> atoms, Numbered* chosen) {
  const size_t count = places.size();
  Box box;
  for (const Numbered& place : places) box.add(place.at, place.at);
  int axis = 0;
  for (const int other : {1, 2}) {
    if (box.most[other] - box.least[other] > box.most[axis] - box.least[axis]) axis = other;
  }
  if (atoms.size() > count) {  // Those over half a spacing beyond the box stay only if they are needed.
    const float margin = square(box.most[axis] - box.least[axis]) / static_cast<float>(4 * count);
    const auto distance = [&](const Numbered& atom) { return box.squared_distance(atom.at); };
    const auto beyond = std::ranges::partition(atoms, [&](const Numbered& atom) { return distance(atom) <= margin; });
    const size_t within = atoms.size() - beyond.size();
    if (within < count) std::ranges::nth_element(beyond, beyond.begin() + (count - within - 1), {}, distance);
    atoms = atoms.first(std::max(within, count));
  }
  // The cut is a little askew, so that it parts a row of a lattice in one place.
  Site normal{1e-3F, 1e-3F, 1e-3F};
  normal[axis] = 1;
  const auto height = [=](const Numbered& own) {
    return normal[0] * own.at[0] + normal[1] * own.at[1] + normal[2] * own.at[2];
  };
  if (count == 1 || (count <= kLeaf / 4 && atoms.size() == count)) {
    // No exchange of a pair would undo a quarter turn of four atoms.
    std::ranges::sort(places, {}, height);
    std::ranges::sort(atoms, {}, height);
    std::ranges::copy(atoms.first(count), chosen);
    return;
  }
  const size_t lower = count > kLeaf ? ceil_div(count, 2 * kLeaf) * kLeaf : count / 2;
  std::ranges::nth_element(places, places.begin() + lower, {}, height);
  const float cut = (height(std::ranges::max(places.first(lower), {}, height)) + height(places[lower])) / 2;
  const auto is_below = [&](const Numbered& atom) { return height(atom) < cut; };
  const size_t below =
      std::clamp<size_t>(std::ranges::count_if(atoms, is_below), lower, atoms.size() - (count - lower));
  std::ranges::nth_element(atoms, atoms.begin() + below, {}, height);
  const auto halve_lower = [=] { halve(places.first(lower), atoms.first(below), chosen); };
  std::future<void> beside;
  if (count > kFewestForThread && count <= kMostForThread) {
    beside = std::async(std::launch::async, halve_lower);
  } else {
    halve_lower();
  }
  halve(places.subspan(lower), atoms.subspan(below), chosen + lower);
}

/// Two paths from a to b gain by an exchange if (a - a') . (b - b') is negative. A tree of boxes finds all such pairs.
class Exchange {
 public:
  Exchange(std::span<const Numbered> places, std::span<Numbered> atoms)
      : places_(places), atoms_(atoms), leaves_(ceil_div(places.size(), kLeaf)), nodes_(4 * leaves_.size()) {
    for (size_t i = 0; i < leaves_.size() * kLeaf; ++i) store(i);
  }

  void run() {
    const Branch root{1, 0, leaves_.size()};
    while (refit(root)) search(root, root);
  }

 private:
  /// Laid out for vector instructions.
  struct Leaf {
    float from[3][kLeaf], to[3][kLeaf];
    bool changed;
  };
  struct Node {
    Box from, to;
    bool changed;
  };
  struct Branch {
    size_t node, first, end;

    [[nodiscard]] size_t size() const { return end - first; }
    [[nodiscard]] Branch lower() const { return {2 * node, first, first + (size() + 1) / 2}; }
    [[nodiscard]] Branch upper() const { return {2 * node + 1, first + (size() + 1) / 2, end}; }
  };

  /// The last leaf is filled up with paths that compare as false.
  void store(size_t i) {
    Leaf& leaf = leaves_[i / kLeaf];
    for (int axis = 0; axis < 3; ++axis) {
      leaf.from[axis][i % kLeaf] = i < places_.size() ? atoms_[i].at[axis] : std::numeric_limits<float>::quiet_NaN();
      leaf.to[axis][i % kLeaf] = i < places_.size() ? places_[i].at[axis] : 0;
    }
    leaf.changed = true;
  }
  [[nodiscard]] size_t end_of(size_t leaf) const { return std::min(places_.size(), (leaf + 1) * kLeaf); }

  /// Returns whether any of its atoms has changed since the last time.
  bool refit(const Branch& branch) {
    Node& node = nodes_[branch.node];
    if (branch.size() == 1) {
      node.changed = std::exchange(leaves_[branch.first].changed, false);
      if (!node.changed) return false;
      node.from = node.to = {};
      for (size_t i = branch.first * kLeaf; i < end_of(branch.first); ++i) {
        node.from.add(atoms_[i].at, atoms_[i].at);
        node.to.add(places_[i].at, places_[i].at);
      }
      return true;
    }
    node = {};
    for (const Branch& half : {branch.lower(), branch.upper()}) {
      node.changed |= refit(half);
      node.from.add(nodes_[half.node].from.least, nodes_[half.node].from.most);
      node.to.add(nodes_[half.node].to.least, nodes_[half.node].to.most);
    }
    return node.changed;
  }

  static bool may_gain(const Node& one, const Node& other) {
    float least = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const float a_low = one.from.least[axis] - other.from.most[axis];
      const float a_high = one.from.most[axis] - other.from.least[axis];
      const float b_low = one.to.least[axis] - other.to.most[axis], b_high = one.to.most[axis] - other.to.least[axis];
      least += std::min(std::min(a_low * b_low, a_low * b_high), std::min(a_high * b_low, a_high * b_high));
    }
    return least < 0;
  }

  void search(const Branch& one, const Branch& other) {
    const Node &first = nodes_[one.node], &second = nodes_[other.node];
    if (!(first.changed || second.changed) || !may_gain(first, second)) return;
    if (one.size() == 1 && other.size() == 1) return compare(one.first, other.first);
    if (one.node == other.node) {
      search(one.lower(), one.lower());
      search(one.upper(), one.upper());
      return search(one.lower(), one.upper());
    }
    const auto& [small, large] = one.size() < other.size() ? std::pair(one, other) : std::pair(other, one);
    search(small, large.lower());
    search(small, large.upper());
  }

  void compare(size_t one, size_t other) {
    constexpr float kRounding = 1e-5F;  // Every exchange must truly gain, or they might never end.
    const Leaf& leaf = leaves_[other];
    for (size_t i = one * kLeaf; i < end_of(one); ++i) {
      const Site from = atoms_[i].at, to = places_[i].at;
      const auto term = [&](int axis, size_t j) {
        return (from[axis] - leaf.from[axis][j]) * (to[axis] - leaf.to[axis][j]);
      };
      float products[kLeaf];
      int gains = 0;
#pragma GCC unroll 1
      for (size_t j = 0; j < kLeaf; ++j) {
        products[j] = term(0, j) + term(1, j) + term(2, j);
        gains += static_cast<int>(products[j] < 0);
      }
      if (gains == 0) continue;
      size_t best = 0;
      float least = 0;
      for (size_t j = 0; j < kLeaf; ++j) {
        best = products[j] < least ? j : best;
        least = std::min(least, products[j]);
      }
      if (-least < kRounding * (std::abs(term(0, best)) + std::abs(term(1, best)) + std::abs(term(2, best)))) continue;
      std::swap(atoms_[i], atoms_[other * kLeaf + best]);
      store(i);
      store(other * kLeaf + best);
    }
  }

  std::span<const Numbered> places_;
  std::span<Numbered> atoms_;
  std::vector<Leaf> leaves_;
  std::vector<Node> nodes_;
};

std::vector<Numbered> numbered(std::span<const Site> sites) {
  std::vector<Numbered> all(sites.size());
  for (uint32_t i = 0; i < sites.size(); ++i) all[i] = {sites[i], i};
  return all;
}

}  // namespace

std::vector<uint32_t> assign_atoms(std::span<const Site> atoms, std::span<const Site> places) {
  if (places.empty()) return {};
  std::vector<Numbered> pool = numbered(atoms), ordered = numbered(places), chosen(places.size());
  halve(ordered, pool, chosen.data());
  Exchange(ordered, chosen).run();
  std::vector<uint32_t> atom_of(places.size());
  for (size_t i = 0; i < ordered.size(); ++i) atom_of[ordered[i].number] = chosen[i].number;
  return atom_of;
}

}  // namespace holosum::spots
