// target: net10.0
// package: HtmlAgilityPack 1.13.1
using System.Text;
using HtmlAgilityPack;

/// <summary>Takes the headlines out of a page of news.</summary>
internal static class News
{
    private static int Main(string[] args) => Harness.Run("News", args, 10, Read);

    private static long Read(int rounds)
    {
        var html = new StringBuilder("<html><body>");
        for (int i = 0; i < 200; i++)
            html.Append($"<div class=\"story\" id=\"s{i}\"><h2>Event {i}</h2><p>Double <em>loot</em> until day {i}.<br><img src='{i}.png'></p></div>");
        long sum = 0;
        for (int i = 0; i < rounds; i++)
        {
            var page = new HtmlDocument();
            page.LoadHtml(html.ToString());
            foreach (HtmlNode headline in page.DocumentNode.SelectNodes("//div[@class='story']/h2"))
                sum = Checksum.MixText(sum, headline.InnerText);
        }
        return sum;
    }
}
