# Writes OUTPUT, which defines module_runtime_identity as a hash of SOURCES.

set(hashes)
foreach(source IN LISTS SOURCES)
    file(MD5 ${source} hash)
    string(APPEND hashes ${hash})
endforeach()
string(MD5 identity "${hashes}")
string(SUBSTRING ${identity} 0 16 low)
string(SUBSTRING ${identity} 16 16 high)
file(CONFIGURE OUTPUT ${OUTPUT} CONTENT [[
#include "base/machine.h"
#include "module/format.h"

const base_fingerprint module_runtime_identity = {0x@low@U, 0x@high@U};
const char module_runtime_mark[] = "Graft/@identity@ " BASE_HOST_RUNTIME_IDENTIFIER;
]] @ONLY)
