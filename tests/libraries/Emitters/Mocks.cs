using Castle.DynamicProxy;
using FakeItEasy;
using Moq;
using Moq.Protected;
using NSubstitute;

public interface IStore : IDisposable
{
    event EventHandler<int> Sold;
    string this[int slot] { get; set; }
    int Price(string name, in decimal tax = 0.5m, DayOfWeek day = DayOfWeek.Friday);
    bool TryTake<T>(string key, out T item) where T : IComparable<T>;
    Task<List<T>> LoadAsync<T>(params int[] slots);
    string Motto() => "by default";
}

public abstract class Clock(int offset)
{
    public virtual int Hour { get; init; } = 9;
    public virtual string Greeting() => $"{Salute()} at {Hour + offset}";
    protected abstract string Salute();
}

interface ISecret
{
    int Code();
}

// Moq, NSubstitute, FakeItEasy, and Castle's DynamicProxy, which they are all built on.
static class Mocks
{
    sealed class Tracer : IInterceptor
    {
        public void Intercept(Castle.DynamicProxy.IInvocation call)
        {
            call.Proceed();
            Console.WriteLine($"{call.Method}({string.Join(", ", call.Arguments)}) = {call.ReturnValue}");
        }
    }

    static void WithMoq()
    {
        var store = new Mock<IStore> { CallBase = true };
        int taken = 4;
        store.Setup(s => s.Price(It.IsAny<string>(), 0.5m, DayOfWeek.Friday)).Returns(12);
        store.Setup(s => s.TryTake("gold", out taken)).Returns(true);
        store.Setup(s => s.LoadAsync<string>(1, 2)).ReturnsAsync(["axe"]);
        store.Object.Sold += (_, price) => Console.WriteLine($"sold for {price}");
        store.Raise(s => s.Sold += null, store.Object, 3);
        Console.WriteLine($"{store.Object.Price("bow")} {store.Object.TryTake("gold", out int gold)} {gold}");
        Console.WriteLine($"{store.Object.LoadAsync<string>(1, 2).Result[0]} {store.Object.Motto()}");
        try { store.Verify(s => s.Dispose()); }
        catch (MockException error) { Console.WriteLine(error.Message); }

        var clock = new Mock<Clock>(2) { CallBase = true };
        clock.Protected().Setup<string>("Salute").Returns("hail");
        Console.WriteLine($"{clock.Object.Greeting()} {Mock.Of<ISecret>(s => s.Code() == 7).Code()} {Mock.Of<Func<int>>()()}");
    }

    static void WithNSubstitute()
    {
        IStore store = Substitute.For<IStore, ICloneable>();
        store[Arg.Is<int>(slot => slot > 2)].Returns(call => $"slot {call[0]}");
        Console.WriteLine($"{store[3]} [{store[1]}] {store is ICloneable} {Substitute.ForPartsOf<Clock>(1).Greeting()}");
        var rule = Substitute.For<Func<int, string>>();
        rule(1).Returns("one");
        Console.WriteLine(rule(1));
        try { store.Received().Dispose(); }
        catch (NSubstitute.Exceptions.ReceivedCallsException error) { Console.WriteLine(error.Message); }
    }

    static void WithFakeItEasy()
    {
        Clock clock = A.Fake<Clock>(options => options.WithArgumentsForConstructor([5]).CallsBaseMethods());
        A.CallTo(() => clock.Hour).ReturnsNextFromSequence(1, 2);
        Console.WriteLine($"{clock.Greeting()} {clock.Greeting()}");
        A.CallTo(() => clock.Greeting()).MustHaveHappenedTwiceExactly();
    }

    public static void Run()
    {
        WithMoq();
        WithNSubstitute();
        WithFakeItEasy();
        IList<int> list = new ProxyGenerator().CreateInterfaceProxyWithTarget<IList<int>>([], new Tracer());
        list.Add(5);
        list.IndexOf(5);
    }
}
