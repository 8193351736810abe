/* What an initializer may call in the class library and still be run a second time unnoticed. Its IL cannot
 * tell, since even a dictionary touches caches and pools. Whatever is not listed is taken to act on the
 * world.
 *
 * A list is of words, each between spaces. A word that ends in '*' stands for all that start so. */
#include "update/patch/state/program.h"

#include <string.h>

/* Every type in these stays inside the heap. */
static const char COLLECTIONS[] =
    " System.Collections* System.Linq System.Numerics System.Runtime.Intrinsics* ";

static const char VALUES[] =
    " Boolean Byte SByte Char Int16 UInt16 Int32 UInt32 Int64 UInt64 Int128 UInt128 IntPtr UIntPtr Half "
    "Single"
    " Double Decimal String TimeSpan DateTime DateTimeOffset DateOnly TimeOnly Guid Version Index Range Type"
    " Vector2 Vector3 Vector4 Quaternion Plane Matrix3x2 Matrix4x4 BigInteger Complex Color Regex ";

static const char HELPERS[] =
    " Object ValueType Enum Math MathF Convert BitConverter Nullable* Tuple* ValueTuple* Lazy`1 Func`* "
    "Action*"
    " Predicate`1 Comparison`1 Converter`2 EventHandler* Delegate MulticastDelegate MemoryExtensions "
    "ReadOnlySpan`1"
    " ReadOnlyMemory`1 HashCode StringComparer IComparable* IEquatable`1 IFormattable IDisposable ICloneable"
    " FormattableString RuntimeHelpers Unsafe MemoryMarshal CollectionsMarshal ImmutableCollectionsMarshal"
    " BinaryPrimitives CultureInfo Encoding Rune MemberInfo Monitor Lock Interlocked Volatile Point* Size*"
    " Rectangle* Uri Path SearchValues* CompositeFormat ";

/* Their methods change the object, unless they are among the readers. */
static const char CONTAINERS[] =
    " Array Span`1 Memory`1 StringBuilder DefaultInterpolatedStringHandler Random StringReader"
    " StreamReader TextReader BinaryReader MemoryStream Stream ";

/* Of these types, only the methods that merely look something up. */
static const char SOURCES[] =
    " Assembly File Environment Debug Attribute CustomAttributeExtensions FieldInfo PropertyInfo ";
static const char LOOKUPS[] =
    " GetExecutingAssembly GetManifestResource* GetTypes ReadAll* ReadLines Exists GetEnvironmentVariable"
    " get_ProcessorCount get_NewLine get_CurrentManagedThreadId Assert GetCustomAttribute* IsDefined"
    " get_FieldType get_PropertyType ";

static const char READERS[] =
    " get_* Get* To* Contains* TryGet* Peek TryPeek IndexOf LastIndexOf Find* Exists TrueForAll ForEach "
    "ConvertAll"
    " BinarySearch Is* Overlaps SetEquals Equals Compare* As* Slice Clone CopyTo TryCopyTo MoveNext Dispose ";

static const char WRITERS[] = " Sort Reverse Fill Clear Resize Shuffle Set* Add* TryAdd Insert* Remove "
                              "Exchange CompareExchange Increment"
                              " Decrement And Or Write* TryWrite* GetValueRefOrAddDefault ";

/* These differ from one call to the next, or act on the process. */
static const char EXCEPTIONS[] =
    " get_Now get_UtcNow get_Today NewGuid CreateVersion7 get_Shared GetTemp* GetRandomFileName set_Current*"
    " set_Default* Run* InvokeMember DynamicInvoke Wait Pulse* ";

static bool lists(const char *list, const char *name)
{
    for (const char *word = list + 1; *word; word += strcspn(word, " ") + 1) {
        if (*word != *name) continue;
        size_t length = strcspn(word, " *");
        if (strncmp(word, name, length) == 0 && (word[length] == '*' || !name[length])) return true;
    }
    return false;
}

static meta_token outermost(const meta_image *image, meta_token type)
{
    for (int depth = 0; depth < BASE_MAX_NESTING_DEPTH && meta_enclosing_type(image, type); depth++)
        type = meta_enclosing_type(image, type);
    return type;
}

bool update_is_library_type(const meta_image *image, meta_token type)
{
    return meta_token_table(type) == META_TABLE_TYPEREF &&
           lists(" System System.* Microsoft.* ", meta_namespace(image, outermost(image, type)));
}

static bool is_exception(const char *name)
{
    size_t length = strlen(name), suffix = strlen("Exception");
    return length >= suffix && strcmp(name + length - suffix, "Exception") == 0;
}

