// For reader.c, which hands Graft this and the class library from a folder that Graft does not know of.
using System;
using System.Runtime.InteropServices;

static class Reader
{
    [DllImport("physics", EntryPoint = "physics_step")]
    static extern void Step();

    [DllImport("physics", EntryPoint = "physics_draw")]
    static extern void Draw();

    static void Main()
    {
        try
        {
            throw new InvalidOperationException();
        }
        catch (InvalidOperationException exception)
        {
            Console.WriteLine(exception.StackTrace);
        }
        Console.WriteLine(AppContext.GetData("Difficulty"));
    }
}
