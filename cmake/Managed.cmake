# C# is compiled by scripts/cs, which takes a second where `dotnet build` takes several.

# graft_add_assembly(<output.dll> SOURCES <file>... [REFERENCES <dll>...] [OPTIONS <scripts/cs option>...])
# Adds the rule alone: some target must depend on the output.
function(graft_add_assembly output)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;REFERENCES;OPTIONS")
    list(TRANSFORM arg_REFERENCES PREPEND --reference= OUTPUT_VARIABLE references)
    add_custom_command(
        OUTPUT ${output}
        COMMAND ${Graft_SOURCE_DIR}/scripts/cs --strict --output ${output} ${references} ${arg_OPTIONS} ${arg_SOURCES}
        DEPENDS ${arg_SOURCES} ${arg_REFERENCES}
        WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
        VERBATIM)
endfunction()

if(GRAFT_MANAGED)
    file(GLOB sources CONFIGURE_DEPENDS managed/*.cs)
    set(GRAFT_RUNTIME_DLL ${PROJECT_BINARY_DIR}/Graft.Runtime.dll)
    graft_add_assembly(${GRAFT_RUNTIME_DLL} SOURCES ${sources}
                       OPTIONS --library --target netstandard2.0 --assembly-version ${PROJECT_VERSION})
    add_custom_target(graft_managed ALL DEPENDS ${GRAFT_RUNTIME_DLL})
endif()
