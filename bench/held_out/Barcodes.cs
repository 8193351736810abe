// target: net10.0
// package: ZXing.Net 0.16.11
using ZXing;
using ZXing.Common;
using ZXing.QrCode;

/// <summary>Draws invitations as QR codes, and scans them.</summary>
internal static class Barcodes
{
    private const int Side = 200;

    private static int Main(string[] args) => Harness.Run("Barcodes", args, 20, Scan);

    private static long Scan(int count)
    {
        long sum = 0;
        byte[] photo = new byte[Side * Side];
        for (int i = 0; i < count; i++)
        {
            BitMatrix code = new QRCodeWriter().encode($"join lobby {i * 7919} as a guest of the northern guild", BarcodeFormat.QR_CODE, Side, Side);
            for (int at = 0; at < photo.Length; at++)
                photo[at] = (byte)(code[at % Side, at / Side] ? 30 : 220);
            var source = new RGBLuminanceSource(photo, Side, Side, RGBLuminanceSource.BitmapFormat.Gray8);
            sum = Checksum.MixText(sum, new QRCodeReader().decode(new BinaryBitmap(new HybridBinarizer(source)))?.Text ?? "");
        }
        return sum;
    }
}
