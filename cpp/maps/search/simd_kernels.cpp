// Compiled once for each instruction set, with PYSOM_ISA naming it. See kernels.hpp.

#include "common/simd.hpp"
#include "common/simd_vectors.hpp"
#include "maps/search/kernels.hpp"

namespace pysom::simd::PYSOM_ISA {
namespace {

// Distances to boxes and to points take the same steps, and rounding keeps order. So a box is never
// farther than a point in it, and skipping boxes changes no result.
template <class T, bool HasGaps>
struct PacketSearch {
  using V = Vector<T>;
  using Ids = decltype(V{} < V{});
  static constexpr T kInfinity = __builtin_huge_val();

  const BoxTreeView<T>& tree;
  const Packet<T>& packet;
  Index n_leaves = 0;
  V least = V{} + kInfinity, next = least;
  Ids first = {}, second = {};

  // Adds to each sum the squares of gap(feature, x, child).
  template <class Gap>
  void add_squares(V (&sums)[kFan], Gap gap) const {
    for (Index j = 0; j < tree.features; ++j) {
      const V x = load<V>(packet.values + j * kLanes<T>);
#pragma GCC unroll 8
      for (int child = 0; child < kFan; ++child) {
        V difference = gap(j, x, child);
        if constexpr (HasGaps) difference *= load<V>(packet.present + j * kLanes<T>);
        sums[child] += difference * difference;
      }
    }
  }

  void visit_leaf(Index leaf) {
    ++n_leaves;
    const T* points = tree.points + leaf * tree.features * kFan;
    V sums[kFan];
#pragma GCC unroll 8
    for (int child = 0; child < kFan; ++child) sums[child] = tree.barred[leaf * kFan + child] - V{};
    add_squares(sums, [&](Index j, V x, int child) { return x - points[j * kFan + child]; });
    V nearest = sums[0];
#pragma GCC unroll 8
    for (int child = 1; child < kFan; ++child) nearest = lesser(sums[child], nearest);
    if (!lane_bits(nearest <= next)) return;

    // Squares order as their bits do, and a true comparison is -1: so a lower unit wins a tie.
    Ids best = Ids(least), runner_up = Ids(next), best_unit = first, runner_up_unit = second;
#pragma GCC unroll 8
    for (int child = 0; child < kFan; ++child) {
      const Ids unit = Ids{} + tree.units[leaf * kFan + child], bits = Ids(sums[child]);
      const Ids wins = bits + (unit < best_unit) < best;
      const Ids places = bits + (unit < runner_up_unit) < runner_up;
      runner_up_unit = wins ? best_unit : places ? unit : runner_up_unit;
      best_unit = wins ? unit : best_unit;
      runner_up = lesser(runner_up, bits > best ? bits : best);
      best = lesser(bits, best);
    }
    least = V(best);
    next = V(runner_up);
    first = best_unit;
    second = runner_up_unit;
  }

  void descend(int level, Index node) {
    if (level == 0)
      visit_leaf(node);
    else
      visit_children(level, node, kFan);
  }

  // Visits the children that may hold one of the nearest two, but for the one at `skipped`.
  void visit_children(int level, Index node, Index skipped) {
    const T* boxes = tree.boxes[level] + node * tree.features * 2 * kFan;
    V sums[kFan] = {};
    add_squares(sums, [&](Index j, V x, int child) {
      const V low = boxes[2 * j * kFan + child] - V{},
              high = boxes[(2 * j + 1) * kFan + child] - V{};
      return x - lesser(x > low ? x : low, high);
    });
    V bounds[kFan];
    unsigned waiting = 0;
#pragma GCC unroll 8
    for (int child = 0; child < kFan; ++child) {
      bounds[child] = sums[child];
      waiting |= unsigned(lane_bits(sums[child] <= next) != 0) << child;
    }
    const Index n_children = lesser(tree.counts[level - 1] - node * kFan, kFan);
    waiting &= ((1u << n_children) - 1) & ~(1u << skipped);
    for (; waiting; waiting &= waiting - 1) {
      const int child = __builtin_ctz(waiting);
      if (level == 1 || lane_bits(bounds[child] <= next)) descend(level - 1, node * kFan + child);
    }
  }

