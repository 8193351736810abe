// Calls the framework's native module all the time, and is called back by it.
using System;
using System.Text;

var text = new StringBuilder();
for (int i = 0; i < 20000; i++)
    text.Insert(0, "x", 1).Remove(0, 1).Append((char)('a' + i % 26));
Console.WriteLine(text.Length);

for (int round = 0; round < 10; round++)
{
    var words = new string[3000];
    for (int i = 0; i < words.Length; i++)
        words[i] = new string('x', i * 7919 % 101);
    Array.Sort(words, (a, b) => b.Length - a.Length);
    Console.WriteLine(words[round * 100].Length);
}
