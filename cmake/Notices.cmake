# The licences that must go with a copy of Graft: its own, and those of the libraries that it was built with.

set(GRAFT_NOTICES ${PROJECT_BINARY_DIR}/graft-notices.txt)

file(READ LICENSE notices)
string(PREPEND notices "==== Graft ====\n\n")

# The further arguments are the names that distributions give its package.
function(graft_add_notice title home)
    set(text "Its licence is at ${home}\n")
    foreach(package IN LISTS ARGN)
        file(GLOB found ${CMAKE_FIND_ROOT_PATH}/usr/share/doc/${package}/copyright /usr/share/licenses/${package}/*)
        if(found)
            list(GET found 0 first)
            file(READ ${first} text)
        endif()
    endforeach()
    set(notices "${notices}\n==== ${title} ====\n\n${text}" PARENT_SCOPE)
endfunction()

graft_add_notice(libffi https://github.com/libffi/libffi libffi-dev libffi)
graft_add_notice(json-c https://github.com/json-c/json-c libjson-c-dev json-c)
graft_add_notice(xxHash https://github.com/Cyan4973/xxHash libxxhash-dev xxhash)
if(GRAFT_UPDATES)
    graft_add_notice("libsodium, in the update channel" https://github.com/jedisct1/libsodium libsodium-dev libsodium)
    graft_add_notice("Zstandard, in the update channel" https://github.com/facebook/zstd libzstd-dev zstd)
endif()
file(WRITE ${GRAFT_NOTICES} "${notices}")
