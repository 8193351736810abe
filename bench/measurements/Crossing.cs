using System.Runtime.InteropServices;

public static unsafe class Crossing
{
    [DllImport("__Internal")]
    static extern int host_add(int first, int second);

    public static int Add(int first, int second) => first + second;

    [UnmanagedCallersOnly]
    static int AddForC(int first, int second) => first + second;

    public static void* PointerToAdd() => (delegate* unmanaged<int, int, int>)&AddForC;

    public static int CallHost(int count)
    {
        int sum = 0;
        for (int i = 0; i < count; i++)
            sum = host_add(sum, 1);
        return sum;
    }
}
