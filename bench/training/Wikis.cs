// target: net10.0
// package: Lucene.Net.Analysis.Common 4.8.0-beta00018
using System.Text;
using Lucene.Net.Analysis.En;
using Lucene.Net.Documents;
using Lucene.Net.Index;
using Lucene.Net.Search;
using Lucene.Net.Store;
using Lucene.Net.Util;

/// <summary>Indexes pages and searches them: deep layers of virtual calls.</summary>
internal static class Wikis
{
    private static readonly string[] Words = ["dragon", "raiding", "the", "shield", "forged", "caves", "of", "potion", "quickly"];

    private static int Main(string[] args) => Harness.Run("Wikis", args, 600, Search);

    private static long Search(int pages)
    {
        var rng = new Rng(13);
        using var directory = new RAMDirectory();
        using var analyzer = new EnglishAnalyzer(LuceneVersion.LUCENE_48);
        using (var writer = new IndexWriter(directory, new IndexWriterConfig(LuceneVersion.LUCENE_48, analyzer)))
        {
            for (int page = 0; page < pages; page++)
            {
                var text = new StringBuilder();
                for (int i = 0; i < 30; i++)
                    text.Append(Words[rng.Next(Words.Length)]).Append(" room").Append(rng.Next(300)).Append(". ");
                writer.AddDocument(new Document { new TextField("text", text.ToString(), Field.Store.YES) });
            }
        }
        using var reader = DirectoryReader.Open(directory);
        var searcher = new IndexSearcher(reader);
        long sum = 0;
        for (int i = 0; i < pages / 4; i++)
            sum += searcher.Search(new PhraseQuery { new Term("text", "dragon"), new Term("text", "room" + i) }, 5).TotalHits;
        return sum;
    }
}
