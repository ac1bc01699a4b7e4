add_library(failing_random MODULE failing_random.cpp)
target_link_libraries(failing_random PRIVATE lanekem_warnings)

lanekem_add_pytest(python . ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python
                                        LANEKEM_FAILING_RANDOM=$<TARGET_FILE:failing_random>)
