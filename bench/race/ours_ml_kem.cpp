#include <lanekem/ml_kem.hpp>

#include "ours.hpp"

const race::contender* contender_at(std::size_t index) {
  using namespace lanekem;
#ifdef ONLY_KEM  // one set compiles sooner
  return race::our_contender_at<ONLY_KEM>(index);
#else
  return race::our_contender_at<ml_kem_512, ml_kem_768, ml_kem_1024>(index);
#endif
}
