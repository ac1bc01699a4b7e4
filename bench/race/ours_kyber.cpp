#include <lanekem/kyber.hpp>
#include <lanekem/openssl/kyber_90s.hpp>

#include "ours.hpp"

const race::contender* contender_at(std::size_t index) {
#ifdef ONLY_KEM  // one set compiles sooner
  return race::our_contender_at<lanekem::ONLY_KEM>(index);
#else
  return race::our_contender_at<lanekem::kyber_512, lanekem::kyber_768, lanekem::kyber_1024,
                                lanekem::kyber_90s_512, lanekem::kyber_90s_768,
                                lanekem::kyber_90s_1024>(index);
#endif
}
