/* What a patch may not do, since objects that exist or code that is running rely on things as they are.
 * docs/hot-update.md has the same list for users. */
#include "update/patch/plan/internal.h"

#include "manifest/manifest.h"

#include <string.h>

enum {
    OVERRIDING = META_METHOD_VIRTUAL | META_METHOD_NEW_SLOT | META_METHOD_FINAL,
    /* How C# marks a method that is not virtual but implements an interface's. It takes no vtable slot. */
    ONLY_FOR_INTERFACES = OVERRIDING,
    HOW_IT_IS_COMPILED = (META_IMPL_NO_INLINING | META_IMPL_SYNCHRONIZED | META_IMPL_NO_OPTIMIZATION |
                          META_IMPL_AGGRESSIVE_INLINING | META_IMPL_AGGRESSIVE_OPTIMIZATION)
                         << 16,
    WHAT_IMPLEMENTS_IT = META_METHOD_PINVOKE | (META_IMPL_CODE_TYPE_MASK | META_IMPL_INTERNAL_CALL) << 16,
};

uint32_t update_merge_flags(meta_table table, uint32_t live, uint32_t rebuilt)
{
    uint32_t taken;
    if (table == META_TABLE_TYPEDEF) {
        taken = META_TYPE_VISIBILITY_MASK | META_TYPE_SERIALIZABLE;
    } else if (table == META_TABLE_FIELD) {
        taken = META_ACCESS_MASK | META_FIELD_NOT_SERIALIZED | META_FIELD_HAS_MARSHAL;
        if (!(live & META_FIELD_STATIC)) taken |= META_FIELD_INIT_ONLY;
    } else {
        taken = META_ACCESS_MASK | META_METHOD_SPECIAL_NAME | META_METHOD_ABSTRACT | HOW_IT_IS_COMPILED;
        if (!(live & META_METHOD_VIRTUAL)) taken |= OVERRIDING;
    }
    return (live & ~taken) | (rebuilt & taken);
}

uint32_t update_withheld_flags(meta_table table, uint32_t merged, uint32_t rebuilt)
{
    uint32_t modifiers = table == META_TABLE_TYPEDEF ? META_TYPE_SEALED | META_TYPE_ABSTRACT
                         : table == META_TABLE_FIELD ? META_FIELD_INIT_ONLY
                                                     : OVERRIDING;
    return (merged ^ rebuilt) & modifiers;
}

static bool same_attribute(update_plan *plan, meta_token live, meta_token rebuilt, manifest_role role)
{
    const meta_image *ours = plan->live.image, *theirs = plan->rebuilt.image;
    if (!((update_children_of(&plan->live, live) | update_children_of(&plan->rebuilt, rebuilt)) &
          UPDATE_IN(CUSTOMATTRIBUTE)))
        return true;
    return meta_blobs_equal(
        meta_cell_blob(ours, manifest_find_attribute(ours, live, role), META_CUSTOMATTRIBUTE_VALUE),
        meta_cell_blob(theirs, manifest_find_attribute(theirs, rebuilt, role), META_CUSTOMATTRIBUTE_VALUE));
}

/* ---- Types ---- */

static bool extends(const meta_image *image, meta_token type, manifest_role base)
{
    return manifest_type_has_role(image, meta_cell(image, type, META_TYPEDEF_EXTENDS), base);
}

static meta_token next_instance_field(const meta_image *image, meta_range *fields)
{
    while (fields->first < fields->end)
        if (!(meta_flags(image, fields->first++) & META_FIELD_STATIC)) return fields->first - 1;
    return 0;
}

static bool same_layout(update_plan *plan, meta_token live, meta_token rebuilt)
{
    meta_range ours = meta_type_fields(plan->live.image, live),
               theirs = meta_type_fields(plan->rebuilt.image, rebuilt);
    for (;;) {
        meta_token our = next_instance_field(plan->live.image, &ours);
        meta_token their = next_instance_field(plan->rebuilt.image, &theirs);
        if (!update_same_token(plan, our, their)) return false;
        if (!our) break;
        if (update_differences(plan, our, their, UPDATE_IN(FIELDLAYOUT) | UPDATE_IN(FIELDMARSHAL)))
            return false;
    }
    return !update_differences(plan, live, rebuilt, UPDATE_IN(CLASSLAYOUT)) &&
           same_attribute(plan, live, rebuilt, MANIFEST_INLINE_ARRAY) &&
           same_attribute(plan, live, rebuilt, MANIFEST_IS_BY_REF_LIKE);
}

