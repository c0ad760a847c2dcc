#include <scheduler.hpp>

#include <boost/context/fiber.hpp>
#include <boost/context/protected_fixedsize_stack.hpp>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <mutex>
#include <numeric>
#include <random>
#include <span>
#include <utility>
#include <vector>

/// UBSan's checks are traps here. This has AddressSanitizer say where one was.
extern "C" const char* __asan_default_options() { // NOLINT(*-reserved-identifier, misc-use-internal-linkage)
  return "handle_sigill=1:handle_sigtrap=1";
}

namespace simulation {
namespace {

using sluice::index_t;
namespace context = boost::context;

constexpr int warp_size = 32;
constexpr std::size_t most_live_blocks = 48; // More than a look-back reads at once.
constexpr int turns_until_hang = 200'000;

enum class status : std::uint8_t { ready, at_collective, at_barrier, finished };

struct block;

/// Fibers are reused and never unwound, which AddressSanitizer could not follow.
struct thread {
  context::fiber fiber;
  context::fiber scheduler;
  block* owner = nullptr;
  int index = 0;
  status state = status::finished;
  collective kind = collective::ballot;
  std::uint32_t word = 0;
};

struct block {
  index_t index = 0;
  std::vector<thread*> threads;
  std::vector<std::array<std::uint32_t, warp_size>> exchanged;
  std::unique_ptr<void, decltype(&std::free)> shared{nullptr, &std::free};
  int stalled_turns = 0;
};

struct machine {
  std::minstd_rand random{seed()};
  std::vector<thread*> idle;
  std::vector<thread*> all;
  std::mutex launching; ///< Host threads take turns.
  const grid* launched = nullptr;
  thread* running = nullptr;
  const char* failure = nullptr;
  int turns_without_progress = 0;

