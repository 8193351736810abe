cmake_minimum_required(VERSION 3.21)
project(Host C)

if(GRAFT_URL)
    include(FetchContent)
    FetchContent_Declare(Graft GIT_REPOSITORY ${GRAFT_URL} GIT_TAG main
                         SOURCE_DIR ${GRAFT_CLONE} BINARY_DIR ${GRAFT_CLONE}/build
                         PATCH_COMMAND ${CMAKE_COMMAND} -E make_directory build)
    FetchContent_MakeAvailable(Graft)
else()
    find_package(Graft 0.1 REQUIRED)
endif()

add_executable(shared_host host.c)
target_link_libraries(shared_host PRIVATE Graft::shared)

add_executable(static_host host.c)
target_link_libraries(static_host PRIVATE Graft::static)
set_target_properties(static_host PROPERTIES RUNTIME_OUTPUT_DIRECTORY alone)
graft_copy_companions(static_host)
