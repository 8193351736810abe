// What a program sees on a machine that has no ICU, when it names a culture and when it takes the current one.
using System;
using System.Globalization;

static void Ask(string how, Func<object> ask)
{
    try { Console.WriteLine($"{how} gave {ask()}"); }
    catch (ArgumentException refusal) { Console.WriteLine($"{how} refused for {(refusal.Message.Contains("ICU") ? "ICU" : refusal.Message)}"); }
}

static string Read(string text)
{
    try { return decimal.Parse(text).ToString(CultureInfo.InvariantCulture); }
    catch (FormatException refusal) { return refusal.GetType().Name; }
}

if (args[0] == "current")
{
    CultureInfo current = CultureInfo.CurrentCulture;
    Console.WriteLine($"[{current.Name}{CultureInfo.CurrentUICulture.Name}{new CultureInfo("").Name}] {current.IsReadOnly} {1234.5:N1} {Read("1.50")} {Read("1,50")}");
    return;
}
Ask("new", () => new CultureInfo("de-DE"));
Ask("GetCultureInfo", () => CultureInfo.GetCultureInfo("de"));
Ask("predefined", () => CultureInfo.GetCultureInfo("de-DE", predefinedOnly: true));
Ask("CreateSpecificCulture", () => CultureInfo.CreateSpecificCulture("de-DE"));
Ask("by number", () => new CultureInfo(1031));
Ask("GetCultureInfo by number", () => CultureInfo.GetCultureInfo(1031));
Ask("CompareInfo", () => CompareInfo.GetCompareInfo("sv-SE"));
Ask("RegionInfo", () => new RegionInfo("DE"));
