using Dapper;
using Microsoft.Data.Sqlite;
using Microsoft.EntityFrameworkCore;

// Entity Framework Core with lazy-loading proxies, and Dapper, on one SQLite database in memory.
public static class Databases
{
    public class Guild
    {
        public int Id { get; set; }
        public string Name { get; set; } = "";
        public virtual List<Member> Members { get; set; } = [];
    }

    public class Member
    {
        public int Id { get; set; }
        public string Name { get; set; } = "";
        public int? Gold { get; set; }
    }

    sealed class World(SqliteConnection connection) : DbContext
    {
        public DbSet<Guild> Guilds => Set<Guild>();

        protected override void OnConfiguring(DbContextOptionsBuilder options) =>
            options.UseLazyLoadingProxies().UseSqlite(connection);
    }

    public static void Run()
    {
        using var connection = new SqliteConnection("Data Source=:memory:");
        connection.Open();
        using (var world = new World(connection))
        {
            world.Database.EnsureCreated();
            world.Add(new Guild { Name = "Smiths", Members = [new() { Name = "Ada", Gold = 7 }, new() { Name = "Bo" }] });
            Console.WriteLine(world.SaveChanges());
        }
        using (var world = new World(connection))
        {
            Guild guild = world.Guilds.Single(each => each.Members.Sum(member => member.Gold) > 5);
            Console.WriteLine($"{guild.GetType().Name}: {string.Join(" ", guild.Members.Select(member => member.Name))}");
        }
        foreach (Member member in connection.Query<Member>("select * from Member where Id >= @First", new { First = 1 }))
            Console.WriteLine($"{member.Id} {member.Name} {member.Gold}");
    }
}
