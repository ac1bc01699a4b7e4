cmake_minimum_required(VERSION 3.21)
project(consumer CXX)

if(LANEKEM_URL)
  include(FetchContent)
  FetchContent_Declare(lanekem GIT_REPOSITORY ${LANEKEM_URL} GIT_TAG origin/main)
  FetchContent_MakeAvailable(lanekem)
else()
  find_package(lanekem 0.1 REQUIRED)
endif()

add_executable(with_core with_core.cpp)
target_link_libraries(with_core PRIVATE lanekem::lanekem)

if(COMPILED_TARGETS)
  add_executable(with_openssl with_openssl.cpp)
  target_link_libraries(with_openssl PRIVATE lanekem::openssl)
endif()
