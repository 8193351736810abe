// What the tests share: a session with `graft debug`, through the client that VS Code's own adapters are
// tested with.
'use strict';
const assert = require('node:assert/strict');
const childProcess = require('node:child_process');
const events = require('node:events');
const fs = require('node:fs');
const {DebugClient} = require('@vscode/debugadapter-testsupport');

// tests/suites/debugger.py gives the tool's command line, the source, and its builds.
const setup = JSON.parse(process.env.GRAFT_TEST_SETUP);
const secret = 'the tests\' own secret';
const children = [];

function lineOf(mark)
{
    const index =
        fs.readFileSync(setup.source, 'utf8').split('\n').findIndex(line => line.endsWith(`// @${mark}`));
    assert.ok(index >= 0, `no line is marked ${mark}`);
    return index + 1;
}

function spawn(words, options)
{
    const [program, ...first] = words.includes('--jit') ? setup.graftWithJit : setup.graft;
    const child = childProcess.spawn(program, [...first, ...words], options);
    children.push(child);
    return child;
}

// Keeps what comes until it is asked for.
class Queue {
    items = [];
    waiters = [];

    push(item)
    {
        this.waiters.length ? this.waiters.shift()(item) : this.items.push(item);
    }

    async next()
    {
        return this.items.length ? this.items.shift() : new Promise(resolve => this.waiters.push(resolve));
    }
}

class Session {
    client = new DebugClient();
    output = {stdout: '', stderr: '', console: ''};
    queues = {
        stopped: new Queue(),
        exited: new Queue(),
        terminated: new Queue(),
        initialized: new Queue(),
        breakpoint: new Queue()
    };

    constructor()
    {
        this.adapter = spawn(['debug'], {stdio: ['pipe', 'pipe', 'inherit']});
        this.client.connect(this.adapter.stdout, this.adapter.stdin);
        this.client.on('output', ({body}) => this.output[body.category] =
                                     (this.output[body.category] + body.output).replaceAll('\r\n', '\n'));
        for (const [name, queue] of Object.entries(this.queues))
            this.client.on(name, event => queue.push(event.body));
    }

    async ask(command, parameters)
    {
        return (await this.client.send(command, parameters)).body;
    }

    async begin(command, parameters)
    {
        await this.client.initializeRequest();
        await this.ask(command, parameters);
        await this.queues.initialized.next();
        return this;
    }

    // Each is a line's mark, or that as `on` with the other members of a breakpoint.
    async breakAt(...places)
    {
        const breakpoints = places.map(place => typeof place === 'string' ? {on: place} : place)
                                .map(({on, ...rest}) => ({...rest, line: lineOf(on)}));
        return (await this.ask('setBreakpoints', {source: {path: setup.source}, breakpoints})).breakpoints;
    }

    async stackOf(threadId)
    {
        return (await this.client.stackTraceRequest({threadId})).body.stackFrames;
    }

    // Sends the request, and expects the program to stop with its innermost source at that line.
    async go(command, reason, place)
    {
        if (command) await this.ask(command, {threadId: this.stop?.threadId ?? 1});
        this.stop = await this.queues.stopped.next();
        this.frames = await this.stackOf(this.stop.threadId);
        this.frame = this.frames.find(frame => frame.source);
        assert.deepEqual([this.stop.reason, this.frame?.line],
                         [reason, typeof place === 'string' ? lineOf(place) : place ?? this.frame?.line]);
    }

    async runTo(place)
    {
        await this.breakAt(place);
        await this.go('configurationDone', 'breakpoint', place.on ?? place);
    }

    async scope(index = 0, frame = this.frame)
    {
        return (await this.client.scopesRequest({frameId: frame.id})).body.scopes[index];
    }

    async children(parent, range = {})
    {
        const {variables} =
            await this.ask('variables', {variablesReference: parent.variablesReference, ...range});
        return Object.fromEntries(variables.map(variable => [variable.name, variable]));
    }

    async values(parent, range)
    {
        const children = await this.children(parent ?? await this.scope(), range);
        return Object.fromEntries(Object.entries(children).map(([name, variable]) => [name, variable.value]));
    }

    async evaluate(expression, more = {})
    {
        return (await this.client.evaluateRequest({expression, frameId: this.frame?.id, ...more}))
            .body.result;
    }

    // Runs to the end with no further stop, and gives the exit status.
    async finish(command = 'continue')
    {
        await this.ask(command, {threadId: this.stop?.threadId ?? 1});
        const ending = await Promise.race([this.queues.exited.next(), this.queues.stopped.next()]);
        assert.ok('exitCode' in ending, `it stopped: ${JSON.stringify(ending)}`);
        await this.queues.terminated.next();
        return ending.exitCode;
    }
}

function launch(build, scene, more = {})
{
    return new Session().begin('launch', {program: setup.builds[build], args: [scene], ...more});
}

// A program that is running a scene, and that a debugger may attach to.
class Host {
    lines = new Queue();
    errors = '';

    static async start(build, scene, options = [])
    {
        const self = new Host();
        const env = {...process.env, GRAFT_DEBUG_SECRET: secret};
        self.process = spawn(['run', '--debug', 'socket', ...options, setup.builds[build], scene], {env});
        require('node:readline')
            .createInterface(self.process.stdout)
            .on('line', line => self.lines.push(line));
        self.process.stderr.on('data', data => self.errors += data);
        assert.equal(await self.lines.next(), 'ready');
        return self;
    }

    attach(more = {})
    {
        return new Session().begin('attach', {socket: 'socket', secret, ...more});
    }

    async isDebugged()
    {
        this.process.stdin.write('\n');
        return await this.lines.next() === 'True';
    }

    async finish()
    {
        this.process.stdin.end();
        assert.deepEqual(await events.once(this.process, 'close'), [0, null], this.errors);
    }
}

// Runs the test that the command line names.
function run(tests)
{
    process.exitCode = 1; // If it is left waiting for what can no longer come.
    process.on('exit', () => children.forEach(child => child.kill('SIGKILL')));
    tests[process.argv[2]](process.argv[3]).then(() => process.exit(0), error => {
        console.error(error);
        process.exit(1);
    });
}

module.exports = {
    Host,
    Session,
    launch,
    lineOf,
    run,
    secret,
    setup
};
