// Runs an operation on the active backend, and wipes what the operation left behind.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "../secret.hpp"
#include "compiler.hpp"
#include "cpu.hpp"

namespace lanekem::detail::inline LANEKEM_UNIT {

// Calls visit(instruction_set{}) for the active backend, or for the portable one in a constant
// expression.
template <class Visitor>
LANEKEM_INLINE constexpr auto dispatch(Visitor&& visit) {
  if (std::is_constant_evaluated()) return visit(portable::instruction_set{});
  return visit_backend(active_backend(), visit);
}

// Its frame lies where those of the calls just before it lay.
template <std::size_t Size>
LANEKEM_NOINLINE void wipe_stack() noexcept {
  std::uint8_t stack[Size];
  wipe_memory(stack, Size);
}

// Calls an operation that is never inlined, and whose large locals take `Locals` bytes. Afterwards,
// also if it throws, wipes the registers and the stack that it used, the compiler's spills
// included.
template <class Isa, std::size_t Locals, class Result, class... Parameters, class... Arguments>
LANEKEM_INLINE constexpr Result call_and_wipe(Result (&operation)(Parameters...),
                                              Arguments&&... arguments) {
  struct wiper {
    LANEKEM_INLINE constexpr ~wiper() {
      if (std::is_constant_evaluated()) return;
      Isa::clear_registers();
#if defined(LANEKEM_X86_64)
      if (__builtin_cpu_supports("avx512vl")) clear_avx512_registers();
#endif
      wipe_stack<Locals + Isa::kernel_stack>();
    }
  };
  const wiper on_return;
  return operation(arguments...);
}

}  // namespace lanekem::detail::inline LANEKEM_UNIT
