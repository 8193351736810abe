// What a program that asks for a culture sees on a machine that has no ICU.
using System;
using System.Globalization;

var german = new CultureInfo("de-DE");
Console.WriteLine($"{german.Name} {1234.5.ToString("N1", german)} {string.Compare("a", "B", false, german) > 0}");