  static unsigned seed() {
    const char* setting = std::getenv("SLUICE_SIMULATION_SEED"); // NOLINT(concurrency-mt-unsafe)
    return setting == nullptr ? 1 : static_cast<unsigned>(std::stoul(setting));
  }
  std::size_t below(std::size_t limit) { return (random() >> 8U) % limit; }
};

machine& gpu() {
  static auto* const instance = new machine;
  return *instance;
}

void suspend(status state) {
  thread& self = *gpu().running;
  self.state = state;
  self.scheduler = std::move(self.scheduler).resume();
}

thread* idle_thread() {
  if (!gpu().idle.empty()) {
    thread* reused = gpu().idle.back();
    gpu().idle.pop_back();
    return reused;
  }
  thread* made = gpu().all.emplace_back(new thread);
  made->fiber = context::fiber(std::allocator_arg, context::protected_fixedsize_stack(std::size_t{512} * 1024),
                               [made](context::fiber&& scheduler) -> context::fiber {
                                 made->scheduler = std::move(scheduler);
                                 for (;;) {
                                   gpu().launched->body(gpu().launched->kernel, made->owner->shared.get());
                                   gpu().turns_without_progress = 0;
                                   suspend(status::finished);
                                 }
                               });
  return made;
}

std::unique_ptr<block> start_block(index_t index) {
  const grid& launched = *gpu().launched;
  auto started = std::make_unique<block>();
  started->index = index;
  started->exchanged.resize(static_cast<std::size_t>(launched.threads / warp_size));

  // Of exactly its size, so that an overrun shows, and full of rubbish, so that an early read does.
  void* shared = nullptr;
  if (posix_memalign(&shared, 128, launched.shared_bytes) != 0) {
    throw std::bad_alloc();
  }
  started->shared.reset(std::memset(shared, 0xA5, launched.shared_bytes));

  for (int i = 0; i < launched.threads; ++i) {
    thread* member = started->threads.emplace_back(idle_thread());
    member->owner = started.get();
    member->index = i;
    member->state = status::ready;
  }
  return started;
}

std::size_t count_in(std::span<thread* const> threads, status state) {
  return static_cast<std::size_t>(std::ranges::count(threads, state, &thread::state));
}

[[noreturn]] void throw_fault(const block& where, const char* what) {
  throw fault("simulated block " + std::to_string(where.index) + ", seed " + std::to_string(machine::seed()) + ": " +
              what);
}

/// Runs each lane of a warp until it has to wait, and completes the collective if all have reached one.
void advance_warp(block& owner, std::size_t warp) {
  const auto lanes = std::span(owner.threads).subspan(warp * warp_size, warp_size);
  const std::size_t scramble = gpu().below(warp_size);
  for (std::size_t i = 0; i < warp_size; ++i) {
    thread& lane = *lanes[i ^ scramble];
    if (lane.state == status::ready) {
      gpu().running = &lane;
      lane.fiber = std::move(lane.fiber).resume();
      if (gpu().failure != nullptr) {
        throw_fault(owner, std::exchange(gpu().failure, nullptr));
      }
    }
  }
  const std::size_t arrived = count_in(lanes, status::at_collective);
  if (arrived == 0 || count_in(lanes, status::ready) != 0) {
    return;
  }
  if (arrived != warp_size || std::ranges::count(lanes, lanes[0]->kind, &thread::kind) != warp_size) {
    throw_fault(owner, "some lanes of a warp wait at a ballot, shuffle or warp barrier that the others never reach");
  }
  for (std::size_t i = 0; i < warp_size; ++i) {
    owner.exchanged[warp][i] = lanes[i]->word;
    lanes[i]->state = status::ready;
  }
}

/// Gives one warp a turn of random length. Returns whether the block has finished.
bool advance_block(block& owner) {
  const std::size_t warp = gpu().below(owner.exchanged.size());
  for (std::size_t steps = 1 + gpu().below(32); steps > 0; --steps) {
    const int idle_before = ++gpu().turns_without_progress;
    advance_warp(owner, warp);
    if (gpu().turns_without_progress == idle_before) {
      break;
    }
  }
  const std::size_t waiting = count_in(owner.threads, status::at_barrier);
  const std::size_t finished = count_in(owner.threads, status::finished);
  if (waiting != 0 && waiting + finished == owner.threads.size()) {
    if (finished != 0) {
      throw_fault(owner, "some threads wait at a barrier that the others never reach");
    }
    std::ranges::for_each(owner.threads, [](thread* member) { member->state = status::ready; });
  }
  if (gpu().turns_without_progress > turns_until_hang) {
    throw_fault(owner, "every running thread polls for a write that never comes");
  }
  return finished == owner.threads.size();
}

} // namespace

void run(const grid& launched) {
  const std::scoped_lock lock(gpu().launching);
  gpu().launched = &launched;
  gpu().turns_without_progress = 0;
  std::vector<index_t> waiting(static_cast<std::size_t>(launched.blocks));
  std::iota(waiting.begin(), waiting.end(), 0);
  std::ranges::shuffle(waiting, gpu().random);

  std::vector<std::unique_ptr<block>> live;
  const std::size_t room = gpu().below(4) == 0 ? 1 + gpu().below(3) : most_live_blocks;
  while (!waiting.empty() || !live.empty()) {
    for (; !waiting.empty() && live.size() < room; waiting.pop_back()) {
      live.push_back(start_block(waiting.back()));
    }
    const auto chosen = live.begin() + static_cast<std::ptrdiff_t>(gpu().below(live.size()));
    block& next = **chosen;
    if (next.stalled_turns > 0) {
      --next.stalled_turns;
    } else if (advance_block(next)) {
      gpu().idle.insert(gpu().idle.end(), next.threads.begin(), next.threads.end());
      live.erase(chosen);
    } else if (gpu().below(64) == 0) {
      next.stalled_turns = static_cast<int>(gpu().below(64));
    }
  }
}

int thread_index() { return gpu().running->index; }
index_t block_index() { return gpu().running->owner->index; }
index_t block_count() { return gpu().launched->blocks; }

const std::array<std::uint32_t, 32>& meet_warp(collective kind, std::uint32_t word) {
  thread& self = *gpu().running;
  self.kind = kind;
  self.word = word;
  gpu().turns_without_progress = 0;
  suspend(status::at_collective);
  return self.owner->exchanged[static_cast<std::size_t>(self.index / warp_size)];
}

void meet_block() {
  gpu().turns_without_progress = 0;
  suspend(status::at_barrier);
}

void yield(bool polling) {
  if (!polling) {
    gpu().turns_without_progress = 0;
  }
  suspend(status::ready);
}

void fail(const char* what) {
  gpu().failure = what;
  suspend(status::finished);
}

} // namespace simulation
