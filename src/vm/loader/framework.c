#include "vm/loader/framework.h"

#include "base/file.h"
#include "manifest/manifest.h"
#include "metadata/attribute.h"
#include "metadata/manifest.h"
#include "vm/exceptions/exception.h"
#include "vm/loader/context.h"

#include <stdlib.h>
#include <string.h>

#define SYSTEM_PREFIX "System."

enum {
    OLDEST_MAJOR_VERSION = 8 /* System.Runtime.Serialization.Formatters stays at 8.1. */
};

/* Microsoft.NETCore.App 10.0, to which no patch release adds. A prefix would not do: packages such as
 * System.CommandLine have it too. Both lists are in byte order, and the first leaves out SYSTEM_PREFIX. */
/* clang-format off */
static const char *const system_names[] = {
    "AppContext", "Buffers", "Collections", "Collections.Concurrent", "Collections.Immutable",
    "Collections.NonGeneric", "Collections.Specialized", "ComponentModel", "ComponentModel.Annotations",
    "ComponentModel.DataAnnotations", "ComponentModel.EventBasedAsync", "ComponentModel.Primitives",
    "ComponentModel.TypeConverter", "Configuration", "Console", "Core", "Data", "Data.Common",
    "Data.DataSetExtensions", "Diagnostics.Contracts", "Diagnostics.Debug", "Diagnostics.DiagnosticSource",
    "Diagnostics.FileVersionInfo", "Diagnostics.Process", "Diagnostics.StackTrace",
    "Diagnostics.TextWriterTraceListener", "Diagnostics.Tools", "Diagnostics.TraceSource",
    "Diagnostics.Tracing", "Drawing", "Drawing.Primitives", "Dynamic.Runtime", "Formats.Asn1",
    "Formats.Tar", "Globalization", "Globalization.Calendars", "Globalization.Extensions", "IO",
    "IO.Compression", "IO.Compression.Brotli", "IO.Compression.FileSystem", "IO.Compression.ZipFile",
    "IO.FileSystem", "IO.FileSystem.AccessControl", "IO.FileSystem.DriveInfo", "IO.FileSystem.Primitives",
    "IO.FileSystem.Watcher", "IO.IsolatedStorage", "IO.MemoryMappedFiles", "IO.Pipelines", "IO.Pipes",
    "IO.Pipes.AccessControl", "IO.UnmanagedMemoryStream", "Linq", "Linq.AsyncEnumerable",
    "Linq.Expressions", "Linq.Parallel", "Linq.Queryable", "Memory", "Net", "Net.Http", "Net.Http.Json",
    "Net.HttpListener", "Net.Mail", "Net.NameResolution", "Net.NetworkInformation", "Net.Ping",
    "Net.Primitives", "Net.Quic", "Net.Requests", "Net.Security", "Net.ServerSentEvents",
    "Net.ServicePoint", "Net.Sockets", "Net.WebClient", "Net.WebHeaderCollection", "Net.WebProxy",
    "Net.WebSockets", "Net.WebSockets.Client", "Numerics", "Numerics.Vectors", "ObjectModel",
    "Private.CoreLib", "Private.DataContractSerialization", "Private.Uri", "Private.Xml",
    "Private.Xml.Linq", "Reflection", "Reflection.DispatchProxy", "Reflection.Emit",
    "Reflection.Emit.ILGeneration", "Reflection.Emit.Lightweight", "Reflection.Extensions",
    "Reflection.Metadata", "Reflection.Primitives", "Reflection.TypeExtensions", "Resources.Reader",
    "Resources.ResourceManager", "Resources.Writer", "Runtime", "Runtime.CompilerServices.Unsafe",
    "Runtime.CompilerServices.VisualC", "Runtime.Extensions", "Runtime.Handles", "Runtime.InteropServices",
    "Runtime.InteropServices.JavaScript", "Runtime.InteropServices.RuntimeInformation",
    "Runtime.Intrinsics", "Runtime.Loader", "Runtime.Numerics", "Runtime.Serialization",
    "Runtime.Serialization.Formatters", "Runtime.Serialization.Json", "Runtime.Serialization.Primitives",
    "Runtime.Serialization.Xml", "Security", "Security.AccessControl", "Security.Claims",
    "Security.Cryptography", "Security.Cryptography.Algorithms", "Security.Cryptography.Cng",
    "Security.Cryptography.Csp", "Security.Cryptography.Encoding", "Security.Cryptography.OpenSsl",
    "Security.Cryptography.Primitives", "Security.Cryptography.X509Certificates", "Security.Principal",
    "Security.Principal.Windows", "Security.SecureString", "ServiceModel.Web", "ServiceProcess",
    "Text.Encoding", "Text.Encoding.CodePages", "Text.Encoding.Extensions", "Text.Encodings.Web",
    "Text.Json", "Text.RegularExpressions", "Threading", "Threading.AccessControl", "Threading.Channels",
    "Threading.Overlapped", "Threading.Tasks", "Threading.Tasks.Dataflow", "Threading.Tasks.Extensions",
    "Threading.Tasks.Parallel", "Threading.Thread", "Threading.ThreadPool", "Threading.Timer",
    "Transactions", "Transactions.Local", "ValueTuple", "Web", "Web.HttpUtility", "Windows", "Xml",
    "Xml.Linq", "Xml.ReaderWriter", "Xml.Serialization", "Xml.XDocument", "Xml.XPath",
    "Xml.XPath.XDocument", "Xml.XmlDocument", "Xml.XmlSerializer",
};
static const char *const other_names[] = {
    "Microsoft.CSharp", "Microsoft.VisualBasic", "Microsoft.VisualBasic.Core", "Microsoft.Win32.Primitives",
    "Microsoft.Win32.Registry", "System", "WindowsBase", "mscorlib", "netstandard",
};
/* clang-format on */

