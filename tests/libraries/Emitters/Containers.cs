using Autofac;

// Autofac and LightInject.
static class Containers
{
    public interface IPool<T>;

    public sealed class Pool<T> : IPool<T>;

    public sealed record Spawner(IPool<string> Names, Lazy<IPool<int>> Numbers);

    public sealed record Wave(int Size, Spawner Spawner);

    public static void Run()
    {
        var builder = new ContainerBuilder();
        builder.RegisterGeneric(typeof(Pool<>)).As(typeof(IPool<>)).SingleInstance();
        builder.RegisterType<Spawner>();
        builder.RegisterType<Wave>();
        using IContainer autofac = builder.Build();
        Wave wave = autofac.Resolve<Func<int, Wave>>()(6);
        Console.WriteLine($"{wave.Size} {wave.Spawner.Names} {wave.Spawner.Numbers.Value}");

        using var light = new LightInject.ServiceContainer();
        light.Register(typeof(IPool<>), typeof(Pool<>));
        light.Register(typeof(Spawner));
        Console.WriteLine(((Spawner)light.GetInstance(typeof(Spawner))).Numbers.Value);
    }
}
