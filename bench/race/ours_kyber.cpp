#include <lanekem/kyber.hpp>
#include <lanekem/openssl/kyber_90s.hpp>

#include "ours.hpp"

const race::contender* contender_at(std::size_t index) {
  using namespace lanekem;
#ifdef ONLY_KEM  // one set compiles sooner
  return race::our_contender_at<ONLY_KEM>(index);
#else
  return race::our_contender_at<kyber_512, kyber_768, kyber_1024, kyber_90s_512, kyber_90s_768,
                                kyber_90s_1024>(index);
#endif
}