typedef struct name_key {
    const char *characters;
    size_t length;
} name_key;

static int compare_name(const void *wanted, const void *item)
{
    const name_key *key = wanted;
    const char *name = *(const char *const *)item;
    int order = strncmp(key->characters, name, key->length);
    return order ? order : -(name[key->length] != '\0');
}

static bool is_framework_name(const char *name, size_t length)
{
    size_t prefix = strlen(SYSTEM_PREFIX);
    if (length > prefix && strncmp(name, SYSTEM_PREFIX, prefix) == 0)
        return bsearch(&(name_key){name + prefix, length - prefix}, (const void *)system_names,
                       BASE_COUNT(system_names), sizeof *system_names, compare_name);
    return bsearch(&(name_key){name, length}, (const void *)other_names, BASE_COUNT(other_names),
                   sizeof *other_names, compare_name);
}

bool vm_name_is_framework(const char *name)
{
    return is_framework_name(name, strlen(name));
}

bool vm_image_is_framework(const meta_image *image)
{
    meta_assembly_name own;
    meta_get_assembly_name(image, META_ASSEMBLY_TOKEN, &own);
    /* Old packages, such as System.Memory 4.5, have these names and other layouts. A facade keeps the version
     * that .NET Framework gave it, and defines only <Module>. */
    bool is_facade = meta_row_count(image, META_TABLE_TYPEDEF) == 1;
    return own.public_key.size && !*own.culture && (own.version[0] >= OLDEST_MAJOR_VERSION || is_facade) &&
           vm_name_is_framework(own.name);
}

bool vm_path_names_framework(const char *path)
{
    const char *file = base_path_name(path);
    return is_framework_name(file, (size_t)(base_path_extension(file) - file));
}

bool vm_path_is_framework(const char *path)
{
    const char *directory = vm_framework_directory(), *file = path ? base_path_name(path) : NULL;
    size_t length = strlen(directory);
    return path && strncmp(path, directory, length) == 0 && file == path + length + 1 &&
           vm_path_names_framework(file);
}

vm_assembly *vm_refuse_second_corelib(base_error *error)
{
    vm_fail_to_load(error, BASE_ERROR_FILE_NOT_FOUND, vm_corelib()->name,
                    "A process has only one core library.");
    return NULL;
}

meta_blob vm_image_attribute_text(const meta_image *image, manifest_role role)
{
    meta_token attribute = manifest_find_attribute(image, META_ASSEMBLY_TOKEN, role);
    if (!attribute) return (meta_blob){0};
    meta_cursor arguments = meta_attribute_arguments(image, attribute);
    return meta_read_text(&arguments);
}

/* Four parts of 16 bits, the major one highest. Missing parts are zero. */
static uint64_t file_version(const meta_image *image)
{
    meta_blob text = vm_image_attribute_text(image, MANIFEST_FILE_VERSION);
    uint16_t parts[4] = {0};
    for (uint32_t i = 0, part = 0; i < text.size && part < BASE_COUNT(parts); i++) {
        unsigned digit = text.bytes[i] - (unsigned)'0';
        if (text.bytes[i] == '.')
            part++;
        else if (digit <= 9)
            parts[part] = (uint16_t)(parts[part] * 10U + digit);
        else
            break;
    }
    return (uint64_t)parts[0] << 48 | (uint64_t)parts[1] << 32 | (uint64_t)parts[2] << 16 | parts[3];
}

int vm_image_compare_versions(const meta_image *image, const meta_image *other)
{
    vm_assembly_name first = vm_assembly_name_at(image, META_ASSEMBLY_TOKEN);
    vm_assembly_name second = vm_assembly_name_at(other, META_ASSEMBLY_TOKEN);
    for (size_t i = 0; i < BASE_COUNT(first.version); i++)
        if (first.version[i] != second.version[i]) return first.version[i] - second.version[i];
    return 0;
}

bool vm_image_is_newer(const meta_image *image, const meta_image *other)
{
    int order = vm_image_compare_versions(image, other);
    return order ? order > 0 : file_version(image) > file_version(other);
}
