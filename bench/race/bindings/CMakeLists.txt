if(NOT LANEKEM_C)
  return()
endif()

# A shared library, so that Python can take turns with it in one process.
add_library(race_cpp_calls SHARED EXCLUDE_FROM_ALL cpp_calls.cpp)
target_link_libraries(race_cpp_calls PRIVATE lanekem::lanekem lanekem_warnings)
lanekem_export_only(race_cpp_calls race_*)

add_executable(race_c EXCLUDE_FROM_ALL c.cpp)
target_link_libraries(race_c PRIVATE race_cpp_calls lanekem::c lanekem_warnings)

add_executable(race_batches EXCLUDE_FROM_ALL batches.cpp)
target_link_libraries(race_batches PRIVATE lanekem::openssl lanekem_warnings)
