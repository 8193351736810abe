/* The input is a whole DLL. Small assemblies make the best seeds. */
#include "metadata_walk.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    base_error error;
    meta_image *image = meta_open_bytes(bytes, size, "input.dll", &error);
    if (image) walk_image(image, &error);
    meta_close(image);
    return 0;
}
