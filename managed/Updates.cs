using System;
using System.Collections.Generic;
using System.IO;
using System.Runtime.InteropServices;
using System.Text;

namespace Graft;

/// <summary>
/// Installs signed updates from <c>graft pack</c>. Version 0 is the build that shipped. In an app that takes no
/// updates, as under <c>graft run</c>, that version runs, an install is refused, and the rest does nothing.
/// </summary>
public static class Updates
{
    const string NoKey = "this app trusts no key, so it takes no update";

    static readonly IntPtr channel = FindChannel();

    /// <summary>Whether the app has an update channel: it was published with --trust, or its host attached one.</summary>
    public static bool IsEnabled => channel != IntPtr.Zero;

    /// <summary>Names the shipped build, as <c>graft pack</c> prints it. An update is for one build. Empty with no channel.</summary>
    public static string Build => Status.Read(channel).Build;

    /// <summary>The version whose code runs now.</summary>
    public static long Version => Status.Read(channel).Running;

    /// <summary>The version that this process started with. It differs from <see cref="Version"/> after <see cref="TryApply"/>.</summary>
    public static long LaunchedVersion => Status.Read(channel).Launched;

    /// <summary>The version that the next launch would run.</summary>
    public static long NextVersion => Status.Read(channel).Next;

    /// <summary>
    /// The highest version that was ever installed, even if it failed its trial: fetch only a higher one. One whose files
    /// were damaged does not count, since it can be installed again.
    /// </summary>
    public static long NewestVersion => Status.Read(channel).Newest;

    /// <summary>Whether <see cref="LaunchedVersion"/> has yet to be confirmed.</summary>
    public static bool IsOnTrial => Status.Read(channel).IsOnTrial;

    /// <summary>The last version that was rolled back, at this launch or an earlier one. Null if none was.</summary>
    public static Rollback? LastRollback =>
        Status.Read(channel) is { RolledBack: > 0 } status ? new Rollback(status.RolledBack, status.RollbackReason) : null;

    /// <summary>Installs an update for the next launch, and returns its version. It waits for the disk.</summary>
    /// <exception cref="UpdateRefusedException">It is not a whole, signed, newer update for this build. Nothing has changed.</exception>
    /// <exception cref="IOException">It could not be stored. Nothing has changed.</exception>
    public static long Install(byte[] update)
    {
        if (update == null)
            throw new ArgumentNullException(nameof(update));
        if (!IsEnabled)
            throw new UpdateRefusedException("The update was refused: " + NoKey);
        var error = new Error();
        if (Native.Install(channel, update, (IntPtr)update.Length, out long version, error.Bytes) != 0)
            throw error.ToException();
        return version;
    }

    /// <summary>
    /// Patches the running app to <see cref="NextVersion"/>, as <see cref="HotUpdate.TryApply(Patch[])"/> does. If that is
    /// refused, the version still runs at the next launch. Either way, that launch is its trial.
    /// </summary>
    /// <exception cref="IOException">The installed files could not be read.</exception>
    public static PatchReport TryApply()
    {
        if (!IsEnabled)
            return PatchReport.Refusing(NoKey);
        var error = new Error();
        if (Native.BeginTransition(channel, error.Bytes) != 0)
            return error.IsRefusal ? PatchReport.Refusing(error.Message) : throw error.ToException();
        try
        {
            var patches = new List<Patch>();
            for (IntPtr patch; (patch = Native.GetPatch(channel, patches.Count)) != IntPtr.Zero;)
                patches.Add(new Patch(ReadBytes(patch)!, ReadBytes(patch + 2 * IntPtr.Size)));
            return HotUpdate.TryApply(patches.ToArray());
        }
        finally
        {
            Native.EndTransition(channel);
        }
    }

    /// <summary>
    /// Says that <see cref="LaunchedVersion"/> works, which ends its trial. False if that could not be written down: the
    /// trial then goes on, but this launch does not count against it.
    /// </summary>
    public static bool Confirm() => !IsEnabled || Native.Confirm(channel, IntPtr.Zero) == 0;

    /// <summary>Says that the system may end the process from now on, which is then no failed launch.</summary>
    public static void Suspend()
    {
        if (IsEnabled)
            Native.Suspend(channel);
    }

    /// <summary>Undoes <see cref="Suspend"/>.</summary>
    public static void Resume()
    {
        if (IsEnabled)
            Native.Resume(channel);
    }

    /// <summary>The running version's copy of a file, such as "levels/3.json": the update's, or else the shipped one.</summary>
    /// <exception cref="ArgumentException">The name leaves the app's folder, or no version could have such a file.</exception>
    public static string GetPath(string name)
    {
        if (name == null)
            throw new ArgumentNullException(nameof(name));
        if (name.IndexOf('\0') >= 0)
            throw new ArgumentException("The name has a null character.", nameof(name));
        if (!IsEnabled)
            return Path.Combine(AppContext.BaseDirectory, name);
        var error = new Error();
        byte[] text = Encoding.UTF8.GetBytes(name.Replace(Path.DirectorySeparatorChar, '/') + "\0");
        IntPtr path = Native.GetPath(channel, text, error.Bytes);
        if (path == IntPtr.Zero)
            throw error.ToException();
        try
        {
            int length = 0;
            while (Marshal.ReadByte(path, length) != 0)
                length++;
            return Encoding.UTF8.GetString(Copy(path, length));
        }
        finally
        {
            Native.Free(path);
        }
    }

