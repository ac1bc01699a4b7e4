lanekem_add_test(interop_test
                 SOURCES fuzz_target.cpp hpke_test.cpp hybrid_test.cpp key_file_test.cpp table_test.cpp
                 LIBRARIES lanekem::openssl)
