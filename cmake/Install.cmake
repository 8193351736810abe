# `cmake --install`, the package files and CPack. Nothing installed holds the prefix, so the tree can be moved.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# The library looks for its companions in this folder beside it, and the tool beside itself. Windows keeps
# DLLs with the programs.
if(WIN32)
    set(companions ${CMAKE_INSTALL_BINDIR})
else()
    set(companions ${CMAKE_INSTALL_LIBDIR}/graft)
endif()
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/Graft)
set(staging ${PROJECT_BINARY_DIR}/package)

install(TARGETS graft_shared graft_static)
install(FILES ${GRAFT_IMPORT_LIBRARIES} TYPE LIB)
install(TARGETS graft_host DESTINATION ${companions})
install(FILES include/graft.h TYPE INCLUDE)
install(FILES ${GRAFT_COMPANIONS} ${GRAFT_NOTICES} src/aot/framework_methods.txt DESTINATION ${companions})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/graft)
install(DIRECTORY docs/ DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/graft)

# Sets `variable` to the way from one installed folder to another.
function(graft_way_between variable from to)
    cmake_path(ABSOLUTE_PATH from BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX})
    cmake_path(ABSOLUTE_PATH to BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX})
    cmake_path(RELATIVE_PATH to BASE_DIRECTORY ${from})
    set(${variable} ${to} PARENT_SCOPE)
endfunction()

if(GRAFT_TOOL)
    install(TARGETS graft graft_launcher DESTINATION ${companions})
    install(FILES ${GRAFT_CARRIED_LIBRARIES} DESTINATION ${companions}/lib)
    install(FILES ${GRAFT_FRAMEWORK_OBJECTS} DESTINATION ${companions})
endif()
if(GRAFT_TOOL AND NOT WIN32)
    graft_way_between(way ${CMAKE_INSTALL_BINDIR} ${companions})
    file(MAKE_DIRECTORY ${staging})
    file(CREATE_LINK ${way}/graft ${staging}/graft SYMBOLIC)
    install(PROGRAMS ${staging}/graft TYPE BIN)
endif()

graft_way_between(libraries_to_headers ${CMAKE_INSTALL_LIBDIR} ${CMAKE_INSTALL_INCLUDEDIR})
graft_way_between(libraries_to_companions ${CMAKE_INSTALL_LIBDIR} ${companions})
list(TRANSFORM GRAFT_SYSTEM_LIBRARIES PREPEND -l OUTPUT_VARIABLE system_libraries)
list(TRANSFORM system_libraries REPLACE "-lThreads::Threads" -pthread)
list(JOIN system_libraries " " system_libraries)
configure_file(cmake/graft.pc.in ${staging}/graft.pc @ONLY)
configure_file(cmake/GraftConfig.cmake.in ${staging}/GraftConfig.cmake @ONLY)
write_basic_package_version_file(${staging}/GraftConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${staging}/graft.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(FILES ${staging}/GraftConfig.cmake ${staging}/GraftConfigVersion.cmake cmake/GraftCompanions.cmake
              cmake/GraftLink.cmake DESTINATION ${package})

if(GRAFT_UPDATES)
    install(TARGETS graft_updates_shared graft_updates_static)
    install(FILES include/graft_updates.h TYPE INCLUDE)
    configure_file(cmake/graft-updates.pc.in ${staging}/graft-updates.pc @ONLY)
    install(FILES ${staging}/graft-updates.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endif()

if(PROJECT_IS_TOP_LEVEL)
    set(CPACK_GENERATOR TGZ)
    if(WIN32)
        set(CPACK_GENERATOR ZIP)
    endif()
    string(TOLOWER graft-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR} CPACK_PACKAGE_FILE_NAME)
    include(CPack)
endif()

# Like `cmake --install`, this takes what has been built.
if(GRAFT_RUNTIME_DLL)
    configure_file(cmake/Graft.Runtime.nuspec.in ${staging}/Graft.Runtime.nuspec @ONLY)
    configure_file(cmake/Graft.Build.nuspec.in ${staging}/Graft.Build.nuspec @ONLY)
    configure_file(cmake/pack.cmake.in ${staging}/pack.cmake @ONLY)
    add_custom_target(graft_nuget
        COMMAND ${CMAKE_COMMAND} -DOUTPUT=${PROJECT_BINARY_DIR} -P ${staging}/pack.cmake VERBATIM)
endif()
