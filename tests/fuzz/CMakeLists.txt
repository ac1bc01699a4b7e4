# ./run builds the fuzzer. This target only shows its source to clang-tidy.
add_library(lanekem_fuzz_source OBJECT EXCLUDE_FROM_ALL backends.cpp)
target_link_libraries(lanekem_fuzz_source PRIVATE lanekem::lanekem lanekem_warnings)
