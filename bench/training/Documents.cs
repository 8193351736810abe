using System;
using System.Collections.Generic;
using System.Text;

/// <summary>Writing a nested document as text, and parsing it back.</summary>
internal static class Documents
{
    private static int Main(string[] args) => Harness.Run("Documents", args, 40, Run);

    private sealed class Parser(string text)
    {
        private int at;

        private char Peek => at < text.Length ? text[at] : '\0';

        public object Value()
        {
            while (char.IsWhiteSpace(Peek) || Peek == ',' || Peek == ':')
                at++;
            switch (Peek)
            {
                case '[':
                    var items = new List<object>();
                    for (at++; Peek != ']';)
                        items.Add(Value());
                    at++;
                    return items;
                case '{':
                    var members = new Dictionary<string, object>();
                    for (at++; Peek != '}';)
                        members[(string)Value()] = Value();
                    at++;
                    return members;
                case '"':
                    int start = ++at;
                    while (text[at] != '"')
                        at++;
                    return text.Substring(start, at++ - start);
                default:
                    int number = 0;
                    for (; Peek >= '0' && Peek <= '9'; at++)
                        number = number * 10 + (text[at] - '0');
                    return number;
            }
        }
    }

    private static long Weigh(object value)
    {
        long weight = 0;
        if (value is int number)
            return number;
        if (value is string text)
            return text.ToUpperInvariant().IndexOf('E') + text.Split('_').Length + (text.StartsWith("f", StringComparison.Ordinal) ? 1 : 0);
        if (value is List<object> items)
            items.ForEach(item => weight += Weigh(item));
        else
            foreach (KeyValuePair<string, object> member in (Dictionary<string, object>)value)
                weight += member.Key.Length + Weigh(member.Value);
        return weight;
    }

    private static long Run(int rounds)
    {
        var rng = new Rng(9);
        long sum = 0;
        for (int round = 0; round < rounds; round++)
        {
            var text = new StringBuilder("[");
            for (int i = 0; i < 300; i++)
            {
                text.Append(i > 0 ? ", " : "").Append("{\"name\": \"fire_sword_").Append(i).Append("\", \"stats\": [");
                text.Append($"{rng.Next(1000)}, {rng.Next(50):D3}").Append(']').Append('}');
            }
            sum = Checksum.Mix(sum, Weigh(new Parser(text.Append(']').ToString()).Value()));
        }
        return sum;
    }
}
