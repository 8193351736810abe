using System;
using System.Globalization;

CultureInfo german = new("de-DE"), turkish = new("tr-TR"), swedish = new("sv-SE");
Console.WriteLine(CultureInfo.CurrentCulture.Name);
Console.WriteLine($"{1234.5.ToString("N1", german)} {new DateTime(2024, 3, 5).ToString("D", german)}");
Console.WriteLine($"{"i".ToUpper(turkish)} {swedish.NativeName} {string.Compare("a", "B", german, CompareOptions.None)}");
Console.WriteLine($"{"e\u0301".Normalize().Length} {CultureInfo.GetCultures(CultureTypes.AllCultures).Length > 200}");
