/* Calls between managed code and C: P/Invoke, the host's functions, and callbacks.
 *
 * A call to C is a method whose IR this module builds. A call from C enters through a pool of entry points
 * that are compiled into the library, so no executable memory is ever made. No exception crosses a C frame.
 */
#ifndef GRAFT_INTEROP_INTEROP_H
#define GRAFT_INTEROP_INTEROP_H

#include "base/system.h"
#include "compiler/ir.h"
#include "interop/type.h"
#include "vm/objects/delegate.h"

/* ---- Calls to C ---- */

/* These two are for vm_hooks. A stub holds addresses of this process, so a portable function is refused. */
bool interop_build_stub(ir_function *function, base_error *error);
vm_method *interop_indirect_call(vm_module *module, const vm_signature *signature, base_error *error);

/* CoreLib's `void (ref byte fields, byte* native, int operation, ref CleanupWorkListElement)` for a class. */
vm_method *interop_struct_stub(vm_class *class, const interop_layout *layout, base_error *error);

/* The C function of a P/Invoke, or of an internal call that is the host's. May run managed resolvers. */
void *interop_bind(vm_method *method, base_error *error);

/* The name is a DllImport("__Internal")'s entry point, or "Namespace.Class::Method" for an internal call. */
bool interop_host_register(const char *name, void *function, base_error *error);

/* This thread's Marshal.GetLastPInvokeError. */
int32_t interop_get_last_error(void);
void interop_set_last_error(int32_t error);

/* The loaded class that a name in reflection's syntax means to code in this assembly. Throws. */
vm_class *interop_class_from_name(vm_assembly *assembly, const char *name, size_t size);

/* ---- Libraries ---- */

/* The library that stands for the host itself. */
#define INTEROP_HOST_LIBRARY "__Internal"

/* A DllImportSearchPath, or this. */
#define INTEROP_SEARCH_UNSTATED UINT32_MAX

bool interop_library_add_directory(const char *directory, base_error *error);
/* The DefaultDllImportSearchPaths of a method, or else of its assembly. The token may be 0. */
uint32_t interop_library_search_path(vm_module *module, meta_token method);
/* Asks the assembly's load context, probes, and then raises ResolvingUnmanagedDll. */
base_library *interop_library_load(const char *name, vm_assembly *assembly, uint32_t search_path,
                                   base_error *error);
/* Whether a DllImport would find it with no resolver's help. Loads nothing, and runs no code. */
bool interop_library_exists(const char *name, const vm_assembly *assembly);
/* With no probing, and .NET's message if it fails. */
base_library *interop_library_open(const char *path, base_error *error);
/* What these functions give may be a library that is linked in (linked.h), which base knows nothing of. */
void *interop_library_symbol(base_library *library, const char *name);
void interop_library_close(base_library *library);

/* ---- Calls from C. All of these throw. ---- */

/* For vm_hooks.native_entry. */
void *interop_callback_for_method(vm_method *method);
/* The same pointer for as long as the delegate lives. It does not keep the delegate alive. */
void *interop_callback_for_delegate(obj_delegate *delegate);
/* The delegate behind a callback, or else a new one that calls the C function. */
obj_object *interop_delegate_for_function(void *function, vm_class *delegate_class);

#endif
