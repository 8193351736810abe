// target: net10.0
// package: MonoGame.Framework.DesktopGL 3.8.3
using Microsoft.Xna.Framework;

/// <summary>Moves, picks and culls props with MonoGame's vectors, which are plain structs of floats.</summary>
internal static class Culling
{
    private static int Main(string[] args) => Harness.Run("Culling", args, 150, Watch);

    private static long Watch(int frames)
    {
        var rng = new Rng(11);
        var props = new Prop[200];
        for (int i = 0; i < props.Length; i++)
            props[i] = new Prop { Position = new Vector3(rng.Next(60) - 30, rng.Next(9), rng.Next(60) - 30) };
        long seen = 0;
        for (int frame = 0; frame < frames; frame++)
        {
            var eye = new Vector3(frame % 40, 12, 45);
            Matrix view = Matrix.CreateLookAt(eye, Vector3.Zero, Vector3.Up);
            var frustum = new BoundingFrustum(view * Matrix.CreatePerspectiveFieldOfView(0.8f, 1.6f, 1, 70));
            var ray = new Ray(eye, Vector3.Normalize(-eye));
            foreach (Prop prop in props)
            {
                prop.Move(eye);
                Matrix world = Matrix.CreateFromQuaternion(prop.Facing) * Matrix.CreateTranslation(prop.Position);
                BoundingSphere sphere = new BoundingSphere(Vector3.UnitY, 1.5f).Transform(world);
                var box = BoundingBox.CreateFromSphere(sphere);
                seen += frustum.Intersects(sphere) && frustum.Contains(box) != ContainmentType.Disjoint ? 1 : 0;
                seen += ray.Intersects(box).HasValue || ray.Intersects(sphere).HasValue ? 1 : 0;
                seen += Vector3.Transform(Vector3.Zero, Matrix.Invert(world)).Y > 0 ? 1 : 0;
            }
        }
        return seen;
    }

    private sealed class Prop
    {
        public Vector3 Position, Velocity = Vector3.UnitX;
        public Quaternion Facing = Quaternion.Identity;

        public void Move(Vector3 target)
        {
            Vector3 toward = Vector3.Normalize(target - Position);
            Velocity = Vector3.Lerp(Velocity, Vector3.Cross(toward, Vector3.Up) + Vector3.Transform(Vector3.Forward, Facing), 0.1f);
            if (Vector3.Dot(Velocity, toward) > 0.5f)
                Velocity = Vector3.Reflect(Velocity, toward);
            Position = Vector3.Clamp(Position + Velocity * 0.1f, new Vector3(-30), new Vector3(30));
            Facing = Quaternion.Normalize(Quaternion.Lerp(Facing, Facing * new Quaternion(toward * 0.1f, 1), 0.5f));
        }
    }
}
