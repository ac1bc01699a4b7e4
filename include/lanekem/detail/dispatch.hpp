// Runs an operation on the active backend, and wipes what the operation left behind.
#pragma once

#include <cstddef>
#include <type_traits>

#include "compiler.hpp"
#include "cpu.hpp"
#include "wiping.hpp"

namespace lanekem::detail::inline LANEKEM_UNIT {

// Calls visit(instruction_set{}) for the active backend, or for the scalar one in a constant
// expression.
template <class Visitor>
LANEKEM_INLINE constexpr auto dispatch(Visitor&& visit) {
  if (std::is_constant_evaluated()) return visit(scalar::instruction_set{});
  return visit_backend(active_backend(), visit);
}

// Calls an operation that is never inlined, and whose large locals take `Locals` bytes. Afterwards,
// also if it throws, wipes the registers and the stack that it used, the compiler's spills
// included.
template <class Isa, std::size_t Locals, class Result, class... Parameters, class... Arguments>
LANEKEM_INLINE constexpr Result call_and_wipe(Result (&operation)(Parameters...),
                                              Arguments&&... arguments) {
  const wipe_on_return<Locals + Isa::kernel_stack> wiper;
  return operation(arguments...);
}

}  // namespace lanekem::detail::inline LANEKEM_UNIT
