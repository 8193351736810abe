// target: net10.0
// package: BouncyCastle.Cryptography 2.7.0
using Org.BouncyCastle.Crypto;
using Org.BouncyCastle.Crypto.Digests;
using Org.BouncyCastle.Crypto.Engines;
using Org.BouncyCastle.Crypto.Modes;
using Org.BouncyCastle.Crypto.Parameters;
using Org.BouncyCastle.Math;
using Org.BouncyCastle.Math.EC.Rfc8032;

/// <summary>Encrypts, hashes and signs receipts: long runs of integer arithmetic, and tables.</summary>
internal static class Receipts
{
    private static int Main(string[] args) => Harness.Run("Receipts", args, 20, Seal);

    private static long Seal(int count)
    {
        byte[] key = new byte[32], text = new byte[8192], cipherText = new byte[8208], signature = new byte[64];
        long sum = 0;
        for (int i = 0; i < count; i++)
        {
            key[0] = (byte)i;
            foreach (IAeadCipher cipher in new IAeadCipher[] { new GcmBlockCipher(new AesEngine()), new ChaCha20Poly1305() })
            {
                cipher.Init(true, new AeadParameters(new KeyParameter(key), 128, new byte[12]));
                cipher.DoFinal(cipherText, cipher.ProcessBytes(text, 0, text.Length, cipherText, 0));
            }
            foreach (IDigest digest in new IDigest[] { new Sha256Digest(), new Sha512Digest(), new Sha3Digest(256) })
            {
                digest.BlockUpdate(cipherText, 0, cipherText.Length);
                digest.DoFinal(text, 0);
            }
            Ed25519.Sign(key, 0, text, 0, 64, signature, 0);
            var number = new BigInteger(1, signature);
            sum = Checksum.Mix(sum, number.ModPow(BigInteger.ValueOf(65537), number.ShiftLeft(300).SetBit(0)).IntValue);
        }
        return sum;
    }
}
