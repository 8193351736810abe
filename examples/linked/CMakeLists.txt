# One executable that holds the whole game, as iOS and consoles demand, and an update for it as a plain DLL.

if(CMAKE_CROSSCOMPILING AND APPLE AND NOT IOS AND GRAFT_HOST_TOOL)
    set(cross TOOL ${GRAFT_HOST_TOOL} RUNTIME ${GRAFT_RUNTIME_IDENTIFIER})
elseif(CMAKE_CROSSCOMPILING OR NOT GRAFT_TOOL)
    return()
endif()

set(output ${CMAKE_CURRENT_BINARY_DIR})
graft_add_assembly(${output}/shipped/Game.dll SOURCES Game.cs OPTIONS --library)
graft_add_assembly(${output}/update/Game.dll SOURCES Game.cs OPTIONS --library --define UPDATE)

graft_dotnet_archives(archives ${output}/dotnet)
add_custom_command(
    OUTPUT ${archives}
    COMMAND ${Graft_SOURCE_DIR}/scripts/cross-root archives ${GRAFT_RUNTIME_IDENTIFIER} --copy ${output}/dotnet
    VERBATIM)

add_executable(example_linked host.c ${archives} ${output}/update/Game.dll)
# So that the example builds in seconds, it takes a short list of the framework's methods, and does not optimize.
graft_link_app(example_linked NAME game ASSEMBLIES ${output}/shipped/Game.dll
               LIBRARIES __Internal DOTNET_ARCHIVES ${output}/dotnet FRAMEWORK ${GRAFT_TARGET_FRAMEWORK}
               FRAMEWORK_METHODS framework_methods.txt COMPILE_OPTIONS -O0 ${cross})
set_target_properties(example_linked PROPERTIES OUTPUT_NAME linked RUNTIME_OUTPUT_DIRECTORY ${output})
if(TARGET graft_managed)
    add_dependencies(example_linked graft_managed)
endif()
add_dependencies(examples example_linked)
