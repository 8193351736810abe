// Compiles each source file below a folder to a library beside it. One process does them all, since csc takes
// far longer to start than to compile such a program. A file's first line says whether it is a Debug build.
using System;
using System.IO;
using System.Linq;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;

var references = args[1..].Select(path => MetadataReference.CreateFromFile(path)).ToArray();
var options = new CSharpCompilationOptions(
    OutputKind.DynamicallyLinkedLibrary, warningLevel: 0, concurrentBuild: false, deterministic: true);

foreach (string path in Directory.GetFiles(args[0], "*.cs", SearchOption.AllDirectories))
{
    string source = File.ReadAllText(path);
    var level = source.StartsWith("// Debug") ? OptimizationLevel.Debug : OptimizationLevel.Release;
    var compilation = CSharpCompilation.Create(
        Path.GetFileNameWithoutExtension(path),
        [CSharpSyntaxTree.ParseText(source, path: path)],
        references,
        options.WithOptimizationLevel(level));
    using FileStream library = File.Create(Path.ChangeExtension(path, "dll"));
    var result = compilation.Emit(library);
    if (!result.Success)
    {
        Console.Error.WriteLine(string.Join("\n", result.Diagnostics));
        return 1;
    }
}
return 0;
