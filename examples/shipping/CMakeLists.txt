# Builds two versions of the game, and links the C of the first into the host, as an iOS app must.

set(output ${CMAKE_CURRENT_BINARY_DIR})
graft_add_assembly(${output}/shipped/Arena.dll SOURCES Arena.cs OPTIONS --library)
graft_add_assembly(${output}/update/Arena.dll SOURCES Arena.cs OPTIONS --library --define UPDATE)

# The set of C files changes with the game, so they are compiled by pattern.
add_custom_command(
    OUTPUT ${output}/libarena.a
    COMMAND graft aot --emit-c native --name arena shipped/Arena.dll
    COMMAND ${CMAKE_COMMAND} -E env CC=${CMAKE_C_COMPILER} AR=${CMAKE_AR} ${CMAKE_CURRENT_SOURCE_DIR}/archive native libarena.a
    DEPENDS graft archive ${output}/shipped/Arena.dll
    VERBATIM)

add_executable(example_shipping host.c ${output}/libarena.a ${output}/update/Arena.dll)
target_link_libraries(example_shipping PRIVATE ${output}/libarena.a graft_static)
set_target_properties(example_shipping PROPERTIES OUTPUT_NAME shipping RUNTIME_OUTPUT_DIRECTORY ${output})
add_dependencies(examples example_shipping)
