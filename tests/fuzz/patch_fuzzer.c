/* The input is two DLLs, one after the other. The second is applied to the first, twice, and then rolled
 * back. As in an app, only a patch is validated. */
#include "metadata/validate.h"
#include "update/patch/plan/plan.h"

static void amend(meta_image *live, const meta_image *rebuilt, uint32_t edition)
{
    update_plan plan = {0};
    update_report report = {0};
    base_error error;
    if (update_plan_make(&plan, live, rebuilt, edition, &report, &error) && !update_is_refused(&report))
        meta_draft_commit(&plan.draft);
    update_plan_free(&plan);
    update_report_free(&report);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    const uint8_t *second = size > 2 ? memmem(bytes + 2, size - 2, "MZ\x90", 3) : NULL;
    size_t first_size = second ? (size_t)(second - bytes) : size;
    meta_image *live = meta_open_bytes(bytes, first_size, "live.dll", NULL);
    meta_image *original = meta_open_bytes(bytes, first_size, "original.dll", NULL);
    meta_image *rebuilt = second ? meta_open_bytes(second, size - first_size, "rebuilt.dll", NULL) : NULL;
    if (live && original && rebuilt && meta_validate(rebuilt, NULL)) {
        amend(live, rebuilt, 1);
        amend(live, rebuilt, 2);
        if (meta_validate(original, NULL)) amend(live, original, 3);
    }
    meta_close(live);
    meta_close(original);
    meta_close(rebuilt);
    return 0;
}
