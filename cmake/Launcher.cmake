# The launcher of published apps: the tool with no command but `run`.

if(NOT GRAFT_TOOL)
    return()
endif()

# The linker takes from this only what that command uses.
add_library(graft_tool_parts STATIC EXCLUDE_FROM_ALL ${GRAFT_TOOL_ONLY_OBJECTS} $<TARGET_OBJECTS:graft_channel>)
set_target_properties(graft_tool_parts PROPERTIES LINKER_LANGUAGE C)

add_executable(graft_launcher cli/main.c cli/run.c cli/listener.c ${GRAFT_LIBRARY_OBJECTS})
target_compile_definitions(graft_launcher PRIVATE CLI_LAUNCHER)
target_link_libraries(graft_launcher PRIVATE graft_tool_parts graft_internals ${GRAFT_SODIUM_ARCHIVE} ${GRAFT_ZSTD_ARCHIVE})
set_target_properties(graft_launcher PROPERTIES OUTPUT_NAME graft-launcher)
foreach(property INSTALL_RPATH BUILD_WITH_INSTALL_RPATH INSTALL_RPATH_USE_LINK_PATH LINK_OPTIONS)
    get_target_property(value graft ${property})
    if(value)
        set_property(TARGET graft_launcher PROPERTY ${property} ${value})
    endif()
endforeach()
# On other systems `graft publish` strips its copy.
target_link_options(graft_launcher PRIVATE $<$<PLATFORM_ID:Windows>:-s>)

# A launcher of an earlier build would refuse the modules that the tool makes.
add_dependencies(graft graft_launcher)
