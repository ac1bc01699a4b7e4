#include <array>
#include <string>

#include <lanekem/openssl/algorithm.hpp>

#include "checks.hpp"
#include "rows/earlier.hpp"

namespace lanekem {

std::span<const algorithm* const> algorithms() noexcept {
  // clang-format off
  static constexpr std::array table{
      &rows::ml_kem_512,       &rows::ml_kem_768,       &rows::ml_kem_1024,     &rows::x_wing,
      &rows::ml_kem_ipd_512,   &rows::ml_kem_ipd_768,   &rows::ml_kem_ipd_1024,
      &rows::kyber_512,        &rows::kyber_768,        &rows::kyber_1024,
      &rows::kyber_90s_512,    &rows::kyber_90s_768,    &rows::kyber_90s_1024,
      &rows::kyber_r2_512,     &rows::kyber_r2_768,     &rows::kyber_r2_1024,
      &rows::kyber_90s_r2_512, &rows::kyber_90s_r2_768, &rows::kyber_90s_r2_1024};
  // clang-format on
  return table;
}

const algorithm* find_algorithm(std::string_view name) noexcept {
  for (const algorithm* kem : algorithms()) {
    if (detail::same_name(name, kem->name)) return kem;
    if (!kem->alias.empty() && detail::same_name(name, kem->alias)) return kem;
  }
  return nullptr;
}

const algorithm& algorithm_named(std::string_view name) {
  if (const algorithm* kem = find_algorithm(name)) return *kem;
  std::string known;
  for (const algorithm* kem : algorithms()) {
    known.append(known.empty() ? "" : ", ").append(kem->name);
  }
  throw error(error_code::unknown_name,
              "unknown algorithm '" + detail::printable(name) + "': choose from " + known);
}

}  // namespace lanekem
