// Describes every member of whole framework assemblies, and prints a hash for each type.
// With arguments it takes those assemblies and prints the descriptions themselves.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;

static class Program
{
    const BindingFlags All = BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Instance | BindingFlags.Static;

    static string List<T>(IEnumerable<T> items) => $"[{string.Join(", ", items)}]";

    // CoreLib's tokens differ between machine types.
    static string Origin(MethodInfo method) =>
        $"{method?.DeclaringType}.{(method?.Module == typeof(object).Module ? (object)method : method?.MetadataToken)}";

    static string Describe(ParameterInfo parameter) =>
        $"{parameter.Name}={parameter.RawDefaultValue}{List(parameter.GetRequiredCustomModifiers())}{List(parameter.CustomAttributes)}";

    static IEnumerable<string> Describe(Type type)
    {
        yield return $"{type.FullName} {type.Attributes} {type.BaseType} {type.IsVisible} {type.IsByRefLike} {List(type.GetInterfaces())}";
        yield return List(type.GetCustomAttributes(inherit: true));
        foreach (Type parameter in type.GetGenericArguments())
            yield return $"{parameter} {parameter.BaseType} {List(parameter.GetGenericParameterConstraints())}";
        if (type.IsEnum && !type.ContainsGenericParameters) yield return List(Enum.GetValues(type).Cast<object>());
        foreach (MemberInfo member in type.GetMembers(All))
        {
            yield return $"{member.DeclaringType.Name} {member} " + member switch
            {
                MethodInfo method => Origin(method.GetBaseDefinition()),
                PropertyInfo property => Origin(property.GetMethod) + Origin(property.SetMethod),
                _ => "",
            };
            if (member.DeclaringType != type) continue;
            yield return List(member.CustomAttributes) + (member is MethodBase callable ? List(callable.GetParameters().Select(Describe)) : "");
        }
        foreach (Type implemented in type.IsInterface ? [] : type.GetInterfaces())
            yield return $"{implemented} {List(type.GetInterfaceMap(implemented).TargetMethods.Select(Origin))}";
    }

    static void Main(string[] names)
    {
        foreach (string name in names.Length > 0 ? names : ["System.ObjectModel", "System.Threading.Channels", "System.Runtime.Numerics"])
        {
            foreach (Type type in Assembly.Load(name).GetTypes())
            {
                string text = string.Join("\n  ", Describe(type));
                Console.WriteLine(names.Length > 0 ? text : $"{type.Name} {text.Aggregate(0, (hash, letter) => hash * 31 + letter)}");
            }
        }
    }
}
