// Bytes that wipe themselves, and compare in constant time.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <type_traits>

#include "detail/compiler.hpp"
#include "detail/constant_time.hpp"

namespace lanekem {

namespace detail::inline LANEKEM_UNIT {

inline void wipe_memory(void* memory, std::size_t size) noexcept {
  // The optimiser cannot know what a volatile pointer calls, so it cannot drop the call.
  void* (*const volatile set)(void*, int, std::size_t) = std::memset;
  if (size != 0) set(memory, 0, size);
}

}  // namespace detail::inline LANEKEM_UNIT

/// Zeroes the bytes, even if the program never reads them again.
LANEKEM_PER_UNIT constexpr void wipe(std::span<std::uint8_t> bytes) noexcept {
  if (std::is_constant_evaluated()) {
    std::fill(bytes.begin(), bytes.end(), std::uint8_t{0});
  } else {
    detail::wipe_memory(bytes.data(), bytes.size());
  }
}

/// Compares in a time that depends on the lengths alone.
LANEKEM_PER_UNIT [[nodiscard]] constexpr bool equal_in_constant_time(
    std::span<const std::uint8_t> a, std::span<const std::uint8_t> b) noexcept {
  if (a.size() != b.size()) return false;
  std::uint32_t difference = 0;
  for (std::size_t i = 0; i < a.size(); ++i) difference |= static_cast<std::uint32_t>(a[i] ^ b[i]);
  const std::uint8_t differ = detail::mask_if_nonzero(difference);
  detail::declassify({&differ, 1});  // The verdict is what the caller asked to learn.
  return differ == 0;
}

/// `Size` secret bytes. Not a range, so that it cannot be printed or copied out by accident.
template <std::size_t Size>
class secret {
 public:
  LANEKEM_PER_UNIT constexpr secret() noexcept : bytes_{} {}

  LANEKEM_PER_UNIT constexpr explicit secret(std::span<const std::uint8_t, Size> bytes) noexcept {
    detail::copy_bytes<Size>(bytes, bytes_);
  }

  constexpr secret(const secret&) noexcept = default;
  constexpr secret& operator=(const secret&) noexcept = default;

  constexpr ~secret() {
    if (!std::is_constant_evaluated()) detail::wipe_memory(bytes_.data(), Size);
  }

  [[nodiscard]] static constexpr std::size_t size() noexcept { return Size; }

  [[nodiscard]] constexpr std::span<const std::uint8_t, Size> bytes() const& noexcept {
    return bytes_;
  }

  /// A span of a temporary would outlive the wipe, and read zeros.
  void bytes() const&& = delete;

  [[nodiscard]] constexpr std::span<std::uint8_t, Size> writable_bytes() & noexcept {
    return bytes_;
  }

  LANEKEM_PER_UNIT [[nodiscard]] constexpr bool operator==(const secret& other) const noexcept {
    return equal_in_constant_time(bytes_, other.bytes_);
  }

 private:
  std::array<std::uint8_t, Size> bytes_;
};

using shared_secret = secret<32>;

}  // namespace lanekem
