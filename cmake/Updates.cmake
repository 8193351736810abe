# The update channel is a library of its own, so that a host that takes no updates needs neither libsodium nor zstd.

if(NOT GRAFT_UPDATES)
    if(GRAFT_TOOL)
        message(FATAL_ERROR "The graft tool needs GRAFT_UPDATES")
    endif()
    return()
endif()

find_path(GRAFT_SODIUM_INCLUDE_DIR sodium.h REQUIRED)
find_library(GRAFT_SODIUM_LIBRARY sodium REQUIRED)
find_path(GRAFT_ZSTD_INCLUDE_DIR zstd.h REQUIRED)
find_library(GRAFT_ZSTD_LIBRARY zstd REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS src/update/channel/*.c)
add_library(graft_channel OBJECT ${sources})
target_link_libraries(graft_channel PRIVATE graft_internals)
target_include_directories(graft_channel SYSTEM PRIVATE ${GRAFT_SODIUM_INCLUDE_DIR} ${GRAFT_ZSTD_INCLUDE_DIR})

# The linker takes from this what the API needs: not the writer, and only a part of base, which becomes private.
add_library(graft_updates_parts STATIC EXCLUDE_FROM_ALL $<TARGET_OBJECTS:graft_channel> $<TARGET_OBJECTS:graft_base>)
set_target_properties(graft_updates_parts PROPERTIES LINKER_LANGUAGE C)
graft_seal(sealed graft-updates KEEP graft_updates_* ROOT graft_updates_attach PARTS $<TARGET_FILE:graft_updates_parts>
           DEPENDS graft_updates_parts)

foreach(kind static shared)
    string(TOUPPER ${kind} type)
    add_library(graft_updates_${kind} ${type} ${sealed})
    add_dependencies(graft_updates_${kind} graft-updates_sealed)
    target_link_libraries(graft_updates_${kind} PUBLIC graft_${kind}
                          PRIVATE ${GRAFT_SODIUM_LIBRARY} ${GRAFT_ZSTD_LIBRARY} ${GRAFT_SYSTEM_LIBRARIES})
    set_target_properties(graft_updates_${kind} PROPERTIES OUTPUT_NAME graft-updates LINKER_LANGUAGE C)
    add_library(Graft::updates_${kind} ALIAS graft_updates_${kind})
endforeach()
graft_export(graft_updates_shared updates_exports.map include/graft_updates.h)
set_target_properties(graft_updates_shared PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${GRAFT_SOVERSION} INSTALL_RPATH ${GRAFT_ORIGIN})

target_sources(graft_unsealed PRIVATE $<TARGET_OBJECTS:graft_channel>)
target_link_libraries(graft_unsealed PUBLIC ${GRAFT_SODIUM_LIBRARY} ${GRAFT_ZSTD_LIBRARY})

# The tool and the launcher of published apps hold both: no more libraries to carry, or to map at each start.
if(GRAFT_TOOL)
    find_library(GRAFT_SODIUM_ARCHIVE libsodium.a REQUIRED)
    find_library(GRAFT_ZSTD_ARCHIVE libzstd.a REQUIRED)
    target_link_libraries(graft PRIVATE graft_channel ${GRAFT_SODIUM_ARCHIVE} ${GRAFT_ZSTD_ARCHIVE})
endif()
