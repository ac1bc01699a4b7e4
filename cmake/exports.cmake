include_guard(GLOBAL)

# lanekem_export_only(<target> <pattern>)
#
# Hides every symbol of a shared library but those that match, including the standard library's
# templates and the symbols of static libraries, which visibility flags do not reach.
function(lanekem_export_only target pattern)
  if(APPLE)
    target_link_options(${target} PRIVATE "LINKER:-exported_symbol,_${pattern}")
  else()
    set(script ${CMAKE_CURRENT_BINARY_DIR}/${target}.map)
    file(CONFIGURE OUTPUT ${script} CONTENT "{ global: ${pattern}; local: *; };\n")
    target_link_options(${target} PRIVATE "LINKER:--version-script=${script}")
  endif()
endfunction()
