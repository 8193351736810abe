cmake_minimum_required(VERSION 3.21)

include(cmake/Version.cmake)
project(Graft VERSION ${GRAFT_VERSION} LANGUAGES C)

option(GRAFT_ASSERTIONS "Check Graft's own invariants at run time" OFF)
option(GRAFT_PORTABLE_DISPATCH "Dispatch instructions with a plain switch" OFF)
option(GRAFT_FRAMEWORK_MODULE "Compile the framework's common methods to a native module" ON)
option(GRAFT_WERROR "Treat warnings as errors" ${PROJECT_IS_TOP_LEVEL})
set(GRAFT_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

include(cmake/Compiler.cmake)
include(cmake/Managed.cmake)
include(cmake/Runtime.cmake)
include(cmake/NativeModules.cmake)

if(PROJECT_IS_TOP_LEVEL)
    include(cmake/UnitTests.cmake)
    include(cmake/Fuzzers.cmake)
    include(cmake/Examples.cmake)
endif()