  // From the likeliest leaf outwards, so that the far boxes meet tight bounds.
  Index run() {
    Index node = packet.first_leaf;
    visit_leaf(node);
    for (int level = 1; level <= tree.height; ++level) {
      visit_children(level, node / kFan, node % kFan);
      node /= kFan;
    }
    store(packet.least, least);
    store(packet.next, next);
    for (int lane = 0; lane < kLanes<T>; ++lane) {
      packet.first[lane] = Id(first[lane]);
      packet.second[lane] = Id(second[lane]);
    }
    return n_leaves;
  }
};

template <class T>
Index search_packet(const BoxTreeView<T>& tree, const Packet<T>& packet) {
  if (packet.present) return PacketSearch<T, true>{tree, packet}.run();
  return PacketSearch<T, false>{tree, packet}.run();
}

template <class T>
void transpose(const T* const* rows, Index length, T scale, T* out) {
  for (Index j = 0; j < length; ++j) {
    Vector<T> column = {};
#pragma GCC unroll 16
    for (int lane = 0; lane < kLanes<T>; ++lane) column[lane] = rows[lane][j];
    store(out + j * kLanes<T>, column * scale);
  }
}

template <class T>
void centre_row(const T* __restrict x, const T* __restrict centre, T scale, float* __restrict out,
                float* __restrict present, Index length) {
  for (Index i = 0; i < length; ++i) out[i] = float((x[i] - centre[i]) * scale);
  if (!present) return;
  for (Index i = 0; i < length; ++i) {
    const float value = out[i];
    present[i] = value == value ? 1.f : 0.f;
    out[i] = value == value ? value : 0.f;
  }
}

template <class T>
T squared_distance_present(const T* x, const T* prototype, Index length) {
  return sum_of(x, prototype, length, [](auto a, auto b) {
    const auto difference = a == a ? a - b : decltype(a){};
    return difference * difference;
  });
}

template <class T>
T count_present(const T* x, Index length) {
  return sum_of(x, x, length,
                [](auto a, auto) { return a == a ? decltype(a){} + 1 : decltype(a){}; });
}

template <class T>
void add_present(double weight, const T* x, double* out, Index length) {
  using V = Vector<double>;
  const auto add = [&](auto value, Index at) {
    using W = decltype(value);
    store(out + at, load<W>(out + at) + weight * (value == value ? value : W{}));
    store(out + length + at, load<W>(out + length + at) + (value == value ? W{} + weight : W{}));
  };
  Index at = 0;
  for (; at + kLanes<double> <= length; at += kLanes<double>)
    add(__builtin_convertvector(load<typename VectorOf<T, kLanes<double>>::type>(x + at), V), at);
  for (; at < length; ++at) add(double(x[at]), at);
}

// The second least of the lanes' minima.
template <class T>
T low_score(const T* scores, Index length) {
  using V = Vector<T>;
  V even = load<V>(scores), odd = load<V>(scores + kLanes<T>);
  for (Index at = 2 * kLanes<T>; at < length; at += 2 * kLanes<T>) {
    even = lesser(load<V>(scores + at), even);
    odd = lesser(load<V>(scores + at + kLanes<T>), odd);
  }
  const auto least_of = [](V value) {
    return reduce<T, kLanes<T>>(value, [](auto a, auto b) { return lesser(a, b); });
  };
  const V minima = lesser(even, odd);
  const T least = least_of(minima);
  return least_of(minima == least ? (even > odd ? even : odd) : minima);
}

template <class T>
Index select(const T* scores, Index length, T limit, Id* positions) {
  Index count = 0;
  for (Index at = 0; at < length; at += kPad) {
    unsigned bits = 0;
#pragma GCC unroll 16
    for (int j = 0; j < kPad; j += kLanes<T>)
      bits |= lane_bits(load<Vector<T>>(scores + at + j) <= limit) << j;
    for (; bits; bits &= bits - 1) positions[count++] = Id(at + __builtin_ctz(bits));
  }
  return count;
}

}  // namespace

template <class T>
SearchKernels<T> search_table() {
  static_assert(kLanes<T> <= kMostLanes);
  return {
      kLanes<T>,        search_packet<T>, transpose<T>, centre_row<T>, squared_distance_present<T>,
      count_present<T>, add_present<T>,   low_score<T>, select<T>};
}

template SearchKernels<float> search_table();
template SearchKernels<double> search_table();

}  // namespace pysom::simd::PYSOM_ISA
