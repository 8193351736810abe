// Each build renames the class, its members, and nothing else.
#if V3
namespace Core
{
    public class Actor
    {
        public int Life;
        public static Actor Spawn(int life) => new() { Life = life };
        public int Wound(Actor other) => other.Life -= System.Math.Abs(3);
    }
}
#elif V2
namespace Engine
{
    public class Entity
    {
        public int Health;
        public static Entity Create(int health) => new() { Health = health };
        public int Strike(Entity other) => other.Health -= System.Math.Abs(3);
    }
}
#else
namespace Engine
{
    public class Unit
    {
        public int Hp;
        public static Unit Make(int hp) => new() { Hp = hp };
        public int Hit(Unit other) => other.Hp -= System.Math.Abs(3);
    }
}
#endif
