#pragma once
// Visits the nodes of a network in a random order, on several threads, with the same result on any
// number of them.
//
// A sweep deals the nodes into batches. Threads work out a move for each node of a batch while
// nothing changes; then one thread goes through those moves in order, and makes each that still
// holds. Few of a node's neighbours share its batch, so little is decided on stale facts.

#include <array>

#include "common/hash.hpp"
#include "common/parallel.hpp"
#include "maps/communities/network.hpp"

namespace pysom {

class Random {
 public:
  explicit Random(Hash seed) : state_(scramble(seed)) {}
  Hash next() { return scramble(state_ += 0x9e3779b97f4a7c15); }

 private:
  Hash state_;
};

struct Move {
  Id node = kNone;  // kNone: no move
  Id from = kNone, to = kNone;
  double volume = 0;  // the node's
  double links = 0;   // its weight to the new group, less that to the old
};

class Sweeps {
 public:
  // What a thread owns. A node is due if any thread has marked it.
  class Worker {
   public:
    Tally tally;
    void mark(Id node, bool is_due = true) { due_[node >> 6] |= Hash(is_due) << (node & 63); }

   private:
    friend Sweeps;
    std::vector<Hash> due_;
  };

  // At first every node is due.
  Sweeps(const Network& network, Random& random, int threads)
      : network_(network),
        random_(random),
        threads_(int(std::clamp<Index>(network.size() / kBatches / network.block(), 1, threads))),
        workers_(threads_) {
    for (int worker = 0; worker < threads_; ++worker) {
      workers_[worker].tally.reserve(network.size());
      workers_[worker].due_.resize(ceil_div(network.size(), 64));
    }
    std::ranges::fill(workers_[0].due_, ~Hash(0));
    if (const Index rest = network.size() % 64) workers_[0].due_.back() >>= 64 - rest;
  }

  // Calls propose(node, worker) for each node that is due, and commit(move, worker) for each Move
  // that it returns. `propose` may change nothing but its worker.
  template <class Propose, class Commit>
  void sweep(Propose propose, Commit commit) {
    const auto masks = deal_bits();
    const Index n_words = std::ssize(workers_[0].due_);
    const Index window = ceil_div(n_words, ceil_div(n_words, kWordsInWindow));
    for (Index first = 0; first < n_words; first += window)
      for (int turn = 0; turn < kBatches; ++turn) {
        take_batch(masks, turn, first, std::min(first + window, n_words));
        run_batch(propose, commit);
      }
  }

 private:
  static constexpr int kBatches = 8;
  // A sweep finishes one window of nodes before the next, so that their ties stay in the cache.
  static constexpr Index kWordsInWindow = 1024;
  static constexpr Index kFewestSharedBlocks = 4;  // fewer take less time than waking a thread
  using Masks = std::array<Hash, kBatches>;

  template <class Propose, class Commit>
  void run_batch(Propose& propose, Commit& commit) {
    const Index size = std::ssize(batch_), block = network_.block();
    const Index n_blocks = ceil_div(size, block);
    if (size > std::ssize(moves_)) moves_.resize(size);
    n_moves_.resize(n_blocks);
    const int threads = n_blocks < kFewestSharedBlocks ? 1 : threads_;
    parallel_blocks(size, block, threads, [&](Index begin, Index end, int worker) {
      Index count = 0;
      for (Index at = begin; at < end; ++at) {
        network_.prefetch(batch_, at);
        const Move move = propose(batch_[at], workers_[worker]);
        if (move.node != kNone) moves_[begin + count++] = move;
      }
      n_moves_[begin / block] = count;
    });
    for (Index task = 0; task < n_blocks; ++task)
      for (const Move& move : std::span(moves_).subspan(task * block, n_moves_[task]))
        commit(move, workers_[0]);
  }

  // Shares out the 64 bits of a word at random.
  Masks deal_bits() {
    std::array<int, 64> bits{};
    for (int bit = 0; bit < 64; ++bit) {
      const auto place = random_.next() % (bit + 1);
      bits[bit] = bits[place];
      bits[place] = bit;
    }
    Masks masks{};
    for (int at = 0; at < 64; ++at) masks[at % kBatches] |= Hash(1) << bits[at];
    return masks;
  }

  void take_batch(const Masks& masks, int turn, Index first_word, Index end_word) {
    batch_.clear();
    for (Index word = first_word; word < end_word; ++word) {
      const Hash mask = masks[(turn + (word * 0x9e3779b1 >> 28)) % kBatches];
      Hash due = 0;
      for (int worker = 0; worker < threads_; ++worker)
        if (const Hash marked = workers_[worker].due_[word] & mask) {
          workers_[worker].due_[word] ^= marked;
          due |= marked;
        }
      for (; due; due &= due - 1) batch_.push_back(Id(64 * word + std::countr_zero(due)));
    }
  }

  const Network& network_;
  Random& random_;
  int threads_;
  PerWorker<Worker> workers_;
  std::vector<Id> batch_;
  std::vector<Move> moves_;
  std::vector<Index> n_moves_;  // for each block of the batch
};

}  // namespace pysom
