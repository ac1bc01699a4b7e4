if(TARGET lanekem::openssl AND NOT LANEKEM_SANITIZE)
  lanekem_add_pytest(docs . ENVIRONMENT CXX=${CMAKE_CXX_COMPILER}
                     LIBRARIES=$<TARGET_FILE:lanekem::openssl>:$<TARGET_FILE:OpenSSL::Crypto>)
endif()
