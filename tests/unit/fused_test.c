/* The table of fused instructions is written by a script, from profiles of whatever build it was run on. */
#include "check.h"
#include "interpreter/fused/fused.h"

static void check_sequence(const interp_fused *fused)
{
    CHECK(fused->length >= 2 && fused->length <= INTERP_FUSED_LIMIT);
    for (unsigned i = 0; i + 1 < fused->length; i++) {
        /* A slow handler would go on as if a new instruction started there. */
        if (!CHECK(!(interp_step_traits(fused->steps[i]) & INTERP_ENDS)))
            fprintf(stderr, "%s is followed by another step\n", interp_step_name(fused->steps[i]));
    }
}

static void check_steps(void)
{
    for (unsigned step = 0; step < INTERP_STEP_COUNT; step++) {
        const interp_step_info *info = &interp_steps[step];
        CHECK(step >= interp_operations[info->operation].first_step);
        CHECK(step < interp_operations[info->operation + 1].first_step);
        unsigned variant = info->form & (INTERP_FORM_STORES | INTERP_FORM_TAKEN);
        if (variant) CHECK_EQUAL(interp_steps[step - 1].form, info->form - variant);
    }
}

int main(void)
{
    const interp_fused *const parts[] = {interp_fused_0, interp_fused_1, interp_fused_2, interp_fused_3};
    unsigned edges = 0;
    for (size_t part = 0; part < BASE_COUNT(parts); part++) {
        unsigned count = 0;
        for (; parts[part][count].handler; count++) {
            check_sequence(&parts[part][count]);
            edges += parts[part][count].length - 1U;
        }
        CHECK(count < INTERP_FUSED_PART_LIMIT);
    }
    CHECK(edges < INTERP_FUSED_EDGE_LIMIT);
    check_steps();
    return check_finish();
}
