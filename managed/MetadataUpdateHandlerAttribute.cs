namespace System.Reflection.Metadata;

// .NET Standard lacks it, and the runtime goes by its name.
[AttributeUsage(AttributeTargets.Assembly, AllowMultiple = true)]
sealed class MetadataUpdateHandlerAttribute(Type handlerType) : Attribute
{
    public Type HandlerType { get; } = handlerType;
}
