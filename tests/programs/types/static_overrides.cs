// Static virtual methods: made abstract again, and implemented twice over once type arguments collapse.
using System;

Console.WriteLine(Name<Again, int>());
Console.WriteLine(Name<Heir<int>, int>());
Console.WriteLine(Name<Heir<long>, int>());

static string Name<T, U>() where T : INamed<U> => T.Name();

interface INamed<T> { static virtual string Name() => "default"; }
interface IStrict : INamed<int> { static abstract string INamed<int>.Name(); }
class Again : IStrict { public static string Name() => "again"; }
class Heir<T> : Again, INamed<T> { static string INamed<T>.Name() => "heir"; }
