# What the system's compiler and linker need.

# graft_export(<library> <version script> <header>...): it exports only what the headers mark with GRAFT_API.
function(graft_export library script)
    if(APPLE)
        # Its linker also exports whatever the library imports under these patterns.
        file(STRINGS ${PROJECT_SOURCE_DIR}/cmake/${script} line REGEX "global:")
        string(REGEX MATCHALL "[a-z_]+\\*" patterns "${line}")
        list(TRANSFORM patterns PREPEND LINKER:-exported_symbol,_)
        target_link_options(${library} PRIVATE ${patterns})
        return()
    elseif(NOT WIN32)
        target_link_options(${library} PRIVATE "LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/${script}")
        return()
    endif()
    set(names)
    foreach(header IN LISTS ARGN)
        cmake_path(GET header FILENAME name)
        configure_file(${header} ${PROJECT_BINARY_DIR}/CMakeFiles/${name} COPYONLY) # An edit is then noticed.
        file(READ ${header} text)
        string(REGEX MATCHALL "\nGRAFT_API [^;(]*\\(" declarations "${text}")
        list(TRANSFORM declarations REPLACE "^.*[ *\n]([a-z0-9_]+)\\($" "\\1")
        list(APPEND names ${declarations})
    endforeach()
    list(JOIN names "\n" names)
    get_target_property(name ${library} OUTPUT_NAME)
    set(definition ${PROJECT_BINARY_DIR}/${name}.def)
    file(CONFIGURE OUTPUT ${definition} CONTENT "LIBRARY ${name}.dll\nEXPORTS\n${names}\n")
    target_sources(${library} PRIVATE ${definition})
    set_target_properties(${library} PROPERTIES PREFIX "")

    # MinGW's own import library is in a form that MSVC's linker may break when it drops unused code.
    get_target_property(type ${library} TYPE)
    if(type STREQUAL "SHARED_LIBRARY")
        find_program(GRAFT_LIBRARIAN NAMES lld-link lib REQUIRED)
        add_custom_command(TARGET ${library} POST_BUILD
            COMMAND ${GRAFT_LIBRARIAN} /nologo /machine:x64 /def:${name}.def /out:${name}.lib
            BYPRODUCTS ${name}.lib WORKING_DIRECTORY ${PROJECT_BINARY_DIR} VERBATIM)
        set(GRAFT_IMPORT_LIBRARIES ${GRAFT_IMPORT_LIBRARIES} ${PROJECT_BINARY_DIR}/${name}.lib PARENT_SCOPE)
    endif()
endfunction()

# graft_seal(<variable> <name> KEEP <pattern> [ROOT <function>] PARTS <object or archive>... DEPENDS <target>...)
# Joins the parts in one object, in which only the API is global, so that no name can collide with a host's. Of an
# archive it takes what the objects or the root need. The variable gets its path, and the target <name>_sealed makes it.
function(graft_seal variable name)
    cmake_parse_arguments(PARSE_ARGV 2 arg "" "KEEP;ROOT" "PARTS;DEPENDS")
    set(object ${PROJECT_BINARY_DIR}/${name}.o)
    if(APPLE)
        list(TRANSFORM arg_ROOT PREPEND -Wl,-u,_)
        set(commands COMMAND ${CMAKE_C_COMPILER} ${GRAFT_APPLE_OPTIONS} -r -nostdlib ${arg_ROOT}
                             -Wl,-exported_symbol,_${arg_KEEP} -o ${object} ${arg_PARTS})
    else()
        list(TRANSFORM arg_ROOT PREPEND --undefined=)
        set(commands COMMAND ${CMAKE_LINKER} -r ${arg_ROOT} -o ${object} ${arg_PARTS}
                     COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=${arg_KEEP} ${object})
    endif()
    add_custom_command(OUTPUT ${object} ${commands} DEPENDS ${arg_DEPENDS} ${arg_PARTS} COMMAND_EXPAND_LISTS VERBATIM)
    add_custom_target(${name}_sealed DEPENDS ${object})
    set(${variable} ${object} PARENT_SCOPE)
endfunction()

