# Writes OUTPUT, which defines native_runtime_identity as a hash of SOURCES.

set(hashes)
foreach(source IN LISTS SOURCES)
    file(MD5 ${source} hash)
    string(APPEND hashes ${hash})
endforeach()
string(MD5 identity "${hashes}")
string(SUBSTRING ${identity} 0 16 identity)
file(CONFIGURE OUTPUT ${OUTPUT} CONTENT [[
#include "native/module/format.h"

const uint64_t native_runtime_identity = 0x@identity@U;
]] @ONLY)
