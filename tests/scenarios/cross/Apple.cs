// What only the class library for macOS does.
using System;
using System.Runtime.InteropServices.ObjectiveC;
using System.Threading.Tasks;

Console.WriteLine("macOS: " + OperatingSystem.IsMacOS());
// The thread pool asks the runtime whether to make autorelease pools.
Console.WriteLine(Task.Run(() => 42).Result);
try
{
    ObjectiveCMarshal.SetMessageSendCallback(ObjectiveCMarshal.MessageSendFunction.MsgSend, 1);
}
catch (Exception refusal)
{
    Console.WriteLine(refusal.GetType().Name);
}
