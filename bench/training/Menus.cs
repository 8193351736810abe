// target: net10.0
// package: AngleSharp 1.10.5
using System.Text;
using AngleSharp.Html.Dom;
using AngleSharp.Html.Parser;

/// <summary>Parses a menu that is written in HTML, and queries it with selectors.</summary>
internal static class Menus
{
    private static int Main(string[] args) => Harness.Run("Menus", args, 1200, Build);

    private static long Build(int rows)
    {
        var html = new StringBuilder("<!doctype html><title>Shop</title><table>");
        for (int i = 0; i < rows; i++)
            html.Append($"<tr class='row r{i % 5}'><td><a href=\"/item/{i}\">Axe &amp; shield</a><td><b>{i}</b> gold<!-- sale -->");
        using IHtmlDocument menu = new HtmlParser().ParseDocument(html.ToString());
        long sum = menu.QuerySelectorAll("tr.r2 > td a[href$='7']").Length + menu.QuerySelectorAll("td:first-child + td b").Length;
        return Checksum.Mix(sum, menu.DocumentElement.OuterHtml.Length);
    }
}
