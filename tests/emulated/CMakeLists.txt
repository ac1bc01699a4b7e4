# ./check builds these with flags of its own. This target only shows them to clang-tidy.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  add_library(lanekem_emulated_sources OBJECT EXCLUDE_FROM_ALL main.cpp unit.cpp)
  target_compile_definitions(lanekem_emulated_sources PRIVATE UNIT=plain)
  target_link_libraries(lanekem_emulated_sources PRIVATE lanekem::lanekem lanekem_warnings)
endif()
