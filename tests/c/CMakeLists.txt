lanekem_add_test(c_test SOURCES c_test.cpp LIBRARIES lanekem::c lanekem::openssl)

# These link programs of their own to the installed library, and one limits its address space.
if(LANEKEM_INSTALL AND NOT LANEKEM_SANITIZE)
  lanekem_add_pytest(c_installed .
                     ENVIRONMENT CC=${CMAKE_C_COMPILER} CMAKE=${CMAKE_COMMAND}
                                 LANEKEM_C_BUILD=${PROJECT_BINARY_DIR}/src/c)
endif()
