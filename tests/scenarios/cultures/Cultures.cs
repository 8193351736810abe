// Formatting, parsing, casing and sorting by culture, through ICU.
using System;
using System.Globalization;
using System.Linq;
using System.Text;

static class Program
{
    static void Main()
    {
        var moment = new DateTime(2024, 3, 9, 17, 5, 0);
        string[] words = ["zebra", "Äpfel", "apple", "Öl", "ice", "Irmak", "ılık", "chata", "hora"];
        foreach (string name in new[] { "en-US", "de-DE", "sv-SE", "tr-TR", "cs-CZ", "ja-JP", "th-TH" })
        {
            CultureInfo.CurrentCulture = new CultureInfo(name);
            string amount = 1234567.891m.ToString("C");
            Console.WriteLine($"{CultureInfo.CurrentCulture.EnglishName}: {amount} {decimal.Parse(amount, NumberStyles.Currency)} {-0.256:P1} {moment:F}");
            Console.WriteLine($"  {DateTime.Parse(moment.ToString("G")) == moment} {"title i".ToUpper()} {string.Join(" ", words.Order())}");
        }

        CultureInfo.CurrentCulture = CultureInfo.InvariantCulture;
        CompareInfo compare = CultureInfo.InvariantCulture.CompareInfo;
        Console.WriteLine($"{compare.IndexOf("Crème brûlée", "BRULEE", CompareOptions.IgnoreCase | CompareOptions.IgnoreNonSpace)} " +
                          $"{"e\u0301".Normalize().Length} {"é".Normalize(NormalizationForm.FormD).Length} {new StringInfo("a\u0301👍🏽").LengthInTextElements}");
        Console.WriteLine($"{new IdnMapping().GetAscii("bücher.example")} {new HebrewCalendar().GetYear(moment)} {new RegionInfo("CH").ISOCurrencySymbol}");
        Encoding.RegisterProvider(CodePagesEncodingProvider.Instance);
        Console.WriteLine(Convert.ToHexString(Encoding.GetEncoding("shift_jis").GetBytes("日本語")));
        try { CultureInfo.GetCultureInfo("not a culture!"); }
        catch (CultureNotFoundException exception) { Console.WriteLine(exception.InvalidCultureName); }
    }
}
