cmake_minimum_required(VERSION 3.21)

include(cmake/Version.cmake)
project(Graft VERSION ${GRAFT_VERSION} LANGUAGES C
        DESCRIPTION "An embeddable .NET runtime that needs no JIT")

option(GRAFT_ASSERTIONS "Check Graft's own invariants at run time" OFF)
option(GRAFT_PORTABLE_DISPATCH "Dispatch instructions from a loop, not by tail calls" OFF)
option(GRAFT_FUSED_INSTRUCTIONS "Build the interpreter's fused instructions, unless there are sanitizers" ON)
option(GRAFT_DEBUGGER "Build the debugger, which a host must still turn on" ON)
option(GRAFT_JIT "Build the compiler to machine code, which a host must still turn on" ON)
option(GRAFT_TOOL "Build the graft tool, which makes the framework's module" ON)
option(GRAFT_FRAMEWORK_MODULE "Compile the framework's common methods to a native module" ON)
option(GRAFT_UPDATES "Build the update channel, which needs libsodium and zstd" ON)
option(GRAFT_MANAGED "Build Graft.Runtime.dll, which needs the .NET SDK" ON)
option(GRAFT_INSTALL "Add Graft to what is installed" ${PROJECT_IS_TOP_LEVEL})
option(GRAFT_WERROR "Treat warnings as errors" ${PROJECT_IS_TOP_LEVEL})
set(GRAFT_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")
if(ANDROID OR IOS)
    set(GRAFT_TOOL OFF) # A phone starts nothing but apps.
endif()

include(cmake/Compiler.cmake)
include(cmake/System.cmake)
include(cmake/Target.cmake)
include(cmake/Managed.cmake)
include(cmake/Runtime.cmake)
include(cmake/Updates.cmake)
include(cmake/Launcher.cmake)
include(cmake/NativeModules.cmake)
include(cmake/FrameworkModule.cmake)
include(cmake/Notices.cmake)
include(cmake/GraftCompanions.cmake)
include(cmake/GraftLink.cmake)

# The files that the runtime looks for beside itself.
set(GRAFT_COMPANIONS ${GRAFT_RUNTIME_DLL} ${GRAFT_FRAMEWORK_MODULE_FILE})
set_target_properties(graft_static PROPERTIES GRAFT_COMPANIONS "${GRAFT_COMPANIONS}"
                                              GRAFT_FRAMEWORK_METHODS ${GRAFT_FRAMEWORK_METHODS})

graft_prefer_archives(graft_static ${GRAFT_FFI_LIBRARY})
if(GRAFT_UPDATES)
    graft_prefer_archives(graft_updates_static ${GRAFT_SODIUM_LIBRARY} ${GRAFT_ZSTD_LIBRARY})
endif()

if(GRAFT_INSTALL)
    include(cmake/Install.cmake)
endif()

if(PROJECT_IS_TOP_LEVEL)
    include(cmake/UnitTests.cmake)
    include(cmake/Fuzzers.cmake)
    include(cmake/Examples.cmake)
endif()