static bool has_all_fields(update_plan *plan, meta_token rebuilt)
{
    meta_range fields = meta_type_fields(plan->rebuilt.image, rebuilt);
    for (meta_token field = fields.first; field < fields.end; field++)
        if (!update_row_of(&plan->rebuilt, field)->twin) return false;
    return true;
}

static const char *judge_layout(update_plan *plan, meta_token live, meta_token rebuilt, uint32_t our_flags)
{
    const meta_image *image = plan->live.image;
    bool has_same_kind = !((our_flags ^ meta_flags(plan->rebuilt.image, rebuilt)) &
                           (META_TYPE_LAYOUT_MASK | META_TYPE_STRING_FORMAT_MASK));
    /* Only its own code knows where the variables of a closure or a state machine are. */
    update_role role = update_role_of(&plan->live, live);
    if (role == UPDATE_CLOSURE || (role == UPDATE_STATE_MACHINE && has_all_fields(plan, rebuilt)))
        return NULL;
    if (extends(image, live, MANIFEST_ENUM))
        return same_layout(plan, live, rebuilt) ? NULL : "the enum's underlying type changed";
    if (extends(image, live, MANIFEST_VALUE_TYPE))
        return has_same_kind && same_layout(plan, live, rebuilt) ? NULL
                                                                 : "the struct's fields or layout changed";
    if (has_same_kind && (!(our_flags & META_TYPE_LAYOUT_MASK) || same_layout(plan, live, rebuilt)))
        return NULL;
    return "the fields or layout of a class with a StructLayout changed";
}

static bool has_all_methods(update_plan *plan, meta_token type)
{
    meta_range methods = meta_type_methods(plan->rebuilt.image, type);
    for (meta_token method = methods.first; method < methods.end; method++)
        if (!update_row_of(&plan->rebuilt, method)->twin) return false;
    return true;
}

const char *update_judge_type(update_plan *plan, meta_token live, meta_token rebuilt)
{
    const meta_image *ours = plan->live.image, *theirs = plan->rebuilt.image;
    uint32_t our_flags = meta_flags(ours, live), their_flags = meta_flags(theirs, rebuilt);
    if ((our_flags ^ their_flags) & META_TYPE_INTERFACE) return "it changed to or from an interface";
    if (!update_same_token(plan, meta_cell(ours, live, META_TYPEDEF_EXTENDS),
                           meta_cell(theirs, rebuilt, META_TYPEDEF_EXTENDS)))
        return "its base class changed";
    if (our_flags & ~their_flags & (META_TYPE_SEALED | META_TYPE_ABSTRACT))
        return "it is no longer sealed, abstract or static";
    if (update_differences(plan, live, rebuilt, UPDATE_IN(GENERICPARAM)))
        return "the constraints or variance of its type parameters changed";
    const char *reason = update_judge_interfaces(plan, live, rebuilt);
    if (reason) return reason;
    if (extends(ours, live, MANIFEST_MULTICAST_DELEGATE) && !has_all_methods(plan, rebuilt))
        return "the delegate's signature changed";
    return judge_layout(plan, live, rebuilt, our_flags);
}

/* ---- Members ---- */

static const char *judge_field(update_plan *plan, meta_token live, meta_token rebuilt)
{
    uint32_t ours = meta_flags(plan->live.image, live), theirs = meta_flags(plan->rebuilt.image, rebuilt);
    if ((ours ^ theirs) & META_FIELD_STATIC) return "it changed between a static and an instance field";
    if (!(ours & META_FIELD_STATIC)) return NULL;
    if (ours & ~theirs & META_FIELD_INIT_ONLY) return "the static field is no longer readonly";
    return same_attribute(plan, live, rebuilt, MANIFEST_THREAD_STATIC) ? NULL
                                                                       : "it gained or lost ThreadStatic";
}

static bool keeps_slot(uint32_t ours, uint32_t theirs)
{
    ours &= OVERRIDING;
    theirs &= OVERRIDING;
    if (!ours) return !theirs || theirs == ONLY_FOR_INTERFACES;
    if (!theirs) return ours & META_METHOD_NEW_SLOT;
    return !((ours ^ theirs) & META_METHOD_NEW_SLOT) && !(ours & ~theirs & META_METHOD_FINAL);
}

