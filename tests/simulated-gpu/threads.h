// Runs a team's threads as coroutines. Each warp runs as far ahead as its barriers let it, and every other team
// takes its warps and threads backward, so that a missing barrier shows as a wrong value.

#include <setjmp.h>
#include <ucontext.h>

#include <algorithm>
#include <cstring>
#include <deque>
#include <memory>
#include <vector>

#include "team.h"

namespace threads {

constexpr unsigned WARP = 32, STACK_BYTES = 256 << 10;

enum State { AT_WARP, AT_BARRIER, ENDED };

struct Copy { void* to; char values[16]; unsigned bytes, group; };

struct Thread {
  jmp_buf resumption;
  std::unique_ptr<char[]> stack{new char[STACK_BYTES]};
  State state;
  int site;
  unsigned long long brought;
  std::deque<Copy> copies;
  unsigned groups;
};

inline std::deque<Thread> all;
inline Thread* current;
inline jmp_buf scheduler;
inline unsigned long long of_warp[WARP];
inline bool of_team;
inline const Kernel* kernel;
inline void** arguments;

inline void wait(State state, unsigned long long value, int site) {
  current->state = state, current->brought = value, current->site = site;
  if (!_setjmp(current->resumption)) _longjmp(scheduler, 1);
}

inline Team team = {
  {}, {}, {}, {}, nullptr,
  [](unsigned long long value, int site) -> const unsigned long long* { return wait(AT_WARP, value, site), of_warp; },
  [](bool value, int site) { return wait(AT_BARRIER, value, site), of_team; },
  [](void* to, const void* from, unsigned bytes) {
    memcpy(current->copies.emplace_back(Copy{to, {}, bytes, current->groups}).values, from, bytes);
    memset(to, 0xff, bytes);
  },
  [] { current->groups++; },
  [](unsigned pending) {
    for (auto& copies = current->copies; !copies.empty() && copies[0].group + pending < current->groups; copies.pop_front())
      memcpy(copies[0].to, copies[0].values, copies[0].bytes);
  },
};

inline void add() {
  current = &all.emplace_back();
  ucontext_t context;
  getcontext(&context);
  context.uc_stack = {current->stack.get(), 0, STACK_BYTES};
  makecontext(&context, [] { while (true) wait(ENDED, 0, 0), kernel->call(&team, arguments); }, 0);
  if (!_setjmp(scheduler)) setcontext(&context);
}

__attribute__((noinline)) inline void resume(unsigned thread) {
  const Index size = team.block_size;
  team.thread = {thread % size.x, thread / size.x % size.y, thread / size.x / size.y};
  current = &all[thread];
  if (!_setjmp(scheduler)) _longjmp(current->resumption, 1);
}

inline bool are_together(unsigned first, unsigned count) {
  const auto is_with_first = [&](const Thread& thread) { return thread.state == all[first].state && thread.site == all[first].site; };
  return std::all_of(all.begin() + first, all.begin() + first + count, is_with_first);
}

// To its next barrier, or its end. False if its threads part ways at a shuffle or a barrier.
inline bool run_warp(unsigned first, unsigned count, bool backward) {
  while (true) {
    for (unsigned lane = 0; lane < count; lane++) resume(first + (backward ? count - 1 - lane : lane));
    if (!are_together(first, count)) return false;
    if (all[first].state != AT_WARP) return true;
    if (count < WARP) return false;
    for (unsigned lane = 0; lane < WARP; lane++) of_warp[lane] = all[first + lane].brought;
  }
}

// Runs the team `team.block`. False if its threads part ways, after which none can be used again.
inline bool run_team(bool backward) {
  const unsigned count = team.block_size.x * team.block_size.y * team.block_size.z, warps = (count + WARP - 1) / WARP;
  while (all.size() < count) add();
  for (unsigned thread = 0; thread < count; thread++) all[thread].copies.clear();
  do {
    for (unsigned turn = 0; turn < warps; turn++) {
      const unsigned first = WARP * (backward ? warps - 1 - turn : turn);
      if (!run_warp(first, std::min(WARP, count - first), backward)) return false;
    }
    if (!are_together(0, count)) return false;
    of_team = std::any_of(all.begin(), all.begin() + count, [](const Thread& thread) { return thread.brought; });
  } while (all[0].state != ENDED);
  return true;
}

}  // namespace threads
