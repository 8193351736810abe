# Builds the scripts as they are, and as they are after an edit.

set(output ${CMAKE_CURRENT_BINARY_DIR})
graft_add_assembly(${output}/first/Scripts.dll SOURCES Scripts.cs OPTIONS --library)
graft_add_assembly(${output}/update/Scripts.dll SOURCES Scripts.cs OPTIONS --library --define UPDATE)

add_executable(example_editor host.c ${output}/first/Scripts.dll ${output}/update/Scripts.dll)
target_link_libraries(example_editor PRIVATE graft_shared)
set_target_properties(example_editor PROPERTIES OUTPUT_NAME editor RUNTIME_OUTPUT_DIRECTORY ${output})
add_dependencies(examples example_editor)
