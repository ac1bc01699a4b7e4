#include <lanekem/ml_kem.hpp>

#include "ours.hpp"

const race::contender* contender_at(std::size_t index) {
#ifdef ONLY_KEM  // one set compiles sooner
  return race::our_contender_at<lanekem::ONLY_KEM>(index);
#else
  return race::our_contender_at<lanekem::ml_kem_512, lanekem::ml_kem_768, lanekem::ml_kem_1024>(
      index);
#endif
}
