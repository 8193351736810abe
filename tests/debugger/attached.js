// Programs that were running before the debugger came, and that go on after it.
'use strict';
const assert = require('node:assert/strict');
const fs = require('node:fs');
const net = require('node:net');
const {Host, Session, lineOf, run, secret, setup} = require('./session');

const native = () => ['--aot', setup.module];
const optimized = ['--tier-threshold', '10', '--tier-delay', '0', '--no-tier-thread'];

// Tick is inlined in Frame, and neither has probes.
async function breakInFastCode(options)
{
    const host = await Host.start('release', 'play', options);
    for (let visit = 0; visit < 2; visit++) {
        const session = await host.attach();
        await session.runTo({on: 'tick', condition: 'frame % 7 == 6'});
        assert.equal(await session.evaluate('frame % 7'), '6');
        await session.breakAt();
        await session.go('stepOut', 'step', 'frame');
        await session.go('stepIn', 'step');
        await session.client.disconnectRequest();
        assert.equal(await host.isDebugged(), false);
    }
    await host.finish();
}

async function pauseInFastCode(options)
{
    const host = await Host.start('release', 'spin', options), session = await host.attach();
    await session.ask('configurationDone');
    for (await session.go('pause', 'pause'); session.frame.line !== lineOf('spin');
         await session.go('pause', 'pause'))
        await session.ask('continue', {threadId: 1});
    assert.equal(await session.evaluate('isOver = true'), 'true');
    await session.ask('continue', {threadId: 1});
    await session.queues.terminated.next();
}

function frame(message)
{
    const text = JSON.stringify({seq: 1, type: 'request', ...message});
    return `Content-Length: ${text.length}\r\n\r\n${text}`;
}

// Gives all that the host says until it hangs up.
async function sayToHost(text)
{
    // On Windows it is a file that ends with a port.
    const port = fs.statSync('socket').isFile() && Number(fs.readFileSync('socket', 'utf8').split(' ').pop());
    const socket = port ? net.connect(port, '127.0.0.1') : net.connect('socket');
    let answer = '';
    socket.on('data', data => answer += data).on('error', () => {}).write(text);
    await new Promise(resolve => socket.on('close', resolve));
    return answer;
}

run({
    async running_loop_of_a_debug_build() {
        const host = await Host.start('debug', 'play');
        assert.equal(await host.isDebugged(), false);
        const session = await host.attach();
        assert.equal(await host.isDebugged(), true);
        await session.runTo('play');
        const before = Number(await session.evaluate('frame'));
        assert.ok(before > 300);
        await session.go('continue', 'breakpoint', 'play');
        assert.equal(await session.evaluate('frame'), String(before + 1));

        // An editor that dies leaves nothing stopped.
        session.adapter.kill('SIGKILL');
        while (await host.isDebugged())
            continue;
        await host.finish();
        assert.ok(!fs.existsSync('socket'));
    },

    async breaks_in_optimized_code() {
        await breakInFastCode(optimized);
    },

    async breaks_in_machine_code() {
        await breakInFastCode(['--jit', ...optimized]);
    },

    async breaks_in_native_code() {
        await breakInFastCode([...native(), ...optimized, '--stats', 'stats.json']);
        // It would have been optimized at once, had it stayed interpreted.
        const {interpreted} = JSON.parse(fs.readFileSync('stats.json', 'utf8'));
        assert.deepEqual(interpreted.filter(entry => entry.method.endsWith('::Frame') && entry.tier), []);
    },

    async pauses_optimized_code() {
        await pauseInFastCode(['--tier=1']);
    },

    async pauses_machine_code() {
        await pauseInFastCode(['--jit', '--tier=1']);
    },

    async pauses_native_code() {
        await pauseInFastCode(native());
    },

    async strangers_and_bad_messages() {
        const host = await Host.start('debug', 'play');
        // Wine shows what a file's owner may do as its group's rights too.
        const status = fs.statSync('socket');
        assert.equal(status.mode & (status.isFile() ? 0o607 : 0o777), 0o600);
        await assert.rejects(host.attach({secret: secret + '!'}), /The secret is wrong/);
        await assert.rejects(host.attach({secret: ''}), /The secret is wrong/);
        await assert.rejects(new Session().ask('attach', {secret}), /either a "port" or a "socket"/);
        assert.match(await sayToHost(frame({command: 'evaluate', arguments: {expression: '1'}})),
                     /must be attach/);

        const attach = frame({command: 'attach', arguments: {secret}});
        for (const nonsense
                 of ['GET / HTTP/1.1\r\n', 'Content-Length: 2000000\r\n\r\n', 'Content-Length: -1\r\n\r\n',
                     'Content-Length: 3\r\n\r\n{"a', `Content-Length: 1000\r\n\r\n${'['.repeat(1000)}`,
                     'Content-Length:' +
                         ' '.repeat(300)]) {
            assert.equal(await sayToHost(nonsense), '');
            assert.match(await sayToHost(attach + frame({command: 'pause'}) + nonsense), /"stopped"/);
            assert.equal(await host.isDebugged(), false);
        }

        const session = await host.attach();
        await assert.rejects(host.attach(), /Another debugger is attached/);
        await assert.rejects(session.ask('stackTrace', {threadId: 1}), /is running/);
        await assert.rejects(session.ask('scopes', {frameId: 'first'}), /no such frame/);
        await assert.rejects(session.ask('goto'), /does not support 'goto'/);
        assert.equal(await session.evaluate('Arena.Limit'), '7');
        await host.finish();
        await session.queues.terminated.next();
        assert.match(host.errors, /The debugger was disconnected: a message's length is not a number up to/);
    },
});
