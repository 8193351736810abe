# graft_link_app(<target> NAME <name> ASSEMBLIES <dll>...
#                [LIBRARIES <name>...] [DOTNET_ARCHIVES <folder>] [ARCHIVES <library>...] [OPTIONS <option>...]
#                [TOOL <graft>] [RUNTIME <identifier>] [FRAMEWORK <folder>] [FRAMEWORK_METHODS <file>]
#                [COMPILE_OPTIONS <option>...])
#
# Links Graft, an app's assemblies, the class library that they need and the native code of both into <target>,
# which gets `graft_linked_<name>` for graft_options.linked_app. The manual's static-linking.md has the details.

cmake_policy(PUSH)
cmake_policy(VERSION 3.10...3.21)

# The names of the generated files change with the app, so a project of their own finds and compiles them.
function(graft_write_linked_project folder)
    file(CONFIGURE OUTPUT ${folder}/CMakeLists.txt @ONLY CONTENT [[
cmake_minimum_required(VERSION 3.21)
project(LinkedApp LANGUAGES C)
string(REGEX REPLACE "[[*?]" "[\\0]" pattern "${PROJECT_SOURCE_DIR}")
file(GLOB sources RELATIVE "${PROJECT_SOURCE_DIR}" "${pattern}/*/*.c")
add_library(linked STATIC ${sources})
target_include_directories(linked PRIVATE ${HEADERS})
target_compile_options(linked PRIVATE -O2 -fno-math-errno -ffunction-sections -fdata-sections ${OPTIONS})
# A generator expression keeps a generator from adding a folder for each configuration.
set_target_properties(linked PROPERTIES C_STANDARD 11 C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON
                                        ARCHIVE_OUTPUT_DIRECTORY $<1:${PROJECT_SOURCE_DIR}>)
]])
endfunction()

# A script for `cmake -C` that gives that project this one's toolchain, and any further variables.
function(graft_write_linked_settings file)
    set(text)
    foreach(name CMAKE_TOOLCHAIN_FILE CMAKE_MAKE_PROGRAM CMAKE_C_COMPILER CMAKE_C_COMPILER_LAUNCHER CMAKE_C_COMPILER_TARGET
                 CMAKE_C_FLAGS CMAKE_AR CMAKE_RANLIB CMAKE_SYSROOT CMAKE_OSX_SYSROOT CMAKE_OSX_ARCHITECTURES
                 CMAKE_OSX_DEPLOYMENT_TARGET CMAKE_TRY_COMPILE_TARGET_TYPE CMAKE_ANDROID_NDK CMAKE_ANDROID_ARCH_ABI
                 ANDROID_ABI ANDROID_PLATFORM ${ARGN})
        if("${${name}}" STREQUAL "")
            string(APPEND text "unset(${name} CACHE)\n")
        else()
            string(APPEND text "set(${name} [==[${${name}}]==] CACHE STRING \"\" FORCE)\n")
        endif()
    endforeach()
    file(GENERATE OUTPUT ${file} CONTENT "${text}")
endfunction()

# Sets `variable` to those of .NET's static libraries that need nothing from outside, each before what it uses.
function(graft_dotnet_archives variable folder)
    set(names System.Native System.IO.Compression.Native z brotlienc brotlidec brotlicommon aotminipal)
    list(TRANSFORM names PREPEND "${folder}/lib")
    list(TRANSFORM names APPEND .a)
    set(${variable} ${names} PARENT_SCOPE)
endfunction()

# Has one of Graft's static libraries give a linked executable the archive of each of these shared libraries, if it is
# beside it. Other users keep the shared ones, since a system's archives are seldom fit for a shared library.
function(graft_prefer_archives target)
    get_target_property(libraries ${target} INTERFACE_LINK_LIBRARIES)
    set(wanted $<BOOL:$<TARGET_PROPERTY:GRAFT_IS_ONE_FILE>>)
    foreach(library IN LISTS ARGN)
        string(REGEX REPLACE "[.](so|dylib)$" .a archive "${library}")
        if(NOT archive STREQUAL library AND EXISTS "${archive}")
            string(REPLACE "${library}" "$<${wanted}:${archive}>$<$<NOT:${wanted}>:${library}>" libraries "${libraries}")
        endif()
    endforeach()
    set_target_properties(${target} PROPERTIES INTERFACE_LINK_LIBRARIES "${libraries}")
endfunction()