static unsigned changes_of(const char *type_name, const char *name, bool has_this, bool is_container)
{
    if (lists(" Copy* TryCopyTo BlockCopy ", name)) return UPDATE_CALL_CHANGES_REST;
    if (!has_this)
        return lists(WRITERS, name) && !lists(VALUES, type_name) &&
                       !lists(" Enumerable Delegate Unsafe ", type_name)
                   ? UPDATE_CALL_CHANGES_FIRST
                   : 0;
    if (strcmp(type_name, "Random") == 0)
        return UPDATE_CALL_CHANGES_FIRST |
               (lists(" Shuffle NextBytes ", name) ? UPDATE_CALL_CHANGES_REST : 0);
    bool changes =
        is_container ? !lists(READERS, name) || strcmp(name, "GetOrAdd") == 0 : lists(" .ctor set_* ", name);
    return changes ? UPDATE_CALL_CHANGES_FIRST : 0;
}

unsigned update_library_call(const meta_image *image, meta_token method)
{
    meta_token parent = meta_cell(image, method, META_MEMBERREF_CLASS);
    meta_token type = meta_type_definition(image, parent);
    const char *name = meta_name(image, method);
    /* An array of several dimensions has methods, and no definition. */
    if (!type)
        return meta_token_table(parent) != META_TABLE_TYPESPEC ? 0
               : strcmp(name, "Set") == 0 ? UPDATE_CALL_STAYS_INSIDE | UPDATE_CALL_CHANGES_FIRST
                                          : UPDATE_CALL_STAYS_INSIDE;
    if (!update_is_library_type(image, type)) return 0;

    const char *type_name = meta_name(image, outermost(image, type));
    const char *name_space = meta_namespace(image, outermost(image, type));
    bool is_collection = lists(COLLECTIONS, name_space), is_value = lists(VALUES, type_name);
    bool is_container = (is_collection && !is_value) || lists(CONTAINERS, type_name);
    bool is_immutable = lists(" System.Collections.Immutable ", name_space) && type == outermost(image, type);
    meta_blob signature = meta_signature(image, method);
    bool has_this = signature.size && signature.bytes[0] & META_SIGNATURE_HAS_THIS;
    bool is_lookup = lists(SOURCES, type_name) && lists(LOOKUPS, name);
    bool stays_inside =
        (is_lookup || is_container || is_value || lists(HELPERS, type_name) || is_exception(type_name)) &&
        !lists(EXCEPTIONS, name);
    return (stays_inside ? UPDATE_CALL_STAYS_INSIDE : 0) |
           (is_immutable ? 0 : changes_of(type_name, name, has_this, is_container)) |
           (lists(" To* Clone MemberwiseClone GetRange FindAll ConvertAll GetSubArray Create* ", name)
                ? UPDATE_CALL_COPIES
                : 0) |
           (lists(" As* Slice op_Implicit Cast get_Span CreateSpan CreateReadOnlySpan ", name)
                ? UPDATE_CALL_VIEWS
                : 0);
}

/* ---- Types ---- */

meta_token update_read_named_type(meta_cursor *cursor)
{
    meta_element element = meta_read_element(cursor);
    if (element == META_ELEMENT_GENERICINST) element = meta_read_element(cursor);
    return element == META_ELEMENT_CLASS || element == META_ELEMENT_VALUETYPE ? meta_read_token(cursor) : 0;
}

bool update_is_plain_type(const meta_image *image, meta_cursor type)
{
    meta_cursor start = type;
    meta_element element = meta_read_element(&start);
    meta_token named = update_read_named_type(&type);
    if (!named)
        return element <= META_ELEMENT_STRING || element == META_ELEMENT_I || element == META_ELEMENT_U;
    if (update_is_library_type(image, named)) return lists(VALUES, meta_name(image, named));
    return meta_token_table(named) == META_TABLE_TYPEDEF &&
           strcmp(meta_name(image, meta_cell(image, named, META_TYPEDEF_EXTENDS)), "Enum") == 0;
}

bool update_is_container_type(const meta_image *image, meta_cursor type)
{
    meta_token named = update_read_named_type(&type);
    return !named || update_is_library_type(image, named);
}

bool update_is_callback_type(const meta_image *image, meta_cursor type)
{
    meta_token named = update_read_named_type(&type);
    return named && lists(" Func`* Action* Predicate`1 Comparison`1 Converter`2 SpanAction`2 MatchEvaluator ",
                          meta_name(image, named));
}
