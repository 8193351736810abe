using System.Linq.Dynamic.Core;
using AutoMapper;
using FastMember;

// AutoMapper, FastMember and Dynamic LINQ.
public static class Mappers
{
    public sealed class Hero
    {
        public string Name { get; set; } = "";
        public int Level { get; set; }
        public Hero? Squire { get; set; }
    }

    public interface ICard
    {
        string Name { get; set; }
        string SquireName { get; set; }
    }

    public static void Run()
    {
        Hero[] heroes = [new() { Name = "Ada", Level = 3, Squire = new() { Name = "Bo" } }, new() { Name = "Cy", Level = 8 }];
        ICard card = new MapperConfiguration(map => map.CreateMap<Hero, ICard>().AsProxy()).CreateMapper().Map<ICard>(heroes[0]);
        Console.WriteLine($"{card.Name} {card.SquireName} {card.GetType().Assembly.IsDynamic}");

        TypeAccessor accessor = TypeAccessor.Create(typeof(Hero));
        accessor[heroes[1], "Level"] = 9;
        Console.WriteLine($"{accessor[heroes[1], "Level"]} {accessor.CreateNew()}");

        foreach (object row in heroes.AsQueryable().Where("Level > 2").OrderBy("Level desc").Select("new (Name, Level * 2 as Power)"))
            Console.WriteLine(row);
    }
}
