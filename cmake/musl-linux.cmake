# A toolchain file for Debian's musl-tools. CMAKE_FIND_ROOT_PATH names the root of libraries that were built with it.
# It is no cross build: this machine runs what it makes.

set(CMAKE_C_COMPILER x86_64-linux-musl-gcc)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