    static IntPtr FindChannel()
    {
        try
        {
            return Native.GetAttached();
        }
        catch (TypeLoadException) // Both ways in which an import is not found.
        {
            return IntPtr.Zero;
        }
    }

    // A pointer and then a size, as a graft_patch has them.
    static byte[]? ReadBytes(IntPtr members) =>
        Marshal.ReadIntPtr(members) is var bytes && bytes != IntPtr.Zero ? Copy(bytes, (int)Marshal.ReadIntPtr(members, IntPtr.Size)) : null;

    static byte[] Copy(IntPtr bytes, int length)
    {
        var copy = new byte[length];
        Marshal.Copy(bytes, copy, 0, length);
        return copy;
    }

    static string TextAt(byte[] bytes, int start) => Encoding.UTF8.GetString(bytes, start, Array.IndexOf(bytes, (byte)0, start) - start);

    // The start of a graft_updates_status. src/update/channel/managed.c asserts these offsets, and those of Error.
    readonly struct Status(byte[] bytes)
    {
        public long Running => BitConverter.ToInt64(bytes, 0);
        public long Launched => BitConverter.ToInt64(bytes, 8);
        public long Next => BitConverter.ToInt64(bytes, 16);
        public long Newest => BitConverter.ToInt64(bytes, 24);
        public long RolledBack => BitConverter.ToInt64(bytes, 32);
        public bool IsOnTrial => bytes[40] != 0;
        public string Build => TextAt(bytes, 41);
        public string RollbackReason => TextAt(bytes, 74);

        // Kept, so that a game may ask every frame and make no garbage.
        [ThreadStatic]
        static byte[]? buffer;

        public static Status Read(IntPtr updates)
        {
            buffer ??= new byte[74 + 512];
            if (updates != IntPtr.Zero)
                Native.GetStatus(updates, buffer, (IntPtr)buffer.Length);
            return new Status(buffer);
        }
    }

    // A graft_error.
    sealed class Error
    {
        const int Argument = 1, State = 2, OutOfMemory = 6, Refused = 8;

        public byte[] Bytes { get; } = new byte[4 + 512];
        public string Message => TextAt(Bytes, 4);
        public bool IsRefusal => Bytes[0] == Refused;

        public Exception ToException() => Bytes[0] switch
        {
            Refused => new UpdateRefusedException(Message),
            Argument => new ArgumentException(Message),
            State => new InvalidOperationException(Message),
            OutOfMemory => new OutOfMemoryException(),
            _ => new IOException(Message),
        };
    }

    // graft_updates_attach registers these.
    static class Native
    {
        const string Host = "__Internal", Prefix = "Graft.Updates.";

        [DllImport(Host, EntryPoint = Prefix + nameof(GetAttached))]
        public static extern IntPtr GetAttached();

        [DllImport(Host, EntryPoint = Prefix + nameof(Install))]
        public static extern int Install(IntPtr updates, byte[] bytes, IntPtr size, out long version, [Out] byte[] error);

        [DllImport(Host, EntryPoint = Prefix + nameof(Confirm))]
        public static extern int Confirm(IntPtr updates, IntPtr error);

        [DllImport(Host, EntryPoint = Prefix + nameof(Suspend))]
        public static extern void Suspend(IntPtr updates);

        [DllImport(Host, EntryPoint = Prefix + nameof(Resume))]
        public static extern void Resume(IntPtr updates);

        [DllImport(Host, EntryPoint = Prefix + nameof(GetStatus))]
        public static extern void GetStatus(IntPtr updates, [Out] byte[] status, IntPtr size);

        [DllImport(Host, EntryPoint = Prefix + nameof(GetPath))]
        public static extern IntPtr GetPath(IntPtr updates, byte[] name, [Out] byte[] error);

        [DllImport(Host, EntryPoint = Prefix + nameof(Free))]
        public static extern void Free(IntPtr text);

        [DllImport(Host, EntryPoint = Prefix + nameof(BeginTransition))]
        public static extern int BeginTransition(IntPtr updates, [Out] byte[] error);

        [DllImport(Host, EntryPoint = Prefix + nameof(GetPatch))]
        public static extern IntPtr GetPatch(IntPtr updates, int index);

        [DllImport(Host, EntryPoint = Prefix + nameof(EndTransition))]
        public static extern void EndTransition(IntPtr updates);
    }
}

/// <summary>Tells of a version that was rolled back.</summary>
public sealed class Rollback
{
    internal Rollback(long version, string reason)
    {
        Version = version;
        Reason = reason;
    }

    /// <summary>The version that no longer runs.</summary>
    public long Version { get; }

    /// <summary>Why, for people, with the exception or exit status that ended a launch if that is known.</summary>
    public string Reason { get; }
}

/// <summary>An update was refused, and nothing has changed. The message says why.</summary>
public sealed class UpdateRefusedException : Exception
{
    internal UpdateRefusedException(string message)
        : base(message)
    {
    }
}
