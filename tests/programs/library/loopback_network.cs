// Sockets and HttpClient, against servers that the program itself starts on the loopback interface.
using System;
using System.IO;
using System.Net;
using System.Net.Http;
using System.Net.Sockets;
using System.Text;
using System.Threading;
using System.Threading.Tasks;

static class Program
{
    static async Task Datagrams()
    {
        using UdpClient server = new(new IPEndPoint(IPAddress.Loopback, 0)), client = new(new IPEndPoint(IPAddress.Loopback, 0));
        await client.SendAsync("ping"u8.ToArray(), (IPEndPoint)server.Client.LocalEndPoint!);
        UdpReceiveResult request = await server.ReceiveAsync();
        Console.WriteLine($"{Encoding.ASCII.GetString(request.Buffer)} {request.RemoteEndPoint.Equals(client.Client.LocalEndPoint)}");

        using var cancel = new CancellationTokenSource();
        ValueTask<UdpReceiveResult> silence = server.ReceiveAsync(cancel.Token);
        cancel.Cancel();
        try { await silence; }
        catch (OperationCanceledException) { Console.WriteLine("cancelled"); }
    }

    // Answers each request on one connection with its own first line and body, in chunks.
    static async Task Serve(TcpListener listener)
    {
        using TcpClient connection = await listener.AcceptTcpClientAsync();
        using var reader = new StreamReader(connection.GetStream(), Encoding.ASCII);
        while (await reader.ReadLineAsync() is string request)
        {
            char[] body = [];
            while (await reader.ReadLineAsync() is { Length: > 0 } header)
                if (header.StartsWith("Content-Length:", StringComparison.Ordinal)) body = new char[int.Parse(header[15..])];
            if (body.Length > 0) await reader.ReadBlockAsync(body);
            string status = request.Contains("missing") ? "404 Not Found" : "200 OK", answer = $"{request} {new string(body)}";
            await connection.GetStream().WriteAsync(Encoding.ASCII.GetBytes(
                $"HTTP/1.1 {status}\r\nContent-Type: text/plain\r\nTransfer-Encoding: chunked\r\n\r\n{answer.Length:x}\r\n{answer}\r\n0\r\n\r\n"));
        }
    }

    static async Task Main()
    {
        await Datagrams();
        using var listener = new TcpListener(IPAddress.Loopback, 0);
        listener.Start();
        Task server = Serve(listener);
        using (var client = new HttpClient(new SocketsHttpHandler { UseProxy = false }) { BaseAddress = new Uri($"http://{listener.LocalEndpoint}") })
        {
            Console.WriteLine(await client.GetStringAsync("/manifest?name=a b"));
            using HttpResponseMessage response = await client.PostAsync("/scores", new StringContent(new string('x', 100_000)));
            Console.WriteLine($"{response.StatusCode} {response.Content.Headers.ContentType} {(await response.Content.ReadAsStringAsync()).Length}");
            try { await client.GetByteArrayAsync("/missing"); }
            catch (HttpRequestException exception) { Console.WriteLine(exception.StatusCode); }
        }
        await server;
    }
}
