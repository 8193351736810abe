# tests/unit/NAME_test.c becomes build/tests/NAME_test. It can call internal functions.

add_custom_target(unit_tests)
file(GLOB sources CONFIGURE_DEPENDS tests/unit/*_test.c)
if(WIN32)
    list(FILTER sources EXCLUDE REGEX channel_store_test) # tests/skipped says why.
endif()
foreach(source IN LISTS sources)
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} EXCLUDE_FROM_ALL ${source})
    if(name MATCHES "^aot_")
        target_sources(${name} PRIVATE ${GRAFT_TOOL_ONLY_OBJECTS})
    endif()
    target_link_libraries(${name} PRIVATE graft_unsealed)
    target_link_options(${name} PRIVATE $<$<PLATFORM_ID:Windows>:-static -pthread LINKER:--stack,8388608>)
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
    add_dependencies(unit_tests ${name})
endforeach()
