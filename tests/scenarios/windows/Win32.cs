// P/Invoke as programs for Windows write it.
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;

static class Program
{
    delegate bool LocaleVisitor([MarshalAs(UnmanagedType.LPWStr)] string name, uint flags, nint context);

    [StructLayout(LayoutKind.Sequential, CharSet = CharSet.Auto)]
    struct Named { public char Letter; [MarshalAs(UnmanagedType.ByValTStr, SizeConst = 4)] public string Name; }

    [DllImport("kernel32", CharSet = CharSet.Auto)] static extern int lstrlen(string text);
    [DllImport("KERNEL32.DLL", EntryPoint = "lstrcpy")] static extern nint CopyAnsi(byte[] to, string from);
    [DllImport("kernel32", CharSet = CharSet.Unicode)] static extern int GetSystemDirectory(StringBuilder path, int size);
    [DllImport("kernel32", EntryPoint = "GetFileAttributes", ExactSpelling = true)] static extern int Exactly(string path);
    [DllImport("kernel32", SetLastError = true)] static extern int GetFileAttributes(string path);
    [DllImport("kernel32")] static extern bool EnumSystemLocalesEx(LocaleVisitor visit, uint flags, nint context, nint reserved);
    [DllImport("ole32", PreserveSig = false, CharSet = CharSet.Unicode)] static extern void IIDFromString(string text, out Guid id);
    [DllImport("ole32", PreserveSig = false, CharSet = CharSet.Unicode)] static extern string StringFromIID(in Guid id);
    [DllImport("oleaut32")] static extern int SysStringLen([MarshalAs(UnmanagedType.BStr)] string text);
    [DllImport("oleaut32", CharSet = CharSet.Unicode)] [return: MarshalAs(UnmanagedType.BStr)] static extern string SysAllocString(string text);
    [DllImport("ws2_32", EntryPoint = "#9")] static extern ushort Swap(ushort value);
    [DllImport("ucrtbase")] static extern double ldexp(double value, int exponent);
    [DllImport("ucrtbase")] static extern double _jn(int order, double value);
    [DllImport("ucrtbase")] static extern Pair div(int left, int right);

    record struct Pair(int Quotient, int Remainder);

    static void Show(string label, Func<object> action)
    {
        try { Console.WriteLine($"{label}: {action()}"); }
        catch (Exception exception) { Console.WriteLine($"{label}: {exception.GetType().Name}"); }
    }

    static void Main()
    {
        var bytes = new byte[6];
        var path = new StringBuilder(260);
        var locales = new List<string>();
        Show("auto", () => (lstrlen("a\u4e16\u754c"), Marshal.SizeOf<Named>()));
        Show("ansi", () => CopyAnsi(bytes, "\u00e9\u20ac\u4e16") != 0 ? Convert.ToHexString(bytes) : "");
        Show("wide", () => (GetSystemDirectory(path, path.Capacity), path));
        Show("exact", () => Exactly("absent"));
        Show("error", () => (GetFileAttributes("absent"), Marshal.GetLastWin32Error()));
        Show("callback", () => EnumSystemLocalesEx((name, _, _) => { locales.Add(name); return true; }, 0, 0, 0) && locales.Contains("de-DE"));
        Show("result", () => { IIDFromString("{01234567-89AB-CDEF-0123-456789ABCDEF}", out Guid id); return StringFromIID(id); });
        Show("failure", () => { IIDFromString("none", out Guid id); return id; });
        Show("counted", () => (SysStringLen("a\0b"), SysAllocString("text")));
        Show("ordinal", () => Swap(0x0102));
        Show("by position", () => (ldexp(1.5, 3), Math.Round(_jn(2, 1.5), 6), div(17, 5)));
    }
}
