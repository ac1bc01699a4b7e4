#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include <lanekem/secret.hpp>

namespace lanekem {

using byte_view = std::span<const std::uint8_t>;
using byte_buffer = std::span<std::uint8_t>;

template <class T>
struct wiping_allocator {
  using value_type = T;

  wiping_allocator() = default;
  template <class U>
  explicit wiping_allocator(const wiping_allocator<U>& /*other*/) noexcept {}

  T* allocate(std::size_t count) { return std::allocator<T>{}.allocate(count); }
  void deallocate(T* memory, std::size_t count) noexcept {
    wipe(byte_buffer(reinterpret_cast<std::uint8_t*>(memory), count * sizeof(T)));
    std::allocator<T>{}.deallocate(memory, count);
  }
  bool operator==(const wiping_allocator&) const = default;
};

// Secret bytes of run-time length, wiped whenever their memory is released.
using secret_bytes = std::vector<std::uint8_t, wiping_allocator<std::uint8_t>>;

}  // namespace lanekem
