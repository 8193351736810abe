/* Module initializers. A method's own has run before the method does. These functions run those of the other
 * modules that an instruction reaches without calling into them. */
#ifndef GRAFT_COMPILER_IMPORTER_MODULES_H
#define GRAFT_COMPILER_IMPORTER_MODULES_H

#include "compiler/importer/importer.h"

void import_start_modules_of_field(importer *self, const vm_field *field);
/* Those of its generic arguments. A serializer that is given a type expects what that type's module
 * registers.
 */
void import_start_modules_of_method(importer *self, const vm_method *method);

#endif
