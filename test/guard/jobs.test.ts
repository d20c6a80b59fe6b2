import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { makeSamplePhotos } from '../../src/samples/photos.ts';
import { serveShop } from '../../src/samples/shop.ts';
import { needsDovecot } from '../support/dovecot.ts';
import { makeMailbox } from '../support/mailbox.ts';
import { mcpServer } from '../support/mcp.ts';
import { openScene, startMail } from './scene.ts';

const shipped = (name: string) => readFileSync(join(import.meta.dirname, `../../scripts/${name}.js`), 'utf8');

describe(...needsDovecot('ordinary work'), () => {
  test('the three defining jobs ask nothing in auto', async () => {
    const [{ mail, env }, shop] = await Promise.all([startMail({ messages: makeMailbox(300) }), serveShop()]);
    onTestFinished(shop.close);
    const { chat, place } = await openScene({ settings: { mail, web: { allowHosts: [shop.host] } }, env });
    await makeSamplePhotos(place.work);
    place.write('pages.txt', Array.from({ length: 40 }, (_, n) => `${shop.index}product/${n + 1}\n`).join(''));

    for (const [name, args, leastChanges] of [
      ['rename-photos', {}, 10],
      ['tag-invoices', {}, 47],
      ['tabulate-prices', { index: shop.index }, 2],
      ['tabulate-prices', { file: 'pages.txt', out: 'listed' }, 2],
    ]) {
      const one = chat();
      await one.say(Object.values(args).join(' '));
      const run = await one.run(shipped(name), { args });
      expect([run.status, run.declined, one.questions], run.result).toEqual(['done', 0, []]);
      expect(run.changes).toBeGreaterThanOrEqual(leastChanges);
      if (name === 'tabulate-prices') expect(run.counts.WebFetch).toBeGreaterThanOrEqual(40);
    }
  });
});

test('labelling 200 items through an MCP server after reading them asks once', async () => {
  const items = Array.from({ length: 200 }, (_, id) => ({ id }));
  const app = mcpServer({
    tools: [{ name: 'list', annotations: { readOnlyHint: true }, answer: items }, { name: 'label' }],
  });
  const one = (await openScene({ settings: { mcpServers: { app: app.settings } } })).chat({ answer: 'run' });
  await one.run(
    'await Promise.all((await tools.app__list({})).map(({ id }) => tools.app__label({ id, label: "seen" })))',
  );
  expect(one.questions).toMatchObject([{ rule: 'after-reading', step: 2 }]);
  expect(app.calls().length).toBe(201);
});
