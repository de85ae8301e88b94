#pragma once
// The one way to run in parallel. Tasks are cut independently of the number of threads and each
// output has one writer, so results are the same on any number of threads.

#include <algorithm>
#include <functional>

#include "common/views.hpp"

namespace pysom {

// Runs body(task, worker) for each task; worker is below `threads` and indexes scratch space.
// The first exception stops the remaining tasks and is rethrown.
void parallel_for(Index n_tasks, int threads, const std::function<void(Index, int)>& body);

// Runs body(begin, end, worker) over [0, n) in blocks of `block`.
template <class Body>
void parallel_blocks(Index n, Index block, int threads, Body&& body) {
  parallel_for(ceil_div(n, block), threads, [&](Index task, int worker) {
    body(task * block, std::min(n, (task + 1) * block), worker);
  });
}

// Items in a block worth a task, when each takes about `cost` simple operations.
inline Index block_for(Index cost) {
  return std::max<Index>(1, 100'000 / std::max<Index>(cost, 1));
}

// Throws if the user interrupted or another task failed. Long tasks and serial loops call it.
void checkpoint();

// `hook` is called now and then on the thread that started the work, and throws to stop it.
void set_interrupt_hook(void (*hook)());

bool has_openmp();

// One T for each worker, a cache line apart.
template <class T>
class PerWorker {
 public:
  explicit PerWorker(int threads) : slots_(std::max(threads, 1)) {}
  T& operator[](int worker) { return slots_[worker].value; }

 private:
  struct alignas(128) Slot {
    T value{};
  };
  std::vector<Slot> slots_;
};

}  // namespace pysom
