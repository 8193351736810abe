using System;

namespace Graft;

/// <summary>
/// Says what a type or member was called in the build that is running, so that a patch lets it keep its objects,
/// values and delegates. It is needed only where Graft cannot tell a rename by itself, and may stay in the source.
/// </summary>
[AttributeUsage(
    AttributeTargets.Class | AttributeTargets.Struct | AttributeTargets.Interface | AttributeTargets.Enum |
    AttributeTargets.Delegate | AttributeTargets.Field | AttributeTargets.Property | AttributeTargets.Event |
    AttributeTargets.Method,
    Inherited = false)]
public sealed class FormerNameAttribute : Attribute
{
    /// <param name="name">
    /// The former name. A type's has its namespace in front if that changed. Null says that this is new, however
    /// like something that went it may look.
    /// </param>
    public FormerNameAttribute(string? name) => Name = name;

    /// <summary>The former name, or null if there was none.</summary>
    public string? Name { get; }
}
