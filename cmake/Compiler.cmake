# How Graft's C is compiled. No option may hold the checkout's path, or clones stop sharing a ccache.

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# Whatever a parent project asks: the static library is sealed as machine code, files reuse the names of their
# static functions, and the libraries must stay beside their companions.
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF)
set(CMAKE_UNITY_BUILD OFF)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

if(PROJECT_IS_TOP_LEVEL)
    set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
    find_program(CMAKE_C_COMPILER_LAUNCHER ccache)
    if(NOT CMAKE_C_COMPILER_LAUNCHER)
        set(CMAKE_C_COMPILER_LAUNCHER "")
    endif()
endif()

if(NOT CMAKE_BUILD_TYPE)
    add_compile_options(-O2 -g1)
endif()

# Managed memory is read through many types, and IL's floating point rounds after every operation.
add_compile_options(-Wall -Wextra -fno-strict-aliasing -ffp-contract=off -fno-math-errno)
if(NOT APPLE)
    add_compile_options(-fno-semantic-interposition)
endif()
add_compile_definitions(_GNU_SOURCE= $<IF:$<BOOL:${GRAFT_ASSERTIONS}>,GRAFT_ASSERTIONS,NDEBUG>)
if(GRAFT_WERROR)
    add_compile_options(-Werror)
endif()
if(GRAFT_SANITIZE)
    set(GRAFT_SANITIZER_OPTION -fsanitize=${GRAFT_SANITIZE})
    add_compile_options(${GRAFT_SANITIZER_OPTION} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_link_options(${GRAFT_SANITIZER_OPTION})
endif()
if(GRAFT_SANITIZE MATCHES "address")
    # That check moves C's locals off the stack, to where the collector would not find them.
    add_compile_options($<IF:$<C_COMPILER_ID:GNU>,--param=asan-use-after-return=0,-fsanitize-address-use-after-return=never>)
endif()
if(GRAFT_SANITIZE MATCHES "thread")
    # It does not model fences, which order only managed memory.
    add_compile_options($<$<C_COMPILER_ID:GNU>:-Wno-tsan>)
endif()

# Each handler ends in a call to the next, which must become a jump in every kind of build.
set(GRAFT_HANDLER_OPTIONS -O2 -foptimize-sibling-calls -fno-stack-protector -fno-tree-vectorize -falign-functions=16 -g0)
if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
    # Merging the jumps that end a handler would leave the processor one to predict in place of several.
    list(APPEND GRAFT_HANDLER_OPTIONS -fno-crossjumping -fno-tree-tail-merge -fno-ipa-icf)
endif()
if(WIN32 AND CMAKE_C_COMPILER_ID STREQUAL "GNU")
    list(APPEND GRAFT_HANDLER_OPTIONS -fno-asynchronous-unwind-tables -include base/os/unwinding.h)
endif()
if(GRAFT_SANITIZE AND NOT GRAFT_PORTABLE_DISPATCH)
    # A sanitizer's epilogue would keep it a call. To have the handlers checked too, choose portable dispatch.
    list(APPEND GRAFT_HANDLER_OPTIONS -fno-sanitize=all)
endif()
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    list(APPEND GRAFT_HANDLER_OPTIONS -fcf-protection=none)
endif()
