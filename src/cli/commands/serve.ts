import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { resolve } from 'node:path';
import { InvalidArgumentError } from 'commander';
import { checkWorkFolders } from '../../chat/work-folders.ts';
import { messageOf } from '../../protocol/problem.ts';
import type { DefineCommand } from '../command.ts';
import type { Door } from '../door.ts';
import { repeated } from '../options.ts';

const MOST_PORT = 65_535;
const OPENERS: Record<string, string[]> = { darwin: ['open'], win32: ['rundll32', 'url.dll,FileProtocolHandler'] };

function portOf(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= MOST_PORT) return Number(text);
  throw new InvalidArgumentError(`A port is a whole number from 0 to ${MOST_PORT}.`);
}

/** The printed address serves where there is no browser to open. */
function openBrowser({ env }: Door, address: string): void {
  if (process.platform === 'linux' && !env.DISPLAY && !env.WAYLAND_DISPLAY) return;
  const [program = 'xdg-open', ...args] = OPENERS[process.platform] ?? [];
  spawn(program, [...args, address], { env, stdio: 'ignore', detached: true })
    .on('error', () => {})
    .unref();
}

async function serveUntilStopped(door: Door, options: { port?: number; open: boolean; workspace?: string[] }) {
  const [whelk, { serve }] = await Promise.all([door.whelk(), import('../../server/server.ts')]);
  const named = (options.workspace ?? ['.']).map((folder) => resolve(door.cwd, folder));
  const serving = await serve(whelk, {
    port: options.port,
    folders: checkWorkFolders(whelk.store, named),
    report: (bug) =>
      door.say((door.env.WHELK_DEBUG && (bug as Error)?.stack) || `The app met an error: ${messageOf(bug)}`),
  });
  door.print(serving.address);
  door.say('Whelk is running. Open the address above in your browser, and press Ctrl+C here to stop it.');
  if (options.open) openBrowser(door, serving.oneTimeAddress);
  if (!door.signal.aborted) await once(door.signal, 'abort');
  await serving.close();
  return undefined;
}

export const define: DefineCommand = (command, act) =>
  command
    .description('start the app and print its address')
    .option('--port <number>', 'the port to listen on; 0 picks a free one', portOf)
    .option('--no-open', 'do not open the browser')
    .option(
      '--workspace <folder>',
      'a work folder for new chats, which may be repeated (default: the current folder)',
      repeated,
    )
    .action((options) => act((door) => serveUntilStopped(door, options)));
