using System;

namespace Graft;

/// <summary>
/// When a patch edits the static's initializer, the static takes the new value even if the app has changed it, and
/// even if the initializer has side effects, which then happen again. On a type, it applies to all its statics.
/// </summary>
[AttributeUsage(AttributeTargets.Field | AttributeTargets.Property | AttributeTargets.Class | AttributeTargets.Struct, Inherited = false)]
public sealed class ResetOnEditAttribute : Attribute;

/// <summary>
/// When a patch edits the static's initializer, the static keeps its value even if the app has not changed it. On a
/// type, it applies to all its statics.
/// </summary>
[AttributeUsage(AttributeTargets.Field | AttributeTargets.Property | AttributeTargets.Class | AttributeTargets.Struct, Inherited = false)]
public sealed class KeepOnEditAttribute : Attribute;
