# Sets GRAFT_RUNTIME_IDENTIFIER, such as linux-arm64, to what src/base/machine.h makes of the compiler.

function(graft_find_runtime_identifier)
    set(probe ${PROJECT_BINARY_DIR}/CMakeFiles/runtime_identifier)
    file(WRITE ${probe}.c [[
#include "base/machine.h"
const char identifier[] = "RID:" BASE_HOST_RUNTIME_IDENTIFIER;
]])
    set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
    try_compile(GRAFT_IS_PORTED ${PROJECT_BINARY_DIR} ${probe}.c COPY_FILE ${probe}.a OUTPUT_VARIABLE said
                CMAKE_FLAGS -DINCLUDE_DIRECTORIES=${PROJECT_SOURCE_DIR}/src COMPILE_DEFINITIONS -fno-lto)
    if(NOT GRAFT_IS_PORTED)
        message(FATAL_ERROR "${said}")
    endif()
    file(STRINGS ${probe}.a line REGEX "RID:" LIMIT_COUNT 1)
    string(REGEX REPLACE ".*RID:" "" identifier "${line}")
    set(GRAFT_RUNTIME_IDENTIFIER ${identifier} CACHE INTERNAL "")
endfunction()

if(NOT GRAFT_RUNTIME_IDENTIFIER)
    graft_find_runtime_identifier()
endif()
