// What only a real build produces: embedded resources, a satellite assembly, and a dependency that is missing.
using System.Globalization;
using System.Reflection;
using System.Resources;

Assembly self = Assembly.GetExecutingAssembly();
Console.WriteLine(string.Join(" ", self.GetManifestResourceNames()));
Console.WriteLine(new StreamReader(self.GetManifestResourceStream("källa.cs")!).ReadLine());

var text = new ResourceManager("Localized.Text", self);
foreach (CultureInfo culture in new[] { "sv-FI", "sv", "hu" }.Select(name => new CultureInfo(name)))
    Console.WriteLine($"{culture}: {text.GetString("Greeting", culture)} {text.GetString("Farewell", culture)}");
Console.WriteLine(self.GetSatelliteAssembly(new CultureInfo("sv")));

try { self.GetTypes(); }
catch (ReflectionTypeLoadException error)
{
    Console.WriteLine(string.Join(" ", error.Types.Select(type => type?.Name ?? "-").Where(name => name[0] != '<')));
    Console.WriteLine(string.Join("\n", error.LoaderExceptions.Select(inner => ((FileNotFoundException)inner!).FileName)));
}
Console.WriteLine($"{string.Join(" ", self.GetExportedTypes().Select(type => type.Name))} {self.GetType("Derives") == null}");
foreach (MemberInfo member in typeof(Mentions).GetMembers(BindingFlags.DeclaredOnly | BindingFlags.Public | BindingFlags.Instance))
{
    try { Console.WriteLine($"{member} {member.GetCustomAttributes(inherit: false).Length}"); }
    catch (FileNotFoundException) { Console.WriteLine($"{member.Name} needs the package"); }
}

class Derives : Newtonsoft.Json.JsonSerializer;

class Contains
{
    public Newtonsoft.Json.Formatting Formatting { get; set; }
}

public class Mentions
{
    public Newtonsoft.Json.JsonSerializer? Field;
    [Newtonsoft.Json.JsonIgnore] public int Marked;
    public void Takes(Newtonsoft.Json.JsonReader reader) => reader.Close();
}
