// What a call leaves in the dead stack, seen without knowing the CPU's calling convention.
#pragma once

#include <array>
#include <csignal>
#include <cstddef>
#include <cstdint>

namespace residue {

using picture = std::array<std::uintptr_t, (std::size_t{256} << 10) / sizeof(std::uintptr_t)>;

inline picture taken;

// Copies the stack below its caller, and paints it for the next time.
[[gnu::noinline]] inline void take_and_paint() {
  picture stack;
  asm volatile("" : : "r"(stack.data()) : "memory");
  volatile std::uintptr_t* const words = stack.data();
  for (std::size_t i = 0; i < stack.size(); ++i) {
    taken[i] = words[i];
    words[i] = 0xa5a5a5a5;
  }
}

// Keeps the call clear of the top of the frame above, which the picture does not show.
[[gnu::noinline]] inline void call_lower(void (*body)()) {
  char gap[512];
  asm volatile("" : : "r"(gap) : "memory");
  body();
  asm volatile("" : : "r"(gap) : "memory");
}

[[gnu::noinline]] inline void take_after(void (*body)()) {
  take_and_paint();
  call_lower(body);
  take_and_paint();
  asm volatile("");  // No tail call.
}

// Whether the stack after body() differs with the secrets that prepare() draws anew each time.
[[gnu::noinline]] inline bool depends_on_secrets(void (*prepare)(), void (*body)()) {
  static picture before;
  // Not in a register, which callees would save in the picture. The first run may initialise.
  static int run;
  for (run = 0; run < 3; ++run) {
    before = taken;
    prepare();
    take_after(body);
  }
  return before != taken;
}

// The system saves every register on the stack when it delivers a signal.
template <void (*Body)()>
void and_spill_registers() {
  std::signal(SIGINT, [](int) {});
  Body();
  std::raise(SIGINT);
}

}  // namespace residue
