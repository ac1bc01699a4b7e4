#pragma once

#include <lanekem/openssl/algorithm.hpp>

namespace lanekem::rows {

extern const algorithm ml_kem_ipd_512, ml_kem_ipd_768, ml_kem_ipd_1024;
extern const algorithm kyber_512, kyber_768, kyber_1024;
extern const algorithm kyber_90s_512, kyber_90s_768, kyber_90s_1024;
extern const algorithm kyber_r2_512, kyber_r2_768, kyber_r2_1024;
extern const algorithm kyber_90s_r2_512, kyber_90s_r2_768, kyber_90s_r2_1024;

}  // namespace lanekem::rows
