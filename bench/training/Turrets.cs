// target: net10.0
// package: Stride.Core.Mathematics 4.3.0.2507
using Stride.Core.Mathematics;

/// <summary>Aims turrets at a mesh with Stride's geometry, whose floats go through references.</summary>
internal static class Turrets
{
    private static int Main(string[] args) => Harness.Run("Turrets", args, 60, Aim);

    private static long Aim(int frames)
    {
        var rng = new Rng(5);
        var corners = new Vector3[120];
        for (int i = 0; i < corners.Length; i++)
            corners[i] = new Vector3(rng.Next(200) - 100, rng.Next(60), rng.Next(200) - 100) / 10;
        Quaternion facing = Quaternion.Identity;
        long hits = 0;
        for (int frame = 0; frame < frames * 10; frame++)
        {
            var eye = Vector3.CatmullRom(corners[0], corners[1], corners[2], corners[3], frame % 50 / 50f);
            facing = Quaternion.Slerp(facing, Quaternion.RotationYawPitchRoll(frame * 0.1f, 0.2f, 0), 0.3f);
            Matrix world = Matrix.Transformation(Vector3.Zero, facing, Vector3.One, Vector3.Zero, facing, eye);
            Matrix inverse = Matrix.Invert(world);
            var ray = new Ray(eye, Vector3.Normalize(Vector3.Transform(Vector3.UnitZ, facing)));
            var blast = new BoundingSphere(eye, 3);
            for (int i = 0; i < corners.Length; i += 3)
            {
                Vector3 a = corners[i], b = corners[i + 1], c = corners[i + 2];
                var box = new BoundingBox(Vector3.Min(a, b), Vector3.Max(a, b));
                var plane = new Plane(a, b, c);
                hits += CollisionHelper.RayIntersectsTriangle(in ray, in a, in b, in c, out float _) ? 1 : 0;
                hits += CollisionHelper.RayIntersectsBox(in ray, in box, out float _) ? 1 : 0;
                hits += CollisionHelper.RayIntersectsPlane(in ray, in plane, out Vector3 _) ? 1 : 0;
                hits += CollisionHelper.SphereIntersectsTriangle(in blast, in a, in b, in c) ? 1 : 0;
                hits += CollisionHelper.BoxIntersectsSphere(in box, in blast) ? 1 : 0;
                hits += Vector3.TransformCoordinate(Vector3.Reflect(a, plane.Normal), inverse).Y > 0 ? 1 : 0;
                hits += Vector3.Transform(Vector3.Lerp(b, c, 0.25f), facing).LengthSquared() > 30 ? 1 : 0;
            }
        }
        return hits;
    }
}
