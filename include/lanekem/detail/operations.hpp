// The entry points of generic/entry_points.inl, each on the active backend and wiped after.
#pragma once

#include <cstddef>

#include "compiler.hpp"
#include "dispatch.hpp"

namespace lanekem::detail::inline LANEKEM_UNIT {

template <class Scheme>
struct operations {
// A member's name cannot be a template argument, hence the macro.
#define LANEKEM_OPERATION(name, entry_point, locals)                                 \
  template <class... Arguments>                                                      \
  static constexpr auto name(Arguments&&... arguments) {                             \
    return dispatch([&]<class Isa>(Isa) {                                            \
      using on = typename Isa::template operations<Scheme>;                          \
      return call_and_wipe<Isa, on::locals + Scheme::foreign_stack>(on::entry_point, \
                                                                    arguments...);   \
    });                                                                              \
  }

  LANEKEM_OPERATION(keygen_held, keygen_held, locals_filling_matrix)
  LANEKEM_OPERATION(encapsulate_held, encapsulate_held, locals_with_held_matrix)
  LANEKEM_OPERATION(decapsulate_held, decapsulate_held, locals_with_held_matrix)
  LANEKEM_OPERATION(keygen, keygen, locals_with_transient_matrix)
  LANEKEM_OPERATION(encapsulate, encapsulate, locals_with_transient_matrix)
  LANEKEM_OPERATION(decapsulate, decapsulate, locals_with_transient_matrix)
  LANEKEM_OPERATION(pke_keygen, pke_keygen, locals_with_transient_matrix)
  LANEKEM_OPERATION(pke_encrypt, pke_encrypt, locals_with_transient_matrix)
  LANEKEM_OPERATION(pke_decrypt, pke::decrypt, locals_with_held_matrix)
#undef LANEKEM_OPERATION

  // These see public bytes only.

  static constexpr void expand(expanded_public_key<Scheme>& key) {
    dispatch([&]<class Isa>(Isa) { Isa::template operations<Scheme>::expand(key); });
  }

  static constexpr bool passes_modulus_check(bytes_in<Scheme::public_key_size> ek) {
    return dispatch([&]<class Isa>(Isa) {
      return Isa::template operations<Scheme>::pke::passes_modulus_check(ek);
    });
  }

  static constexpr bool passes_hash_check(const private_key_parts<Scheme>& dk) {
    return dispatch(
        [&]<class Isa>(Isa) { return Isa::template operations<Scheme>::passes_hash_check(dk); });
  }
};

}  // namespace lanekem::detail::inline LANEKEM_UNIT
