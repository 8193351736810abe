# The runtime: an object library for each module, compiled once for both libraries and the tool.

set(GRAFT_MODULES base metadata manifest gc vm app compiler transform interpreter interop module aot jit tier corelib update debug api hosting tools)
set(GRAFT_TOOL_ONLY_MODULES aot tools)

# The folders of src/base/os that make up each system, after `common`.
set(GRAFT_OS_FOLDERS_Linux posix linux)
if(GRAFT_RUNTIME_IDENTIFIER MATCHES "-musl-")
    list(APPEND GRAFT_OS_FOLDERS_Linux musl)
endif()
set(GRAFT_OS_FOLDERS_Android posix linux android)
set(GRAFT_OS_FOLDERS_Darwin posix darwin)
set(GRAFT_OS_FOLDERS_iOS posix darwin)
set(GRAFT_OS_FOLDERS_Windows windows)
# Of these files, the one in the latest folder is used.
set(GRAFT_REPLACEABLE_OS_FILES c_library dialect log temporary thread_exit)
# These stay out of the libraries, which so start no process and use nothing that a phone lacks.
set(GRAFT_TOOL_ONLY_OS_FILES child interrupt output process program random restart)
if(NOT DEFINED GRAFT_OS_FOLDERS_${CMAKE_SYSTEM_NAME})
    message(FATAL_ERROR "Graft has not been ported to ${CMAKE_SYSTEM_NAME}: see docs/porting.md")
endif()

# A system that gives no executable memory has no code.c. iOS gives none, and Darwin's is for macOS.
list(TRANSFORM GRAFT_OS_FOLDERS_${CMAKE_SYSTEM_NAME} REPLACE ".+" "src/base/os/\\0/code.c" OUTPUT_VARIABLE patterns)
file(GLOB code_pages CONFIGURE_DEPENDS ${patterns})
if(NOT code_pages OR IOS)
    set(GRAFT_JIT OFF)
endif()

find_path(GRAFT_FFI_INCLUDE_DIR ffi.h PATH_SUFFIXES ffi REQUIRED)
find_library(GRAFT_FFI_LIBRARY ffi REQUIRED)
find_path(GRAFT_JSON_INCLUDE_DIR json-c/json.h REQUIRED)
find_library(GRAFT_JSON_ARCHIVE libjson-c.a REQUIRED) # It becomes a private part of both libraries.
find_path(GRAFT_XXHASH_INCLUDE_DIR xxhash.h REQUIRED) # Only its header is used.
set(GRAFT_DEPENDENCIES ${GRAFT_FFI_LIBRARY} ${GRAFT_SYSTEM_LIBRARIES})
if(ANDROID)
    list(APPEND GRAFT_DEPENDENCIES log)
    add_link_options(LINKER:-z,max-page-size=16384)
endif()

add_library(graft_internals INTERFACE)
target_include_directories(graft_internals INTERFACE src include)
target_include_directories(graft_internals SYSTEM INTERFACE ${GRAFT_FFI_INCLUDE_DIR}
                                                            ${GRAFT_JSON_INCLUDE_DIR} ${GRAFT_XXHASH_INCLUDE_DIR})
target_link_libraries(graft_internals INTERFACE ${GRAFT_JSON_ARCHIVE} ${GRAFT_DEPENDENCIES})

set(GRAFT_LIBRARY_TARGETS)
set(GRAFT_LIBRARY_OBJECTS)
set(GRAFT_TOOL_ONLY_OBJECTS)
foreach(module IN LISTS GRAFT_MODULES)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/${module}/*.c)
    list(FILTER sources EXCLUDE REGEX "/src/base/os/[^/]*/[^/]*$")
    list(FILTER sources EXCLUDE REGEX "/src/update/channel/[^/]*$") # Updates.cmake has it.
    if(NOT GRAFT_DEBUGGER)
        list(FILTER sources EXCLUDE REGEX "/src/debug/(control|server|values)/[^/]*$")
    endif()
    if(GRAFT_JIT)
        list(FILTER sources EXCLUDE REGEX "/src/jit/absent\\.c$")
    elseif(module STREQUAL "jit")
        set(sources src/jit/absent.c)
    endif()
    add_library(graft_${module} OBJECT ${sources})
    target_link_libraries(graft_${module} PRIVATE graft_internals)
    if(module IN_LIST GRAFT_TOOL_ONLY_MODULES)
        set_target_properties(graft_${module} PROPERTIES EXCLUDE_FROM_ALL ON)
        list(APPEND GRAFT_TOOL_ONLY_OBJECTS $<TARGET_OBJECTS:graft_${module}>)
    elseif(NOT module STREQUAL "hosting")
        list(APPEND GRAFT_LIBRARY_TARGETS graft_${module})
        list(APPEND GRAFT_LIBRARY_OBJECTS $<TARGET_OBJECTS:graft_${module}>)
    endif()
    list(FILTER sources INCLUDE REGEX "/src/interpreter/[^/]*/handlers[^/]*\\.c$")
    set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS "${GRAFT_HANDLER_OPTIONS}")
    if(GRAFT_SANITIZE OR NOT GRAFT_FUSED_INSTRUCTIONS)
        # They hold no code that the single steps lack, and instrumenting them takes many minutes.
        list(FILTER sources INCLUDE REGEX "handlers_fused_.\\.c$")
        set_property(SOURCE ${sources} APPEND PROPERTY COMPILE_DEFINITIONS GRAFT_UNFUSED)
    endif()
endforeach()

