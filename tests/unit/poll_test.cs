using System;
using System.Runtime.InteropServices;

public static class Spinner
{
    [DllImport("__Internal")] static extern void request_polls();

    static int Spin() { for (int i = 0; ; i++) { } }

    // Nothing but a hook's exception ends the loop.
    public static bool IsInterrupted()
    {
        try { request_polls(); return Spin() < 0; }
        catch (TimeoutException caught) { return caught.StackTrace!.Contains("Spinner.Spin"); }
    }
}
