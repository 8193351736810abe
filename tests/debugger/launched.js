// Programs that the adapter starts. A test with a `build` runs on both Debug and Release.
'use strict';
const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const {Session, launch, lineOf, run, setup} = require('./session');

run({
    async arguments_folder_environment_and_output() {
        fs.mkdirSync('den');
        const session = await launch('debug', '', {args: ['echo', '--a b'], cwd: 'den', env: {MOOD: 'glad'}});
        assert.equal(await session.finish('configurationDone'), 3);
        assert.deepEqual(session.output,
                         {stdout: '--a b|den|glad\n', stderr: 'é'.repeat(20000) + '\n', console: ''});

        const plain = new Session();
        await assert.rejects(plain.ask('threads'), /No program/);
        await assert.rejects(plain.ask('launch', {program: 'Gone.dll'}), /There is no file .*Gone.dll/);
        await plain.ask('launch', {program: setup.builds.debug, args: ['break'], noDebug: true});
        assert.equal((await plain.queues.exited.next()).exitCode, 0);
        assert.deepEqual(plain.output, {stdout: 'on\n', stderr: '', console: ''});

        const damaged = new Session();
        await assert.rejects(damaged.ask('launch', {program: setup.source}), /ended with status 1/);
        assert.match(damaged.output.stderr, /Arena.cs/);
    },

    async breakpoints(build) {
        const session = await launch(build, 'rounds');
        const bound = await session.breakAt(
            {on: 'strike', condition: 'round == 1'}, {on: 'comment', hitCondition: '% 4'},
            {on: 'call', logMessage: 'round {round}, {{{round > 4 ? "last" : "more"}}}'},
            {on: 'total', condition: 'total +'}, {on: 'total', hitCondition: 'often'});
        assert.deepEqual(bound.map(each => each.line ?? each.message), [
            lineOf('strike'), lineOf('strike-return'), lineOf('call'), 'Expected an expression at the end',
            'A hit count is like 3, >= 3, > 3 or % 3'
        ]);
        await session.go('configurationDone', 'breakpoint', 'strike');
        assert.deepEqual(session.stop.hitBreakpointIds, [bound[0].id]);
        assert.deepEqual(session.frames.map(frame => frame.name),
                         ['Game.Arena.Strike', 'Game.Arena.Rounds', 'Game.Arena.Main']);
        assert.equal(session.frames[1].line, lineOf('call'));
        assert.equal(await session.evaluate('total', {frameId: session.frames[1].id}), '1');
        await session.go('continue', 'breakpoint', 'strike-return');
        assert.equal(await session.evaluate('round'), '3');
        assert.equal(session.output.console, [0, 1, 2, 3].map(round => `round ${round}, {more}\n`).join(''));

        await session.breakAt();
        await session.ask('setFunctionBreakpoints',
                          {breakpoints: [{name: 'Arena.Strike', condition: 'round == 5'}]});
        await session.go('continue', 'function breakpoint', build === 'debug' ? 'strike-open' : 'strike');
        await session.breakAt({on: 'total', condition: 'missing'});
        await session.go('continue', 'breakpoint', 'total');
        assert.match(session.output.console, /The condition 'missing' failed: There is no 'missing' here\n$/);
        assert.equal(await session.finish(), 0);
        assert.equal(session.output.stdout, '36\n');
    },

    async embedded_and_moved_sources() {
        const session =
            await launch('embedded', 'rounds', {sourceFileMap: {[path.dirname(setup.source)]: '/moved'}});
        assert.match((await session.breakAt('call'))[0].message,
                     /Set sourceFileMap .* compiled as .*Arena.cs/);
        await session.ask('setBreakpoints',
                          {source: {path: '/moved/Arena.cs'}, breakpoints: [{line: lineOf('total')}]});
        await session.go('configurationDone', 'breakpoint', 'total');
        assert.equal(session.frame.source.path, '/moved/Arena.cs');
    },

    async an_editor_on_windows() {
        const session = await launch('debug', 'rounds',
                                     {sourceFileMap: {[path.dirname(setup.source)]: 'C:\\Game\\Code'}});
        const source = {path: 'c:\\game\\Code\\Arena.cs'};
        const {breakpoints} =
            await session.ask('setBreakpoints', {source, breakpoints: [{line: lineOf('total')}]});
        assert.equal(breakpoints[0].verified, true);
        await session.go('configurationDone', 'breakpoint', 'total');
        assert.deepEqual(session.frame.source, {name: 'Arena.cs', path: 'C:/Game/Code/Arena.cs'});
    },

    async initializers_buffers_and_emitted_types() {
        const session = await launch('debug', 'setup');
        await session.breakAt('static-field', 'field', 'constructor', 'setup');
        await session.go('configurationDone', 'breakpoint', 'field');
        await session.go('continue', 'breakpoint', 'static-field');
        assert.equal(await session.evaluate('Seed + Math.Abs(-1)'), '1');
        await session.go('continue', 'breakpoint', 'constructor');
        assert.equal(await session.evaluate('width + depth'), '11');
        await session.go('continue', 'breakpoint', 'setup');
        const locals = await session.children(await session.scope());
        assert.deepEqual([locals.belt.value, locals.packet.value, locals.word.value],
                         ['Length = 3', '{Words = Length = 5}', '"word"']);
        assert.deepEqual(await session.values(locals.belt), {'[0]': 'null', '[1]': '"axe"', '[2]': 'null'});
        assert.deepEqual(await session.values(locals.made), {Shown: '2'});
        await assert.rejects(session.evaluate('packet.Words[5]'), /out of range/);
        await session.evaluate('belt[2] = belt[1] + (packet.Words[0] = packet.Words[4])');
        assert.equal(await session.finish(), 0);
        assert.equal(session.output.stdout, 'axe9 9\n');
    },

    async steps(build) {
        const session = await launch(build, 'rounds');
        await session.runTo({on: 'call', condition: 'round == 5'});
        if (build === 'debug') await session.go('stepIn', 'step', 'strike-open');
        await session.go('stepIn', 'step', 'strike');
        await session.go('next', 'step', 'strike-return');
        if (build === 'debug') await session.go('stepIn', 'step', 'strike-close');
        await session.go('stepIn', 'step', 'call');
        await session.go('next', 'step', lineOf('call') - 1);
        await session.go('next', 'step', lineOf('call') - 1);
        await session.go('next', 'step', 'total');
        await session.go('stepOut', 'step');
        assert.equal(session.frame.name, 'Game.Arena.Main');
        assert.equal(await session.finish('stepOut'), 0);
    },

    async steps_across_await(build) {
        const session = await launch(build, 'await');
        await session.runTo('quest');
        await session.breakAt();
        if (build === 'debug') await session.go('stepIn', 'step', 'fetch-open');
        await session.go('stepIn', 'step', 'fetch');
        assert.equal(session.frame.name, 'Game.Arena.Fetch');
        await session.go('next', 'step', 'await');
        await session.go('next', 'step', 'resumed');
        assert.notEqual(session.stop.threadId, 1);
        assert.deepEqual(await session.values(), {id: '1', loot: '10'});
        await session.go('stepOut', 'step', 'quest');
        await session.go('next', 'step', 'rewarded');
        assert.equal(await session.evaluate('reward'), '11');
        // The iterator has yielded before, but this time it returns straight to its caller.
        await session.breakAt('second-wave');
        await session.go('continue', 'breakpoint', 'second-wave');
        await session.go('stepOut', 'step', 'waves');
        assert.equal(await session.finish(), 0);
    },

    async variables() {
        const session = await launch('debug', 'values');
        await session.runTo('values');
        const scope = await session.scope(), locals = await session.children(scope);
        const {triple, ...values} = await session.values();
        assert.deepEqual(values, {
            hero: 'Ada with 10 HP',
            level: '4',
            Motto: '"on"',
            small: '200',
            speed: '0.1',
            text: '"é\\"\\n"',
            maybe: '5',
            none: 'null',
            boxed: '6',
            status: 'Burning | Blessed',
            cell: '{X = 3, Y = 4}',
            rolls: '{int[3]}',
            grid: '{int[2, 2]}',
            bag: 'Count = 2',
            prices: 'Count = 1',
            many: '{int[5000]}',
            tail: 'Length = 2',
            first: '3',
            heading: '{<1, 2>}',
            gold: '1.50',
            nobody: 'null',
        });
        assert.deepEqual([locals.hero.type, locals.bag.type, locals.many.indexedVariables],
                         ['Knight', 'List<string>', 5000]);
        assert.deepEqual(await session.values(locals.hero), {
            Name: '"Ada"',
            Health: '10',
            Place: '{X = 1, Y = 2}',
            Doubled: '20',
            Broken: '<System.InvalidOperationException: broken>'
        });
        const indexed = {filter: 'indexed'};
        assert.deepEqual(await session.values(locals.grid),
                         {'[0, 0]': '1', '[0, 1]': '2', '[1, 0]': '3', '[1, 1]': '4'});
        assert.deepEqual(await session.values(locals.bag, {...indexed, start: 1}), {'[1]': '"lamp"'});
        assert.deepEqual(await session.values(locals.prices, indexed), {'["rope"]': '2'});
        assert.deepEqual(await session.values(locals.tail, indexed), {'[0]': '5', '[1]': '8'});
        assert.deepEqual(await session.values(locals.many, {start: 4999, count: 100, format: {hex: true}}),
                         {'[4999]': '0x00000000'});
        assert.equal((await session.children((await session.children(locals.hero)).Place)).X.evaluateName,
                     'hero.Place.X');
        const statics = await session.scope(1);
        assert.deepEqual(await session.values(statics),
                         {Limit: '7', score: '3', isOver: 'false', Gate: '{object}', own: '9'});

        const set = async (parent, name, value) =>
            (await session.ask('setVariable', {variablesReference: parent.variablesReference, name, value}))
                .value;
        assert.equal(await set(scope, 'level', 'level * 10'), '40');
        await assert.rejects(set(scope, 'small', '300'), /Cannot convert int to byte without a cast/);
        await assert.rejects(set(statics, 'Limit', '1'), /cannot be assigned/);
        for (const [parent, name, value] of [[scope, 'small', '7'], [scope, 'maybe', 'null'],
                                             [locals.cell, 'X', '-1'], [locals.rolls, '[1]', '50'],
                                             [locals.bag, '[0]', '"axe"'], [locals.prices, '["rope"]', '9'],
                                             [locals.hero, 'Name', '"Bo"']])
            assert.equal(await set(parent, name, value), value);
        await session.ask('setExpression', {expression: 'score', value: '99', frameId: session.frame.id});
        await session.evaluate('GC.Collect()');
        await session.go('next', 'step');
        await assert.rejects(session.children(scope), /no such variables/);
        assert.equal(await session.finish(), 0);
        assert.equal(session.output.stdout, 'on 40 7 -1 50 axe 9 Bo 99 \n');
    },

    async expressions() {
        const session = await launch('debug', 'values');
        await session.runTo('values');
        const results = [
            ['1 + 2 * 3 - -4', '11'],
            ['7 / 2 + 7 % 2', '4'],
            ['7 / 2.0', '3.5'],
            ['1e20', '1E+20'],
            ['speed * 3', '0.3'],
            ['int.MaxValue + 1', '-2147483648'],
            ['-2147483648', '-2147483648'],
            ['1u - 2', '4294967295'],
            ['1u - level', '-3'],
            ['1L << 40', '1099511627776'],
            ['-8 >> 1', '-4'],
            ['-8 >>> 28', '15'],
            ['~0xF & 0b11111', '16'],
            ['small + small', '400'],
            ['(byte)300', '44'],
            ['(int)-2.9', '-2'],
            ['(level) - 1', '3'],
            ['(char)(\'a\' + 1)', '\'b\''],
            ['(int)1e30', '2147483647'],
            ['level > 3 && level <= 4 || 1 / 0 == 1', 'true'],
            ['level == 4 ? "yes" : nobody.Name', '"yes"'],
            ['0.0 / 0 == 0.0 / 0', 'false'],
            ['"a" + level + true', '"a4True"'],
            ['hero.Name == "A" + "da"', 'true'],
            ['@"\\n""".Length', '3'],
            ['text[0]', '\'é\''],
            ['nobody?.Name.Length', 'null'],
            ['nobody?.Name ?? "none"', '"none"'],
            ['hero?.Place.Sum()', '3'],
            ['maybe + 1', '6'],
            ['none + 1', 'null'],
            ['none.HasValue', 'false'],
            ['maybe.Value', '5'],
            ['(int)boxed + 1', '7'],
            ['hero != null', 'true'],
            ['hero is Knight', 'true'],
            ['boxed is not string', 'true'],
            ['(bag as List<string>).Count', '2'],
            ['boxed as string', 'null'],
            ['(status & Status.Burning) != 0', 'true'],
            ['status | Game.Status.Frozen', 'Burning | Frozen | Blessed'],
            ['(Status)8', '8'],
            ['rolls[^1] + grid[1, 0] + tail[0] + prices["rope"]', '18'],
            ['bag[1].ToUpper()', '"LAMP"'],
            ['rolls.Length', '3'],
            ['hero.Cry()', '"knight"'],
            ['hero.Pick(small) + hero.Pick(1L) + hero.Pick(cell)', '"intlongobject"'],
            ['triple(Limit)', '21'],
            ['Math.Max(speed, 2)', '2'],
            ['System.Math.Sqrt(16)', '4'],
            ['string.IsNullOrEmpty(text)', 'false'],
            ['level.ToString("D3")', '"004"'],
            ['Strike(2)', '5'],
            ['(heading * 2 + new Vector2(1, 1)).Y', '5'],
            ['gold * 2 + 0.25m', '3.25'],
            ['Comparer<int>.Default.Compare(1, 2)', '-1'],
            ['System.Collections.Generic.EqualityComparer<List<int>>.Default != null', 'true'],
            ['level < Limit == Limit > level', 'true'],
            ['default(Cell)', '{X = 0, Y = 0}'],
            ['typeof(int).Name', '"Int32"'],
            ['cell.GetType().Name', '"Cell"'],
            ['status.HasFlag(Status.Blessed)', 'true'],
            ['prices.TryGetValue("rope", out level) ? level : 0', '2'],
            ['hero.Heal() + hero.Heal(1)', '31'],
            ['small += 100', '44'],
            ['first = 1', '1'],
            ['rolls[0]', '1'],
            ['tail.Slice(1)[0]', '8'],
            ['Status.Frozen.ToString()', '"Frozen"'],
        ];
        for (const [expression, result] of results)
            assert.equal(`${expression}: ${await session.evaluate(expression).catch(String)}`,
                         `${expression}: ${result}`);
        const failures = [
            ['nothing.Here', /no 'nothing.Here'/],
            ['Nothing<int>.Here', /no type Nothing/],
            ['hero.Wings', /Knight has no field or property Wings/],
            ['nobody.Name', /null/],
            ['rolls[3]', /out of range/],
            ['bag[2]', /ArgumentOutOfRangeException/],
            ['level / 0', /Division by zero/],
            ['hero + 1', /cannot be applied/],
            ['hero.Heal(1) +', /Expected an expression/],
            ['bag.Find(x => true)', /Lambdas/],
            ['hero.Heal("a")', /No overload/],
            ['"open', /not a valid literal/],
            ['('.repeat(500), /too deeply/],
            ['Hero', /is a type/],
            ['(Knight)boxed', /Cannot convert/],
        ];
        for (const [expression, complaint] of failures)
            await assert.rejects(session.evaluate(expression), complaint, expression);
        await assert.rejects(session.evaluate('hero.Heal()', {context: 'hover'}), /side effects/);
        assert.equal(await session.evaluate('hero.Doubled', {context: 'hover'}), '32');
    },

    async endless_expressions_are_stopped() {
        const session = await launch('debug', 'values', {evaluationTimeout: 200});
        await session.runTo('values');
        await assert.rejects(session.evaluate('Forever()'), /took too long|did not end/);
        await assert.rejects(session.evaluate('Nap()'), /took too long|did not end/);
        await assert.rejects(session.evaluate('Slow.Stubborn()'), /took too long|did not end/);
        // A static constructor that was cut short has not failed.
        await assert.rejects(session.evaluate('Slow.Table.Size'), /took too long|did not end/);
        await session.evaluate('Slow.IsStuck = false');
        assert.equal(await session.evaluate('Slow.Table.Size'), '8');
        assert.equal(await session.finish(), 0);
    },

    async endless_conditions_and_log_points_are_stopped() {
        const session = await launch('debug', 'rounds', {evaluationTimeout: 200});
        await session.breakAt({on: 'call', hitCondition: '1', logMessage: '{Nap()}'},
                              {on: 'total', condition: 'Forever() == 1'});
        await session.go('configurationDone', 'breakpoint', 'total');
        assert.match(session.output.console,
                     /^<.*took too long.*>\nThe condition .* failed: .*took too long/);
        assert.equal(await session.finish(), 0);
        assert.equal(session.output.stdout, '36\n');
    },

    async hidden_members_and_constants() {
        const session = await launch('debug', 'bird');
        await session.runTo('sing');
        const {Cold, Debt, Nobody, Nothing, Empty} = await session.values();
        assert.deepEqual([Cold, Debt, Nobody, Nothing, Empty],
                         ['Frozen', '-12345678901234567890123.45', 'null', 'null', 'null']);
        const results = [
            ['Legs', '2'],
            ['((Beast)this).Legs + same.Legs + same?.Legs + base.Legs', '16'],
            ['((Bird)same).Legs', '2'],
            ['same.Kind() + same.Cry + same[0] + this[0]', '"beasttweet12"'],
            ['base.Cry + base[0]', '"growl1"'],
            ['nameof(same.Legs) + nameof(Cold)', '"LegsCold"'],
            ['Debt * 2', '-24691357802469135780246.90'],
            ['same.Legs = 6', '6'],
            ['Legs', '2'],
        ];
        for (const [expression, result] of results)
            assert.equal(`${expression}: ${await session.evaluate(expression).catch(String)}`,
                         `${expression}: ${result}`);
        const {variablesReference} = (await session.children(await session.scope())).same;
        await session.ask('setVariable', {variablesReference, name: 'Legs', value: '3'});
        assert.equal(await session.evaluate('Legs * 10 + base.Legs'), '36');
    },

    async captured_variables(build) {
        const session = await launch(build, 'closures');
        await session.breakAt('lambda', 'local', 'yield', 'generic');
        await session.go('configurationDone', 'breakpoint', 'lambda');
        assert.equal(session.frame.name, 'Game.Arena.Closures.<lambda>');
        assert.equal(await session.evaluate('x + seed + bonus'), '8');
        await session.evaluate('bonus = 100');
        await session.go('continue', 'breakpoint', 'local');
        assert.equal(session.frame.name, 'Game.Arena.Closures.Local');
        assert.equal(await session.evaluate('y + step'), '109');
        await session.go('continue', 'breakpoint', 'yield');
        await session.go('continue', 'breakpoint', 'yield');
        assert.deepEqual(await session.values(), {most: '2', i: '1'});
        await session.go('continue', 'breakpoint', 'generic');
        assert.equal(session.frame.name, 'Game.Slot.Swap');
        assert.equal(await session.evaluate('this.Item + item + other'), '"9closures"');
        assert.equal(await session.evaluate('typeof(T).Name + typeof(U).Name + Item'), '"Int64String4"');
    },

    async exceptions(build) {
        const session = await launch(build, 'throw');
        await session.ask(
            'setExceptionBreakpoints',
            {filters: ['unhandled'], filterOptions: [{filterId: 'all', condition: '!IOException'}]});
        await session.go('configurationDone', 'exception', 'parse');
        assert.equal(session.stop.text, 'System.FormatException');
        await session.go('continue', 'exception', 'caught');
        assert.equal((await session.values()).$exception, '{InvalidOperationException: caught}');
        await session.go('next', 'step', 'catch');
        await session.go('continue', 'exception', 'fatal');
        const info = (await session.client.exceptionInfoRequest({threadId: 1})).body;
        assert.deepEqual(
            [info.exceptionId, info.description, info.breakMode, info.details.innerException[0].message],
            ['System.IO.IOException', 'depth 3', 'unhandled', 'inner']);
        assert.equal(await session.evaluate('depth'), '3');
        assert.equal(await session.finish(), 134);
        assert.match(session.output.stderr, /^Unhandled exception. System.IO.IOException: depth 3/);
    },

    async threads(build) {
        const session = await launch(build, 'threads');
        await session.breakAt('work');
        const seen = [];
        for (const command of ['configurationDone', 'continue', 'continue', 'continue']) {
            await session.go(command, 'breakpoint', 'work');
            const id = await session.evaluate('id'), {threads} = (await session.client.threadsRequest()).body;
            assert.equal(await session.evaluate('own'), id);
            assert.equal(threads.find(thread => thread.id === session.stop.threadId).name,
                         `Worker${id} (${session.stop.threadId})`);
            const waiting = (await session.stackOf(1)).find(frame => frame.name === 'Game.Arena.Threads');
            assert.equal(await session.evaluate('workers.Count', {frameId: waiting.id}), '4');
            seen.push(id);
        }
        assert.deepEqual(seen.sort(), ['1', '2', '3', '4']);
        assert.equal(await session.finish(), 0);
        assert.equal(session.output.stdout, '13\n');
    },

    async pauses_a_waiting_thread() {
        const session = await launch('debug', 'sleep');
        await session.runTo('sleep');
        do {
            await session.ask('continue', {threadId: 1});
            await session.go('pause', 'pause', 'sleep');
        } while (!session.frames.some(frame => frame.name.endsWith('Thread.Sleep')));
        assert.equal(await session.evaluate('hours.ToString()'), '"12"');
        await session.client.disconnectRequest();
    },

    async entry_and_the_debugger_class() {
        const session = await launch('debug', 'break', {stopAtEntry: true});
        await session.go('configurationDone', 'entry', 'entry');
        await session.go('continue', 'pause', 'break');
        assert.equal(session.output.console, 'attached: True\n');
        await session.go('next', 'step', 'after-break');
    },

    // With a stand-in for VS Code.
    async extension() {
        const said = [], commands = {}, folder = path.join(__dirname, '../../editors/vscode');
        const session = await launch('debug', 'rounds'),
              {contributes, main} = require(`${folder}/package.json`);
        const factories = {}, customRequest = session.ask.bind(session);
        const vscode = {
            DebugAdapterExecutable: Array,
            workspace: {
                getConfiguration: section =>
                    ({get: name => contributes.configuration.properties[`${section}.${name}`].default})
            },
            commands: {registerCommand: (name, command) => commands[name] = command},
            window: {showWarningMessage: text => said.push(text)},
            debug: {
                registerDebugAdapterDescriptorFactory: (type, factory) => factories[type] = factory,
                activeDebugSession:
                    {type: 'graft', configuration: {assemblies: [setup.builds.edited]}, customRequest},
                activeDebugConsole: {append: text => said.push(text)},
            },
        };
        const exported = {};
        new Function('require', 'exports', fs.readFileSync(`${folder}/${main}`, 'utf8'))(() => vscode,
                                                                                         exported);
        exported.activate({subscriptions: []});
        assert.deepEqual(factories[contributes.debuggers[0].type].createDebugAdapterDescriptor(),
                         ['graft', ['debug']]);
        await commands[contributes.commands[0].command]();
        assert.match(said.join(), /^The changes went in/);
    },

    async edit_and_continue() {
        const install = build => fs.cpSync(path.dirname(setup.builds[build]), 'app', {recursive: true});
        install('debug');
        const session = await launch('debug', 'edit', {program: 'app/Arena.dll'});
        await session.runTo('old-price');
        assert.equal((await session.ask('applyChanges')).applied, false);
        const [pending] = await session.breakAt('new-price');
        assert.equal(pending.line, lineOf('old-price'));

        install('edited');
        assert.match(await session.evaluate('.apply', {context: 'repl'}),
                     /The changes went in.*Game.Arena.Price/s);
        assert.deepEqual((await session.queues.breakpoint.next()).breakpoint,
                         {id: pending.id, verified: true, line: lineOf('new-price')});
        assert.deepEqual((await session.stackOf(1)).slice(0, 2).map(frame => frame.line),
                         [lineOf('old-price'), 903]);
        await session.go('continue', 'breakpoint', 'new-price');
        assert.deepEqual(await session.values(), {count: '3', discount: '1'});
        assert.equal((await session.ask('applyChanges')).applied, false);
        assert.equal(await session.finish(), 0);
        assert.equal(session.output.stdout, '6\n14\n');
    },
});
