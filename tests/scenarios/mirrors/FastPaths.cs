// Each object's version differs from its length, so that a fast path which took one for the other would be wrong.
using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;

var bits = new BitArray(100, true);
bits.And(new BitArray(100));
Console.WriteLine($"{bits.Length} {bits.HasAnySet()}");

var numbers = new List<int>(new[] { 3, 1, 9, 4 });
numbers.Add(2);
Console.WriteLine($"{numbers.Min()} {numbers.Max()}");