# The folder of the program or library that holds a path to others.
set(GRAFT_ORIGIN $ORIGIN)
if(APPLE)
    set(GRAFT_ORIGIN @loader_path)
    # CMake knows of run paths only on a Mac. Elsewhere it would name each library by its place in the build.
    set(CMAKE_SHARED_LIBRARY_RUNTIME_C_FLAG -Wl,-rpath,)
    set(CMAKE_EXECUTABLE_RUNTIME_C_FLAG -Wl,-rpath,)
    # What CMake tells the compiler by itself, for the commands that run it without CMake.
    set(GRAFT_APPLE_OPTIONS --target=arm64-apple-macos${CMAKE_OSX_DEPLOYMENT_TARGET})
    if(IOS)
        set(GRAFT_APPLE_OPTIONS --target=arm64-apple-ios${CMAKE_OSX_DEPLOYMENT_TARGET})
    endif()
    if(CMAKE_OSX_SYSROOT MATCHES "[Ss]imulator")
        string(APPEND GRAFT_APPLE_OPTIONS -simulator)
    endif()
    if(IS_DIRECTORY "${CMAKE_OSX_SYSROOT}")
        list(APPEND GRAFT_APPLE_OPTIONS -isysroot ${CMAKE_OSX_SYSROOT})
    endif()
endif()

if(NOT WIN32)
    find_package(Threads REQUIRED)
    set(GRAFT_SYSTEM_LIBRARIES m ${CMAKE_DL_LIBS} Threads::Threads)
    return()
endif()

if(MSVC OR CMAKE_C_SIMULATE_ID STREQUAL "MSVC")
    message(FATAL_ERROR "Build Graft with MinGW-w64's GCC or Clang. MSVC can link the result: see docs/windows.md")
endif()
# The C runtime goes before MinGW's own library, whose fma rounds twice, and whose cbrt and log2 are not .NET's.
set(GRAFT_SYSTEM_LIBRARIES ws2_32 advapi32 ntdll msvcrt)

# Windows may write below the stack pointer, where System V code would keep variables. GCC's default model would
# reach each of another file's variables through a pointer.
add_compile_options(-mno-red-zone -mcmodel=small)
# GCC would check these against the formats that msvcrt.dll knows.
add_compile_options(-fno-builtin-printf -fno-builtin-fprintf -fno-builtin-snprintf)
add_link_options(-static-libgcc LINKER:--dynamicbase,--nxcompat,--high-entropy-va)

# .NET's Math is that of the Universal C Runtime. A MinGW that defaults to the older msvcrt.dll links whatever
# library has that name, so the newer one gets it.
add_compile_definitions(_UCRT __MSVCRT_VERSION__=0xE00 __USE_MINGW_ANSI_STDIO=0)
find_library(GRAFT_UCRT_LIBRARY ucrt PATHS ${CMAKE_C_IMPLICIT_LINK_DIRECTORIES} NO_CMAKE_FIND_ROOT_PATH REQUIRED)
configure_file(${GRAFT_UCRT_LIBRARY} ${PROJECT_BINARY_DIR}/ucrt/libmsvcrt.a COPYONLY)
add_link_options(-L${PROJECT_BINARY_DIR}/ucrt)

# For src/base/os/windows/math.c: the functions that this library imports, but leaves MinGW to define.
execute_process(COMMAND ${CMAKE_NM} --extern-only --defined-only ${GRAFT_UCRT_LIBRARY}
                OUTPUT_VARIABLE symbols ERROR_QUIET COMMAND_ERROR_IS_FATAL ANY)
set(replaced)
foreach(stem acos acosh asin asinh atan atan2 atanh cbrt ceil cos cosh exp floor fma fmod log log10 log2 modf pow sin
             sinh sqrt tan tanh)
    foreach(name ${stem} ${stem}f)
        if(symbols MATCHES " __imp_${name}\n" AND NOT symbols MATCHES " T ${name}\n")
            list(APPEND replaced ${name})
        endif()
    endforeach()
endforeach()
if(replaced)
    list(JOIN replaced "," replaced)
    set_property(SOURCE src/base/os/windows/math.c PROPERTY COMPILE_DEFINITIONS GRAFT_REPLACED_MATH="${replaced}")
endif()
