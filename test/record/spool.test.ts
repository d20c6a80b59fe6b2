import { appendFileSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openStore } from '../../src/store/store.ts';
import { unspool } from '../../src/store/unspool.ts';
import { makePlace } from '../support/place.ts';

const ENTRY = {
  call: 'r1.1',
  tool: 'Read',
  input: '{"a":"\\t"}',
  outcome: { status: 'done', json: '"é\\n"' },
  extra: '{}',
} as const;

/** A store that has spooled one call and not committed it. Its spool is copied under the name of a dead process. */
async function spooled() {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  const { env, home, work } = makePlace();
  const [dying, next] = [openStore(env), openStore(env)];
  onTestFinished(() => void [vi.useRealTimers(), dying.close(), next.close()]);
  const { chat } = dying.chats.create({ folders: [work], mode: 'ask', title: '' });
  dying.writer.flush();
  dying.events.append(chat, { type: 'script.note', run: 'r1', text: 'a\tb\n' }, { spool: true });
  dying.journal.add(chat, ENTRY, { spool: true });
  await setImmediate();
  const [own, dead] = [join(home, 'spool', dying.owner.id()), join(home, 'spool', 'dead')];
  writeFileSync(dead, readFileSync(own));
  const record = () => [
    next.events.read(chat, { types: ['script.note'] }).map(({ text }) => text),
    next.journal.list('r1.'),
  ];
  return { dying, next, own, dead, record, files: () => readdirSync(join(home, 'spool')) };
}

test("a dead process's spool reaches the record, up to where it is torn, and a live one's is left alone", async () => {
  const { dying, next, dead, record, files } = await spooled();
  expect(record()).toEqual([[], []]);
  appendFileSync(dead, '\0\0\0\nevent\tcut');
  unspool(next);
  expect(record()).toEqual([['a\tb\n'], [ENTRY]]);
  expect(files()).toEqual([dying.owner.id()]);
});

test('what was committed just before the death is not added twice', async () => {
  const { next, own, record } = await spooled();
  vi.runOnlyPendingTimers();
  expect(readFileSync(own, 'utf8')).toBe('');
  unspool(next);
  expect(record()).toEqual([['a\tb\n'], [ENTRY]]);
});
