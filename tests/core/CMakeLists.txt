find_package(nlohmann_json REQUIRED)

# Most of a small file's time goes to GoogleTest's headers, so the files are compiled in groups.
add_library(core_cases OBJECT
            accumulated_test.cpp extremes_test.cpp fixture.cpp kernels_test.cpp keys_test.cpp
            kyber_test.cpp memory_test.cpp randomness_test.cpp threads_test.cpp vectors_test.cpp
            constexpr_test.cpp kernels.cpp sha3_test.cpp types_test.cpp)
set_target_properties(core_cases PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 10)
target_compile_options(core_cases PRIVATE ${lanekem_constexpr_limits})
target_link_libraries(core_cases PUBLIC lanekem_test_kems GTest::gtest
                                 PRIVATE nlohmann_json::nlohmann_json lanekem_warnings)
target_link_options(core_cases INTERFACE LINKER:--wrap=getrandom)

lanekem_add_test(core_test LIBRARIES core_cases EVERY_BACKEND)
