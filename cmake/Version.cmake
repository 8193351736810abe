# Sets GRAFT_VERSION from include/graft.h, the one place that states it.

set(graft_header "${CMAKE_CURRENT_LIST_DIR}/../include/graft.h")
file(READ "${graft_header}" graft_header_text)
set(graft_version_parts)
foreach(part MAJOR MINOR PATCH)
    string(REGEX MATCH "define GRAFT_VERSION_${part} +([0-9]+)" _ "${graft_header_text}")
    list(APPEND graft_version_parts ${CMAKE_MATCH_1})
endforeach()
list(JOIN graft_version_parts . GRAFT_VERSION)
cmake_path(NORMAL_PATH graft_header)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${graft_header}")
