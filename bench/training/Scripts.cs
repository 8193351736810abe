// target: net10.0
// package: Jint 4.18.0
using Jint;

/// <summary>Runs JavaScript on an interpreter that walks a tree.</summary>
internal static class Scripts
{
    private const string Source = """
        class Hero { constructor(i) { this.name = 'hero' + i; this.gold = i; } earn(n) { this.gold += n % 7; return this.gold; } }
        function play(days) {
          const party = [];
          for (let i = 0; i < 40; i++) party.push(new Hero(i));
          let total = 0;
          for (let day = 0; day < days; day++) {
            total += party.map(h => h.earn(day)).filter(g => g % 2).reduce((a, b) => a + b, 0);
            party.sort((a, b) => a.gold % 13 - b.gold % 13);
            total += JSON.stringify(party[0]).split(',').length + Math.floor(Math.sqrt(day));
          }
          return total;
        }
        """;

    private static int Main(string[] args) => Harness.Run("Scripts", args, 150, Play);

    private static long Play(int days) => (long)new Engine().Execute(Source).Invoke("play", days).AsNumber();
}
