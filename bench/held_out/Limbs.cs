// target: net10.0
// package: Silk.NET.Maths 2.23.0
using Silk.NET.Maths;

/// <summary>Bends a chain of joints toward a target, with vectors that are generic in their scalar.</summary>
internal static class Limbs
{
    private static int Main(string[] args) => Harness.Run("Limbs", args, 6000, Reach);

    private static long Reach(int frames)
    {
        var joints = new Vector3D<float>[12];
        for (int i = 0; i < joints.Length; i++)
            joints[i] = new Vector3D<float>(0, i, 0);
        long raised = 0;
        for (int frame = 0; frame < frames; frame++)
        {
            joints[^1] = new Vector3D<float>(frame % 7 + 0.5f, frame % 5 + 2.25f, frame % 3 - 1.5f);
            for (int i = joints.Length - 2; i >= 0; i--)
                joints[i] = joints[i + 1] + Vector3D.Normalize(joints[i] - joints[i + 1]);
            Matrix4X4<float> pose = Matrix4X4<float>.Identity;
            for (int i = 1; i < joints.Length; i++)
            {
                Vector3D<float> bone = joints[i] - joints[i - 1];
                var turn = Quaternion<float>.Normalize(new Quaternion<float>(Vector3D.Cross(Vector3D<float>.UnitY, bone), 2 + bone.Y));
                pose = Matrix4X4.CreateFromQuaternion(turn) * Matrix4X4.CreateTranslation(bone) * pose;
            }
            raised += Vector3D.Transform(Vector3D<float>.Zero, pose).Y > 1 ? 1 : 0;
        }
        return raised;
    }
}
