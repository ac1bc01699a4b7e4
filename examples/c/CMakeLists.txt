add_executable(example_c_exchange exchange.c)
set_target_properties(example_c_exchange PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_link_libraries(example_c_exchange PRIVATE lanekem::c lanekem_warnings)
