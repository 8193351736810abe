// A test project as a game would have one. The tests in FailingTests fail on purpose.
using Xunit;

public record Stack(string Item, int Count);

public sealed class Warehouse : IAsyncLifetime
{
    public List<Stack> Stacks { get; } = [];

    public async ValueTask InitializeAsync()
    {
        await Task.Yield();
        Stacks.AddRange([new("rope", 2), new("torch", 9)]);
    }

    public ValueTask DisposeAsync() => default;
}

public class InventoryTests(Warehouse warehouse, ITestOutputHelper output) : IClassFixture<Warehouse>
{
    public static TheoryData<string, int> Counts => new() { { "rope", 2 }, { "torch", 9 } };

    [Fact]
    public void FixtureIsFilled()
    {
        output.WriteLine("checking");
        Assert.Equivalent(new[] { new { Item = "torch" }, new { Item = "rope" } }, warehouse.Stacks);
    }

    [Theory, MemberData(nameof(Counts))]
    public void HasCount(string item, int count) => Assert.Contains(new Stack(item, count), warehouse.Stacks);

    [Theory, InlineData(1.5), InlineData("text"), InlineData(DayOfWeek.Friday)]
    public void TakesAnyType<T>(T value) => Assert.IsType<T>(value);

    [Fact]
    public Task ThrowsLater() => Assert.ThrowsAsync<InvalidOperationException>(async () =>
    {
        await Task.Delay(1, TestContext.Current.CancellationToken);
        _ = warehouse.Stacks.Single();
    });

    [Fact(Skip = "Crafting is not written yet")]
    public void Crafts() => Assert.Fail();
}

public class FailingTests
{
    [Fact]
    public void ListsDiffer() => Assert.Equal<Stack>([new("rope", 2)], [new("rope", 3)]);

    [Theory, InlineData(4), InlineData(0)]
    public void Divides(int players) => Assert.Equal(3, 12 / players);

    [Fact]
    public async Task TextDiffers() => Assert.Equal("long sword", await Task.Run(() => "long bow"));
}
