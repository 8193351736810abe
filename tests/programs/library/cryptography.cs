// Hashes, ciphers and signatures, through the framework's OpenSSL shim.
using System;
using System.Security.Cryptography;
using System.Text;

static class Program
{
    static void Show(string name, byte[] bytes) => Console.WriteLine($"{name}: {Convert.ToHexString(bytes)}");

    static void Main()
    {
        byte[] message = Encoding.UTF8.GetBytes("The update is 3 MB.");
        byte[] key = Rfc2898DeriveBytes.Pbkdf2("secret", "salt"u8, 100, HashAlgorithmName.SHA256, 32);
        Show("MD5", MD5.HashData(message));
        Show("SHA-1", SHA1.HashData(message));
        Show("SHA-512", SHA512.HashData(message));
        Show("HMAC", HMACSHA256.HashData(key, message));
        using var pieces = IncrementalHash.CreateHash(HashAlgorithmName.SHA256);
        foreach (byte piece in message) pieces.AppendData([piece]);
        Show("SHA-256 in pieces", pieces.GetHashAndReset());

        using var aes = Aes.Create();
        aes.Key = key;
        byte[] secret = aes.EncryptCbc(message, new byte[16]);
        Show("AES", secret);
        Console.WriteLine(Encoding.UTF8.GetString(aes.DecryptCbc(secret, new byte[16])));
        using var gcm = new AesGcm(key, 16);
        try { gcm.Decrypt(new byte[12], message, new byte[16], new byte[message.Length]); }
        catch (CryptographicException exception) { Console.WriteLine(exception.GetType().Name); }

        using var signer = ECDsa.Create(ECCurve.NamedCurves.nistP256);
        using var verifier = ECDsa.Create();
        verifier.ImportFromPem(signer.ExportSubjectPublicKeyInfoPem());
        byte[] signature = signer.SignData(message, HashAlgorithmName.SHA256);
        Console.WriteLine($"{verifier.VerifyData(message, signature, HashAlgorithmName.SHA256)} {verifier.VerifyData(key, signature, HashAlgorithmName.SHA256)}");
        Console.WriteLine($"{Convert.ToBase64String(key)} {RandomNumberGenerator.GetBytes(9).Length}");
    }
}
