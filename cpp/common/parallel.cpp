#include "common/parallel.hpp"

#include <atomic>
#include <chrono>
#include <exception>
#include <thread>

#ifdef _OPENMP
#include <omp.h>
#if defined(__GNUC__) && !defined(__clang__) && !defined(_WIN32)
#include <pthread.h>
// libgomp's threads do not survive a fork, and the child would wait for them for ever.
static const int fork_guard =
    pthread_atfork([] { omp_pause_resource_all(omp_pause_soft); }, nullptr, nullptr);
#endif
#endif

namespace pysom {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

struct Cancelled {};

void (*interrupt_hook)() = nullptr;
thread_local const std::atomic<bool>* region_failed = nullptr;
thread_local bool is_helper_thread = false;
thread_local Clock::time_point next_poll;

#ifdef _OPENMP
void run_on_threads(Index n_tasks, int threads, const std::function<void(Index, int)>& body) {
  std::atomic<Index> next{0};
  std::atomic<int> finished_helpers{0};
  std::atomic<bool> failed{false};
  std::exception_ptr error;
#pragma omp parallel num_threads(threads)
  {
    const int worker = omp_get_thread_num();
    region_failed = &failed;
    is_helper_thread = worker != 0;
    try {
      for (Index task; (task = next++) < n_tasks;) {
        checkpoint();
        body(task, worker);
      }
      // Only the calling thread can see Ctrl-C, so it keeps looking while the others finish.
      const auto spin_until = Clock::now() + 2ms;
      while (worker == 0 && finished_helpers < omp_get_num_threads() - 1) {
        checkpoint();
        if (Clock::now() > spin_until) std::this_thread::sleep_for(100us);
      }
    } catch (...) {
      if (!failed.exchange(true)) error = std::current_exception();
    }
    if (worker != 0) ++finished_helpers;
    region_failed = nullptr;
  }
  if (error) std::rethrow_exception(error);
}
#endif

}  // namespace

void set_interrupt_hook(void (*hook)()) { interrupt_hook = hook; }

void checkpoint() {
  if (region_failed && *region_failed) throw Cancelled{};
  if (is_helper_thread || !interrupt_hook) return;
  if (const auto now = Clock::now(); now >= next_poll) {
    next_poll = now + 50ms;
    interrupt_hook();
  }
}

void parallel_for(Index n_tasks, [[maybe_unused]] int threads,
                  const std::function<void(Index, int)>& body) {
#ifdef _OPENMP
  if (threads > 1 && n_tasks > 1 && !region_failed) return run_on_threads(n_tasks, threads, body);
#endif
  for (Index task = 0; task < n_tasks; ++task) {
    checkpoint();
    body(task, 0);
  }
}

bool has_openmp() {
#ifdef _OPENMP
  return true;
#else
  return false;
#endif
}

}  // namespace pysom
