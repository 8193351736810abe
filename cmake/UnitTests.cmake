# tests/unit/NAME_test.c becomes build/tests/NAME_test. It can call internal functions.

add_custom_target(unit_tests)
file(GLOB sources CONFIGURE_DEPENDS tests/unit/*_test.c)
if(WIN32)
    list(FILTER sources EXCLUDE REGEX channel_store_test) # tests/skipped says why.
endif()
if(NOT GRAFT_JIT OR CMAKE_TOOLCHAIN_FILE)
    list(FILTER sources EXCLUDE REGEX "/jit_[^/]*$")
endif()
foreach(source IN LISTS sources)
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} EXCLUDE_FROM_ALL ${source})
    if(name MATCHES "^aot_")
        target_sources(${name} PRIVATE ${GRAFT_TOOL_ONLY_OBJECTS})
    endif()
    target_link_libraries(${name} PRIVATE graft_unsealed)
    if(WIN32)
        # MinGW's pthreads may have been built for msvcrt.dll, where setjmp has another name.
        target_link_options(${name} PRIVATE -static -pthread LINKER:--stack,8388608,--defsym,_setjmp=__intrinsic_setjmpex)
    endif()
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
    add_dependencies(unit_tests ${name})
endforeach()

# The rest is for tests/suites/apple.py.
add_executable(argument_places EXCLUDE_FROM_ALL tests/apple/argument_places.c)
target_link_libraries(argument_places PRIVATE graft_unsealed)
set_target_properties(argument_places PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_dependencies(unit_tests argument_places)

# The tool, but calling C as on Apple's systems.
if(GRAFT_TOOL AND CMAKE_CROSSCOMPILING AND GRAFT_RUNTIME_IDENTIFIER STREQUAL "linux-arm64")
    add_executable(graft-apple-calls tests/apple/convention.c $<TARGET_PROPERTY:graft,SOURCES>)
    target_link_libraries(graft-apple-calls PRIVATE graft_internals graft_channel ${GRAFT_SODIUM_ARCHIVE} ${GRAFT_ZSTD_ARCHIVE})
    target_link_options(graft-apple-calls PRIVATE LINKER:--wrap=interop_locate_argument)
endif()
