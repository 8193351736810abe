# A game that knows Graft only as a package. GAME is the folder of its DLLs.
cmake_minimum_required(VERSION 3.21)
project(Studio C)
find_package(Graft REQUIRED)

set(app NAME Reader ASSEMBLIES ${GAME}/Reader.dll LIBRARIES __Internal DOTNET_ARCHIVES ${DOTNET_ARCHIVES}
        FRAMEWORK_METHODS ${METHODS} COMPILE_OPTIONS -O0)

add_executable(whole ../reader.c engine.c)
graft_link_app(whole ${app})

add_executable(updater updater.c engine.c)
graft_link_app(updater ${app} OPTIONS --files ${PROJECT_BINARY_DIR}/bundle --function audio:play)
target_link_libraries(updater PRIVATE Graft::updates_static)
