// The types whose layout, dispatch and casts loader_test.c examines.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

#pragma warning disable CS0169, CS0649
namespace Cases;

public class ThreeInts { int a, b, c; }
public class OneByte { byte first; }
public class FillsTheGap : OneByte { long wide; int middle; short narrow; byte last; }
public class Mixed { int number; object? reference; long wide; string? text; }

public struct Sequential { byte a; long b; short c; }
[StructLayout(LayoutKind.Sequential, Pack = 1)] public struct Packed { byte a; long b; short c; }
[StructLayout(LayoutKind.Sequential, Size = 21)] public struct Sized { int a; }
public struct WithReference { byte a; long b; byte c; object? d; }
public struct WithInt128 { byte a; Int128 b; }
[InlineArray(5)] public struct FiveReferences { WithReference element; }
public ref struct WithByref { byte a; ref int b; }
[StructLayout(LayoutKind.Explicit)] public struct Union { [FieldOffset(0)] int a; [FieldOffset(2)] int b; }
[StructLayout(LayoutKind.Explicit)] public struct Overlapped { [FieldOffset(0)] object? a; [FieldOffset(4)] int b; }
[StructLayout(LayoutKind.Explicit)] public struct Misaligned { [FieldOffset(4)] object? a; }

public class Base<T> { T? value; }
public class Curious : Base<Curious>;
public struct Tag<T>;
public struct HoldsItself { static HoldsItself instance; static HoldsItself? maybe; Tag<HoldsItself> tag; }
public class Expanding<T> { Expanding<List<T>>? next; }

public class Finalizable { ~Finalizable() { } }
public class InheritsFinalizer : Finalizable;

public class Animal { public virtual Animal Clone() => this; public virtual void Speak() { } }
public class Dog : Animal { public override Dog Clone() => this; public new virtual void Speak() { } }
public class Puppy : Dog { public override Puppy Clone() => this; public override void Speak() { } }

public interface IGreeter { void Greet() { } }
public interface ILoud : IGreeter { void IGreeter.Greet() { } }
public class Shouter : IGreeter, ILoud;
public struct Counter : IGreeter { public void Greet() { } }
