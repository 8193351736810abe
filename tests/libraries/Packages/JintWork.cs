using Jint;
using Jint.Runtime;

// Quest scripts in JavaScript, which call back into C#.
static class JintWork
{
    public class Hero
    {
        public string Name { get; set; } = "Wren";
        public List<int> Loot { get; } = [5, 40];
        public string Greet(string whom, int times = 1) => $"{Name} greets {whom} x{times}";
        public double Apply(Func<double, double> effect) => effect(Loot.Sum());
    }

    const string Script = """
        class Quest {
            #steps = [];
            add(step) { this.#steps.push(step); return this; }
            *[Symbol.iterator]() { yield* this.#steps; }
        }
        const [first, ...rest] = new Quest().add('find').add('fight').add('return');
        log(`${first} then ${rest.join('+')}`);

        const sieve = new Uint8Array(3000);
        let primes = 0;
        for (let i = 2; i < sieve.length; i++)
            if (!sieve[i]) { primes++; for (let j = i * i; j < sieve.length; j += i) sieve[j] = 1; }
        log(`${primes} primes, ${2n ** 80n}, ${(0.1 + 0.2).toFixed(18)}`);

        log('gold:12;gems:7'.replace(/(?<kind>\w+):(\d+)/g, (_, kind, n) => `${n * 2} ${kind}`));
        log(JSON.stringify({ at: new Date(Date.UTC(2001, 1, 3)), set: [...new Set([3, 1, 3])].sort() }));
        log(new Proxy({}, { get: (_, key) => key.toUpperCase() }).echo);

        hero.Name += ' the Bold';
        hero.Loot.Add(55);
        log(hero.Greet('the guard') + ', ' + hero.Apply(total => total / 8));

        (async () => log('awaited ' + await Promise.all([1, Promise.resolve(2)])))();
        function reward(level) { return { gold: level * 10, tags: ['a', 'b'] }; }
        """;

    public static void Run()
    {
        var hero = new Hero();
        Engine engine = new Engine().SetValue("log", new Action<string>(Console.WriteLine)).SetValue("hero", hero);
        engine.Execute(Script);
        Console.WriteLine($"{hero.Name} {hero.Loot.Count} {engine.Invoke("reward", 4).AsObject()["gold"]}");
        try { engine.Execute("function open(chest) { return chest.lid.lift(); }\nopen({});", "chest.js"); }
        catch (JavaScriptException error) { Console.WriteLine($"{error.Message}\n{error.JavaScriptStackTrace}"); }
    }
}
