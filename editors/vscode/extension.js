// Starts `graft debug` for configurations of type "graft", and offers edit and continue as a command.
'use strict';
const vscode = require('vscode');

function createDebugAdapterDescriptor()
{
    return new vscode.DebugAdapterExecutable(vscode.workspace.getConfiguration('graft').get('path'),
                                             ['debug']);
}

async function applyChanges()
{
    const session = vscode.debug.activeDebugSession;
    if (session?.type !== 'graft') return;
    const {applied, result} =
        await session.customRequest('applyChanges', {assemblies: session.configuration.assemblies});
    vscode.debug.activeDebugConsole.append(result);
    if (!applied) vscode.window.showWarningMessage(result.split('\n')[0]);
}

exports.activate = context => {
    context.subscriptions.push(
        vscode.debug.registerDebugAdapterDescriptorFactory('graft', {createDebugAdapterDescriptor}),
        vscode.commands.registerCommand('graft.applyChanges', applyChanges));
};
