# For the linters and editors. The section builds the same file without the tests' dependencies.
if(TARGET lanekem::openssl)
  add_executable(race_x_wing EXCLUDE_FROM_ALL x_wing.cpp)
  target_link_libraries(race_x_wing PRIVATE lanekem::openssl lanekem_warnings)
endif()
