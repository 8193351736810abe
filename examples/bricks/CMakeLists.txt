# The engine becomes a native module. The rules are built as they ship, as an update, and as a bad update.

find_path(GRAFT_SDL_INCLUDE_DIR SDL.h PATH_SUFFIXES SDL2)
find_library(GRAFT_SDL_LIBRARY SDL2)
if(NOT GRAFT_SDL_INCLUDE_DIR OR NOT GRAFT_SDL_LIBRARY)
    return()
endif()

set(output ${CMAKE_CURRENT_BINARY_DIR})
set(engine ${output}/Engine.dll)
graft_add_assembly(${engine} SOURCES Canvas.cs Game.cs OPTIONS --library)
graft_add_assembly(${output}/Rules.dll SOURCES Rules.cs REFERENCES ${engine} OPTIONS --library)
graft_add_assembly(${output}/update/Rules.dll SOURCES Rules.cs REFERENCES ${engine} OPTIONS --library --define UPDATE)
graft_add_assembly(${output}/broken/Rules.dll SOURCES Rules.cs REFERENCES ${engine}
                   OPTIONS --library --define UPDATE --define BROKEN)
add_custom_command(OUTPUT ${output}/engine.so COMMAND graft aot --quiet -o engine.so Engine.dll DEPENDS graft ${engine} VERBATIM)

add_executable(example_bricks host.c ${output}/engine.so ${output}/Rules.dll ${output}/update/Rules.dll
               ${output}/broken/Rules.dll)
target_include_directories(example_bricks SYSTEM PRIVATE ${GRAFT_SDL_INCLUDE_DIR})
target_link_libraries(example_bricks PRIVATE graft_updates_shared ${GRAFT_SDL_LIBRARY})
set_target_properties(example_bricks PROPERTIES OUTPUT_NAME bricks RUNTIME_OUTPUT_DIRECTORY ${output})
add_dependencies(examples example_bricks)