function(graft_link_app target)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "NAME;DOTNET_ARCHIVES;TOOL;RUNTIME;FRAMEWORK;FRAMEWORK_METHODS"
                          "ASSEMBLIES;LIBRARIES;ARCHIVES;OPTIONS;COMPILE_OPTIONS")
    if(arg_UNPARSED_ARGUMENTS OR NOT arg_NAME OR NOT arg_ASSEMBLIES)
        message(FATAL_ERROR "graft_link_app takes a target, a NAME and ASSEMBLIES")
    endif()
    # The tool would change any other name, and the framework's module has the last.
    string(LENGTH "${arg_NAME}" length)
    if(NOT arg_NAME MATCHES "^[A-Za-z](_?[A-Za-z0-9])*$" OR length GREATER 64 OR arg_NAME STREQUAL "framework")
        message(FATAL_ERROR "graft_link_app: NAME is a letter, then up to 63 letters, digits and single '_', and is not 'framework'")
    endif()
    if(NOT arg_TOOL AND (CMAKE_CROSSCOMPILING OR NOT TARGET Graft::tool))
        message(FATAL_ERROR "graft_link_app needs TOOL: a graft that runs on this machine, of the same sources")
    endif()
    if(NOT arg_TOOL)
        set(arg_TOOL $<TARGET_FILE:Graft::tool>)
    endif()

    set(common --quiet)
    if(arg_RUNTIME)
        list(APPEND common --runtime ${arg_RUNTIME})
    endif()
    if(arg_FRAMEWORK)
        get_filename_component(framework ${arg_FRAMEWORK} ABSOLUTE)
        list(APPEND common --framework ${framework})
    endif()
    # The app's module leaves out what the tool's own framework module has, which is right only for the usual list.
    set(app_options --no-aot)
    if(NOT arg_FRAMEWORK_METHODS)
        get_target_property(arg_FRAMEWORK_METHODS Graft::static GRAFT_FRAMEWORK_METHODS)
        set(app_options)
    endif()
    get_filename_component(methods ${arg_FRAMEWORK_METHODS} ABSOLUTE)
    set(assemblies)
    foreach(assembly IN LISTS arg_ASSEMBLIES)
        get_filename_component(assembly ${assembly} ABSOLUTE)
        list(APPEND assemblies ${assembly})
    endforeach()
    list(TRANSFORM arg_LIBRARIES PREPEND --library=)

    set(folder ${CMAKE_CURRENT_BINARY_DIR}/${target}-${arg_NAME})
    set(archive ${folder}/${CMAKE_STATIC_LIBRARY_PREFIX}linked${CMAKE_STATIC_LIBRARY_SUFFIX})
    get_target_property(HEADERS Graft::static INTERFACE_INCLUDE_DIRECTORIES)
    set(OPTIONS ${arg_COMPILE_OPTIONS})
    set(further HEADERS OPTIONS CMAKE_C_COMPILER_ARG1)
    if(CMAKE_CROSSCOMPILING)
        list(APPEND further CMAKE_SYSTEM_NAME CMAKE_SYSTEM_VERSION CMAKE_SYSTEM_PROCESSOR)
    endif()
    graft_write_linked_project(${folder})
    graft_write_linked_settings(${folder}/settings.cmake ${further})

    cmake_host_system_information(RESULT jobs QUERY NUMBER_OF_LOGICAL_CORES)
    if(DEFINED ENV{CMAKE_BUILD_PARALLEL_LEVEL})
        set(jobs $ENV{CMAKE_BUILD_PARALLEL_LEVEL})
    endif()

    # All three at once, since each takes the class library that is installed at the time.
    add_custom_command(
        OUTPUT ${folder}/inputs.d
        COMMAND ${arg_TOOL} aot ${common} --emit-c ${folder}/framework --name framework --no-aot --only --profile ${methods}
        COMMAND ${arg_TOOL} aot ${common} --emit-c ${folder}/code --name ${arg_NAME} ${app_options} ${assemblies}
        COMMAND ${arg_TOOL} link ${common} -o ${folder}/app --name ${arg_NAME} --module framework --module ${arg_NAME}
                --depfile ${folder}/inputs.d ${arg_LIBRARIES} ${arg_OPTIONS} ${assemblies}
        DEPENDS ${arg_TOOL} ${methods} ${assemblies}
        DEPFILE ${folder}/inputs.d
        COMMENT "Writing the app ${arg_NAME} as C"
        VERBATIM)
    add_custom_command(
        OUTPUT ${archive}
        COMMAND ${CMAKE_COMMAND} -C ${folder}/settings.cmake -S ${folder} -B ${folder}/objects -G ${CMAKE_GENERATOR}
                --log-level=WARNING
        COMMAND ${CMAKE_COMMAND} --build ${folder}/objects --parallel ${jobs}
        COMMAND ${CMAKE_COMMAND} -E touch_nocreate ${archive}
        DEPENDS ${folder}/inputs.d ${folder}/settings.cmake
        COMMENT "Compiling the app ${arg_NAME} for ${target}"
        VERBATIM)
    # As a source, it is made before the target is linked, with any generator.
    target_sources(${target} PRIVATE ${archive})

    if(arg_DOTNET_ARCHIVES)
        get_filename_component(dotnet ${arg_DOTNET_ARCHIVES} ABSOLUTE)
        graft_dotnet_archives(dotnet ${dotnet})
        list(APPEND arg_ARCHIVES ${dotnet})
        if(APPLE)
            list(APPEND arg_ARCHIVES "-framework Foundation")
        endif()
    endif()
    get_target_property(type ${target} TYPE)
    string(COMPARE EQUAL ${type} EXECUTABLE is_executable)
    target_link_libraries(${target} PRIVATE ${archive} ${arg_ARCHIVES} Graft::static)
    target_link_options(${target} PRIVATE LINKER:$<IF:$<BOOL:${APPLE}>,-dead_strip,--gc-sections>)
    set_target_properties(${target} PROPERTIES GRAFT_IS_ONE_FILE ${is_executable})
endfunction()

cmake_policy(POP)