set(os_sources)
foreach(folder common ${GRAFT_OS_FOLDERS_${CMAKE_SYSTEM_NAME}})
    file(GLOB sources CONFIGURE_DEPENDS src/base/os/${folder}/*.c)
    foreach(source IN LISTS sources)
        cmake_path(GET source STEM name)
        if(name IN_LIST GRAFT_REPLACEABLE_OS_FILES)
            list(FILTER os_sources EXCLUDE REGEX "/${name}\\.c$")
        endif()
        list(APPEND os_sources ${source})
    endforeach()
endforeach()
add_library(graft_tool_os OBJECT EXCLUDE_FROM_ALL)
target_link_libraries(graft_tool_os PRIVATE graft_internals)
list(APPEND GRAFT_TOOL_ONLY_OBJECTS $<TARGET_OBJECTS:graft_tool_os>)
foreach(source IN LISTS os_sources)
    cmake_path(GET source STEM name)
    if(name IN_LIST GRAFT_TOOL_ONLY_OS_FILES)
        target_sources(graft_tool_os PRIVATE ${source})
    elseif(GRAFT_JIT OR NOT name STREQUAL "code")
        target_sources(graft_base PRIVATE ${source})
    endif()
endforeach()

if(GRAFT_DEBUGGER)
    set_property(SOURCE src/api/debugger.c APPEND PROPERTY COMPILE_DEFINITIONS GRAFT_DEBUGGER)
endif()

if(GRAFT_PORTABLE_DISPATCH)
    target_compile_definitions(graft_interpreter PRIVATE GRAFT_PORTABLE_DISPATCH)
endif()

graft_seal(sealed graft KEEP graft_* PARTS ${GRAFT_LIBRARY_OBJECTS} ${GRAFT_JSON_ARCHIVE} DEPENDS ${GRAFT_LIBRARY_TARGETS})
add_library(graft_static STATIC ${sealed})
add_dependencies(graft_static graft_sealed)
target_link_libraries(graft_static PUBLIC ${GRAFT_DEPENDENCIES})

# For tests, which call internal functions.
add_library(graft_unsealed STATIC EXCLUDE_FROM_ALL ${GRAFT_LIBRARY_OBJECTS} $<TARGET_OBJECTS:graft_tool_os>)
target_link_libraries(graft_unsealed PUBLIC graft_internals)

add_library(graft_shared SHARED ${GRAFT_LIBRARY_OBJECTS})
target_link_libraries(graft_shared PRIVATE ${GRAFT_JSON_ARCHIVE} ${GRAFT_DEPENDENCIES})
set(GRAFT_SOVERSION ${PROJECT_VERSION_MAJOR})
set_target_properties(graft_shared PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${GRAFT_SOVERSION})

foreach(kind static shared)
    set_target_properties(graft_${kind} PROPERTIES OUTPUT_NAME graft LINKER_LANGUAGE C)
    target_include_directories(graft_${kind} INTERFACE ${PROJECT_SOURCE_DIR}/include)
    add_library(Graft::${kind} ALIAS graft_${kind})
endforeach()
graft_export(graft_shared exports.map include/graft.h)

# An engine loads this one file as libhostfxr or libcoreclr. Some close it again while its threads still run.
# Apple's loader keeps any library that has thread-locals.
add_library(graft_host MODULE ${GRAFT_LIBRARY_OBJECTS} $<TARGET_OBJECTS:graft_hosting>)
target_link_libraries(graft_host PRIVATE ${GRAFT_JSON_ARCHIVE} ${GRAFT_DEPENDENCIES})
target_link_options(graft_host PRIVATE $<$<NOT:$<PLATFORM_ID:Windows,Darwin,iOS>>:LINKER:-z,nodelete>)
set_target_properties(graft_host PROPERTIES OUTPUT_NAME graft-host SUFFIX ${CMAKE_SHARED_LIBRARY_SUFFIX} LINKER_LANGUAGE C
                      INSTALL_RPATH ${GRAFT_ORIGIN}/lib BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)
graft_export(graft_host host_exports.map src/hosting/hosting.h)

# The tool holds the objects themselves: one library fewer to map and relocate at every start.
if(GRAFT_TOOL)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS cli/*.c)
    add_executable(graft ${sources} ${GRAFT_LIBRARY_OBJECTS} ${GRAFT_TOOL_ONLY_OBJECTS})
    add_executable(Graft::tool ALIAS graft)
    target_link_libraries(graft PRIVATE graft_internals)
    target_link_options(graft PRIVATE $<$<PLATFORM_ID:Windows>:LINKER:--stack,8388608>)
    # As the launcher of a published folder, it finds libffi there.
    set_target_properties(graft PROPERTIES INSTALL_RPATH ${GRAFT_ORIGIN}/lib)
    # Otherwise CMake pads that path with empty entries, which stand for the working directory.
    set_target_properties(graft PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)
    # Another machine's tool, which publishes with this one, cannot ask the loader for it.
    if(CMAKE_CROSSCOMPILING AND GRAFT_FFI_LIBRARY MATCHES "\\.so$")
        file(GLOB versions ${GRAFT_FFI_LIBRARY}.[0-9])
        foreach(library IN LISTS versions)
            cmake_path(GET library FILENAME name)
            configure_file(${library} ${PROJECT_BINARY_DIR}/lib/${name} COPYONLY)
            list(APPEND GRAFT_CARRIED_LIBRARIES ${PROJECT_BINARY_DIR}/lib/${name})
        endforeach()
    endif()
endif()
