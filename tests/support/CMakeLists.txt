add_library(lanekem_backend_main STATIC EXCLUDE_FROM_ALL backend_main.cpp)
target_link_libraries(lanekem_backend_main PUBLIC GTest::gtest
                                           PRIVATE lanekem::lanekem lanekem_warnings)
