# tests/fuzz/NAME_fuzzer.c becomes build/tests/NAME_fuzzer, in a build that is instrumented for libFuzzer.

if(NOT GRAFT_SANITIZE MATCHES "fuzzer-no-link")
    return()
endif()

file(GLOB sources CONFIGURE_DEPENDS tests/fuzz/*_fuzzer.c)
foreach(source IN LISTS sources)
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} EXCLUDE_FROM_ALL ${source})
    target_link_libraries(${name} PRIVATE graft_unsealed)
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
endforeach()
