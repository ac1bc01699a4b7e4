# The tests' directory supplies OpenSSL 4, the modules and their configurations.
if(NOT LANEKEM_PROVIDER OR NOT LANEKEM_TESTS)
  return()
endif()
find_package(OpenSSL REQUIRED COMPONENTS SSL)

function(add_provider_race name source openssl)
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name} PRIVATE ${openssl} lanekem_warnings)
endfunction()

add_provider_race(race_evp_4 evp.cpp openssl4_libraries)
add_provider_race(race_handshakes handshakes.cpp OpenSSL::SSL)
add_provider_race(race_handshakes_4 handshakes.cpp openssl4_libraries)
set_target_properties(race_handshakes_4 PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
