# What native modules need of the build: three generated sources.

set(generated ${PROJECT_BINARY_DIR}/generated)

# A module depends on everything that decides layouts, IR and the meaning of routines.
set(patterns src/base/*.h src/base/hash.c src/base/target.c)
foreach(module metadata manifest gc vm compiler transform interop module aot corelib)
    foreach(extension c h def inc)
        list(APPEND patterns src/${module}/*.${extension})
    endforeach()
endforeach()
file(GLOB_RECURSE defining_sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${patterns})

function(graft_generate_source module name)
    add_custom_command(
        OUTPUT ${generated}/${name}.c
        COMMAND ${CMAKE_COMMAND} -DOUTPUT=${generated}/${name}.c "-DSOURCES=${ARGN}" -P cmake/generate_${name}.cmake
        DEPENDS cmake/generate_${name}.cmake ${ARGN}
        WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
        VERBATIM)
    target_sources(graft_${module} PRIVATE ${generated}/${name}.c)
endfunction()

graft_generate_source(module identity ${defining_sources})

# All that generated C includes, each file after those that it needs. An edit to any other header recompiles
# none of a module's code: it can change only the identity, which is in the module's stamp.
set(GRAFT_MODULE_ABI
    src/aot/prelude_options.h src/base/os/unwinding.h
    src/base/compiler.h src/base/machine.h src/base/arithmetic.h src/base/simd/floats.h src/base/simd/lanes.h
    src/gc/abi.h src/vm/abi.h src/module/abi.h
    src/aot/prelude_memory.h src/aot/prelude.h)
graft_generate_source(aot prelude ${GRAFT_MODULE_ABI})
graft_generate_source(aot profile src/aot/profile/framework.json)
