import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { treeOf } from '../support/tree.ts';
import { diceFor } from './dice.ts';
import { makeJob } from './job.ts';
import type { Post } from './post.ts';

/** Syncs cost nothing here, and it is a second disk beside the temporary folder. */
const MEMORY = existsSync('/dev/shm') ? '/dev/shm' : tmpdir();

export type Act = 'run' | 'resume' | 'undo' | 'redo';

/** The home, the work folder and the job of one seed. With `real`, its disks are what the system makes them. */
export function makeWorld(seed: number, real: boolean, post: Post) {
  const dice = diceFor(seed, real);
  const homeApart = dice.chance(0.4);
  const disks = real
    ? { homeApart: false, stickApart: false, hardLinks: true }
    : { homeApart, stickApart: dice.chance(0.5), hardLinks: dice.chance(0.8) };
  const [user, work] = [real && !homeApart ? tmpdir() : MEMORY, real ? tmpdir() : MEMORY].map((parent) =>
    realpathSync(mkdtempSync(join(parent, 'whelk-faults-'))),
  );
  const home = join(user, '.whelk');
  const mail = dice.chance(0.3);
  const job = makeJob(work, dice, { size: real ? 40 : 3 + dice.upTo(7), mail });
  mkdirSync(home);
  writeFileSync(join(home, 'config.json'), JSON.stringify(mail ? { mail: post.settings } : {}));
  post.clear();
  return {
    ...{ seed, dice, disks, user, home, work, job, post },
    // With no PATH there is no bubblewrap, which makes a seed cheaper and touches nothing that is recorded.
    env: { HOME: user, WHELK_HOME: home, MAIL_PASSWORD: 'secret', PATH: real ? process.env.PATH : '' },
    start: treeOf(work),
    rehearse: dice.chance(0.15),
    force: false,
    run: undefined as string | undefined,
    /** The person allows everything, and knows which mails arrived. They cannot say that of a file, and stop. */
    replyTo({ tool, input, options }: any) {
      if (!options) return { answer: 'allow' as const };
      if (tool !== 'MailSend') return undefined;
      return { answer: 'allow' as const, text: options[post.received().includes(input.subject) ? 0 : 1] };
    },
    remove() {
      for (const folder of [user, work]) rmSync(folder, { recursive: true, force: true });
    },
  };
}
export type World = ReturnType<typeof makeWorld>;