static const char *judge_method(update_plan *plan, const update_change *change)
{
    uint32_t ours = meta_flags(plan->live.image, change->live),
             theirs = meta_flags(plan->rebuilt.image, change->rebuilt);
    uint32_t differences = update_differences(plan, change->live, change->rebuilt, UPDATE_SHAPE);
    if (!keeps_slot(ours, theirs)) return "it became overridable, or started or stopped being an override";
    if (differences & UPDATE_IN(GENERICPARAM)) return "the constraints of its type parameters changed";
    if ((ours ^ theirs) & WHAT_IMPLEMENTS_IT || differences ||
        (ours & META_METHOD_PINVOKE && change->relations))
        return "it changed to or from an extern method, or its DllImport changed";
    return NULL;
}

static bool derives_from(const meta_image *image, meta_token type, meta_token ancestor)
{
    for (int depth = 0; type && depth < BASE_MAX_INHERITANCE_DEPTH; depth++) {
        type = meta_type_definition(image, meta_cell(image, type, META_TYPEDEF_EXTENDS));
        if (type == ancestor) return true;
    }
    return false;
}

static uint32_t parameter_count(const meta_image *image, meta_token method)
{
    meta_cursor cursor = meta_cursor_at(meta_signature(image, method));
    return meta_read_method_header(&cursor).parameter_count;
}

/* In a generic class, the signatures would have to be compared over the subclass's arguments. */
static bool may_override(update_plan *plan, const update_build *build, meta_token method, meta_token other)
{
    const meta_image *image = plan->rebuilt.image;
    if (meta_range_count(meta_generic_params(build->image, meta_owner(build->image, method))))
        return parameter_count(image, other) == parameter_count(build->image, method);
    return build == &plan->live
               ? update_same_signature(plan, method, other)
               : meta_blobs_equal(meta_signature(image, method), meta_signature(image, other));
}

/* Whether an override that stays would have to move to or from this virtual method. */
static bool moves_an_override(update_plan *plan, update_build *build, meta_token method)
{
    const meta_image *image = plan->rebuilt.image;
    meta_token type = meta_owner(build->image, method);
    if (build == &plan->live) type = update_row_of(build, type)->twin;
    const char *name = meta_name(build->image, method);
    meta_range methods = meta_table_rows(image, META_TABLE_METHODDEF);
    for (meta_token other = methods.first; other < methods.end; other++) {
        uint32_t flags = meta_cell(image, other, META_METHODDEF_FLAGS);
        if ((flags & (META_METHOD_VIRTUAL | META_METHOD_NEW_SLOT)) != META_METHOD_VIRTUAL ||
            strcmp(meta_name(image, other), name) != 0 || !may_override(plan, build, method, other) ||
            !derives_from(image, meta_owner(image, other), type))
            continue;
        meta_token twin = update_row_of(&plan->rebuilt, other)->twin;
        if (twin && !meta_is_removed(plan->live.image, twin) &&
            !meta_is_removed(plan->live.image, meta_owner(plan->live.image, twin)))
            return true;
    }
    return false;
}

static const char *judge_coming_or_going(update_plan *plan, const update_change *change)
{
    update_build *build = change->rebuilt ? &plan->rebuilt : &plan->live;
    meta_token method = change->rebuilt ? change->rebuilt : change->live;
    uint32_t overriding = meta_flags(build->image, method) & OVERRIDING;
    if (change->kind == UPDATE_ADDED && overriding == META_METHOD_VIRTUAL &&
        strcmp(meta_name(build->image, method), "Finalize") == 0)
        return "a class cannot gain a finalizer";
    if (overriding == (META_METHOD_VIRTUAL | META_METHOD_NEW_SLOT) && moves_an_override(plan, build, method))
        return "an existing override would come to override another method";
    return NULL;
}

const char *update_judge_member(update_plan *plan, const update_change *change)
{
    bool has_both = change->live && change->rebuilt;
    /* Most members are just as they were. */
    if (change->kind == UPDATE_CHANGED && !change->relations &&
        !(update_children_of(&plan->live, change->live) & UPDATE_SHAPE) &&
        !(update_children_of(&plan->rebuilt, change->rebuilt) & UPDATE_SHAPE) && !change->has_new_flags &&
        change->flags == meta_flags(plan->rebuilt.image, change->rebuilt))
        return NULL;
    if (meta_token_table(change->live | change->rebuilt) == META_TABLE_FIELD)
        return has_both ? judge_field(plan, change->live, change->rebuilt) : NULL;
    const char *reason = has_both ? judge_method(plan, change) : NULL;
    return reason || change->kind == UPDATE_CHANGED ? reason : judge_coming_or_going(plan, change);
}
