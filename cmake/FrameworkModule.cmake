# The native module of the framework's most used methods, which the tool makes.

set(GRAFT_FRAMEWORK_METHODS ${PROJECT_SOURCE_DIR}/src/aot/framework_methods.txt CACHE FILEPATH
    "The list of the methods in the framework's module")
set(GRAFT_HOST_TOOL "" CACHE FILEPATH "For a cross build: this machine's graft, of the same sources. By default one is built")
set(GRAFT_TARGET_FRAMEWORK "" CACHE PATH "The target's class library. By default the installed one, or for a cross build NuGet's")

if(NOT GRAFT_FRAMEWORK_MODULE OR NOT (GRAFT_TOOL OR CMAKE_CROSSCOMPILING))
    return()
endif()

# Sets `tool` to a graft that runs here. It is used once, so a quick build matters more than its speed.
function(graft_build_host_tool)
    include(ExternalProject)
    set(folder ${PROJECT_BINARY_DIR}/host)
    set(tool ${folder}/graft)
    if(CMAKE_HOST_WIN32)
        string(APPEND tool .exe)
    endif()
    ExternalProject_Add(graft_host_tool
        SOURCE_DIR ${PROJECT_SOURCE_DIR} BINARY_DIR ${folder} PREFIX ${folder}-steps
        CMAKE_ARGS -DCMAKE_BUILD_TYPE=Unoptimized -DCMAKE_TOOLCHAIN_FILE= -DCMAKE_C_COMPILER=cc -DCMAKE_C_FLAGS=
                   -DGRAFT_FUSED_INSTRUCTIONS=OFF -DGRAFT_FRAMEWORK_MODULE=OFF -DGRAFT_MANAGED=OFF -DGRAFT_WERROR=OFF
        BUILD_COMMAND ${CMAKE_COMMAND} --build ${folder} --target graft
        BUILD_ALWAYS ON BUILD_BYPRODUCTS ${tool} INSTALL_COMMAND "" USES_TERMINAL_BUILD ON)
    set(tool ${tool} PARENT_SCOPE)
endfunction()

set(compiler ${CMAKE_C_COMPILER_LAUNCHER} ${CMAKE_C_COMPILER} ${CMAKE_C_COMPILER_ARG1} ${GRAFT_APPLE_OPTIONS})
if(CMAKE_CROSSCOMPILING)
    set(tool ${GRAFT_HOST_TOOL})
    if(NOT tool)
        graft_build_host_tool()
    endif()
    set(framework ${GRAFT_TARGET_FRAMEWORK})
    if(NOT framework)
        string(REPLACE ios- osx- pack ${GRAFT_RUNTIME_IDENTIFIER}) # As runtime_pack in src/base/target.c.
        execute_process(COMMAND ${PROJECT_SOURCE_DIR}/scripts/cross-root framework ${pack}
                        OUTPUT_VARIABLE framework OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
    endif()
    set(target_options --runtime ${GRAFT_RUNTIME_IDENTIFIER} --framework ${framework})
    if(CMAKE_C_COMPILER_TARGET AND CMAKE_C_COMPILER_ID MATCHES "Clang")
        list(APPEND compiler --target=${CMAKE_C_COMPILER_TARGET})
    endif()
    if(CMAKE_SYSROOT)
        list(APPEND compiler --sysroot=${CMAKE_SYSROOT})
    endif()
else()
    set(tool $<TARGET_FILE:graft>)
    set(target_options)
    if(GRAFT_TARGET_FRAMEWORK)
        set(target_options --framework ${GRAFT_TARGET_FRAMEWORK})
    endif()
endif()
list(JOIN compiler " " compiler)

set(GRAFT_FRAMEWORK_MODULE_FILE ${PROJECT_BINARY_DIR}/graft-framework${CMAKE_SHARED_LIBRARY_SUFFIX})
# `graft publish` cuts an app's share from these. The systems are those with cut_options in src/base/target.c.
include(CheckLinkerFlag)
check_linker_flag(C LINKER:--unique GRAFT_LINKER_KEEPS_SECTIONS_APART)
if(GRAFT_TOOL AND CMAKE_SYSTEM_NAME MATCHES "Linux|Android" AND GRAFT_LINKER_KEEPS_SECTIONS_APART)
    set(GRAFT_FRAMEWORK_OBJECTS ${PROJECT_BINARY_DIR}/graft-framework.o)
    list(APPEND target_options --objects ${GRAFT_FRAMEWORK_OBJECTS})
endif()
add_custom_command(
    OUTPUT ${GRAFT_FRAMEWORK_MODULE_FILE} ${GRAFT_FRAMEWORK_OBJECTS}
    COMMAND ${CMAKE_COMMAND} -E env "CC=${compiler}" ${tool} aot ${target_options}
            --no-aot --only --profile ${GRAFT_FRAMEWORK_METHODS} --name framework -o ${GRAFT_FRAMEWORK_MODULE_FILE}
    DEPENDS ${tool} ${GRAFT_FRAMEWORK_METHODS}
    USES_TERMINAL VERBATIM)
add_custom_target(graft_framework_module ALL DEPENDS ${GRAFT_FRAMEWORK_MODULE_FILE})
