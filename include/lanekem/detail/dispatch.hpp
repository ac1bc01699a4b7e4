// Picks the instruction set, runs an operation on it, and wipes what the operation left behind.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string_view>
#include <type_traits>

#include "../secret.hpp"
#include "compiler.hpp"
#include "isa/portable.hpp"

#if defined(__x86_64__) && defined(__GNUC__)
#define LANEKEM_X86_64
#include "isa/avx2.hpp"
#include "isa/avx512.hpp"
#endif

namespace lanekem::detail::inline LANEKEM_UNIT {

enum class backend_id : std::uint8_t { portable, avx2, avx512 };

inline constexpr std::string_view backend_names[] = {"portable", "avx2", "avx512"};

constexpr std::string_view name_of(backend_id id) noexcept {
  return backend_names[static_cast<std::size_t>(id)];
}

// The compiler's run-time library also checks that the operating system saves the registers.
inline bool can_run(backend_id id) noexcept {
#if defined(LANEKEM_X86_64)
  __builtin_cpu_init();
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
                    __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("popcnt");
  if (id == backend_id::avx2) return avx2;
  if (id == backend_id::avx512) {
    return avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
           __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vbmi") &&
           __builtin_cpu_supports("avx512vbmi2") && __builtin_cpu_supports("avx512vnni");
  }
#endif
  return id == backend_id::portable;
}

// The one that LANEKEM_BACKEND names if the CPU can run it, or else the last that it can.
inline backend_id choose_backend() noexcept {
  const char* const requested = std::getenv("LANEKEM_BACKEND");
  backend_id best = backend_id::portable;
  for (std::size_t i = 0; i < std::size(backend_names); ++i) {
    const auto id = static_cast<backend_id>(i);
    if (!can_run(id)) continue;
    if (requested != nullptr && name_of(id) == requested) return id;
    best = id;
  }
  return best;
}

inline backend_id active_backend() noexcept {
#if defined(LANEKEM_X86_64)
  static const backend_id chosen = choose_backend();
  return chosen;
#else
  return backend_id::portable;
#endif
}

// Calls visit(instruction_set{}) for one backend, which the CPU must be able to run.
template <class Visitor>
LANEKEM_INLINE inline auto visit_backend([[maybe_unused]] backend_id id, Visitor&& visit) {
#if defined(LANEKEM_X86_64)
  if (id == backend_id::avx512) return visit(avx512::instruction_set{});
  if (id == backend_id::avx2) return visit(avx2::instruction_set{});
#endif
  return visit(portable::instruction_set{});
}

// The same for the active backend, or for the portable one in a constant expression.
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
      wipe_stack<Locals + Isa::kernel_stack>();
    }
  };
  const wiper on_return;
  return operation(arguments...);
}

}  // namespace lanekem::detail::inline LANEKEM_UNIT
