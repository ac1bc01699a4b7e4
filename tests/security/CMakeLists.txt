# The scripts here build these with flags of their own. This target only shows them to clang-tidy.
find_path(VALGRIND_INCLUDE_DIR valgrind/memcheck.h)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64" AND VALGRIND_INCLUDE_DIR)
  add_library(lanekem_security_sources OBJECT EXCLUDE_FROM_ALL
              checker.cpp core_subjects.cpp library_subjects.cpp timing.cpp)
  target_compile_definitions(lanekem_security_sources PRIVATE SETS=lanekem::kyber_512)
  target_link_libraries(lanekem_security_sources PRIVATE lanekem::lanekem lanekem_warnings
                                                         OpenSSL::Crypto)
endif()
