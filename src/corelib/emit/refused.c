/* The parts of reflection that Graft does not have. */
#include "corelib/corelib.h"

#define BUILDER(name) VM_REFUSED(name, "Graft cannot define types at run time; DynamicMethod works")

const vm_routine corelib_refused_routines[] = {
    BUILDER("AppDomain_CreateDynamicAssembly"),
    BUILDER("ModuleBuilder_GetArrayMethodToken"),
    BUILDER("ModuleBuilder_GetMemberRef"),
    BUILDER("ModuleBuilder_GetMemberRefFromSignature"),
    BUILDER("ModuleBuilder_GetMemberRefOfFieldInfo"),
    BUILDER("ModuleBuilder_GetMemberRefOfMethodInfo"),
    BUILDER("ModuleBuilder_GetStringConstant"),
    BUILDER("ModuleBuilder_GetTokenFromTypeSpec"),
    BUILDER("ModuleBuilder_GetTypeRef"),
    BUILDER("ModuleBuilder_SetFieldRVAContent"),
    BUILDER("TypeBuilder_AddInterfaceImpl"),
    BUILDER("TypeBuilder_DefineCustomAttribute"),
    BUILDER("TypeBuilder_DefineEvent"),
    BUILDER("TypeBuilder_DefineField"),
    BUILDER("TypeBuilder_DefineGenericParam"),
    BUILDER("TypeBuilder_DefineMethod"),
    BUILDER("TypeBuilder_DefineMethodImpl"),
    BUILDER("TypeBuilder_DefineMethodSemantics"),
    BUILDER("TypeBuilder_DefineMethodSpec"),
    BUILDER("TypeBuilder_DefineProperty"),
    BUILDER("TypeBuilder_DefineType"),
    BUILDER("TypeBuilder_GetTokenFromSig"),
    BUILDER("TypeBuilder_SetClassLayout"),
    BUILDER("TypeBuilder_SetConstantValue"),
    BUILDER("TypeBuilder_SetFieldLayoutOffset"),
    BUILDER("TypeBuilder_SetMethodIL"),
    BUILDER("TypeBuilder_SetMethodImpl"),
    BUILDER("TypeBuilder_SetPInvokeData"),
    BUILDER("TypeBuilder_SetParamInfo"),
    BUILDER("TypeBuilder_SetParentType"),
    BUILDER("TypeBuilder_TermCreateClass"),
    VM_ROUTINES_END,
};
