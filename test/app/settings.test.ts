import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { describe, expect, test } from 'vitest';
import { needsChromium } from '../support/browser.ts';
import { mcpServer } from '../support/mcp.ts';
import { behave } from '../support/mcp-behaviour.ts';
import { startModel } from '../support/model.ts';
import { redirect, startSite } from '../support/site.ts';
import { startApp } from './app.ts';
import { visit } from './person.ts';

const settingsOf = ({ home }) => JSON.parse(readFileSync(join(home, 'config.json'), 'utf8'));

describe(...needsChromium('settings in the app'), () => {
  test('a wrong key is named, a right one is sealed, and Health notices when the server has gone', async () => {
    await using site = await startSite({
      '/v1/models': ({ headers }) => ({
        status: headers.authorization === 'Bearer right-key' ? 200 : 401,
        headers: { 'content-type': 'application/json' },
        body: JSON.stringify({ data: [{ id: 'small' }, { id: 'large' }] }),
      }),
    });
    const { place, address, api } = await startApp();
    const { page, press, see, type, choose, look, goTo } = await visit(address);
    await goTo('Settings');
    await press('Connect a model');
    await press(/^Anthropic/);
    await press('Back');
    await press(/^Another server/);
    await type('Address', site.url('/v1'));
    await type('API key', 'wrong-key');
    await press('Continue');
    expect(await page.getByRole('alert').innerText()).toMatch(/refused the key[^.]*\.\s*$/);
    await look('connect-model-refused');
    expect(settingsOf(place).providers).toBeUndefined();
    await type('API key', 'right-key');
    await press('Continue');
    await press('Connect');
    await see('Which does what');
    const name = site.host.replace(':', '-');
    await choose('Helper model', `${name}/l`);
    await expect
      .poll(() => settingsOf(place), { timeout: 60_000 })
      .toMatchObject({ model: `${name}/small`, helperModel: `${name}/large` });
    await look('settings-models');
    expect(JSON.stringify([settingsOf(place), await api('GET /settings')])).not.toContain('right-key');

    site.pages['/v1/models'] = { status: 401 };
    await goTo('Health');
    await see('Needs attention');
    await look('health-problem');
    await press('Fix: Model');
    await press(`Remove ${name}`);
    await press('Remove');
    await see('No model is connected');
    expect(settingsOf(place).model).toBeUndefined();
  });

  test('a server is connected, a tool turned off and a rule added, and a script meets all three', async () => {
    const question = {
      message: 'Where should it go?',
      requestedSchema: {
        type: 'object',
        properties: { shelf: { type: 'string', enum: ['Home', 'Work'] }, copies: { type: 'integer' } },
      },
    };
    const notes = mcpServer({
      tools: [{ name: 'file', annotations: { readOnlyHint: true, openWorldHint: false }, does: 'ask', question }],
    });
    const { place, address, origin } = await startApp();
    mkdirSync(join(place.home, 'skills/tidy'), { recursive: true });
    writeFileSync(
      join(place.home, 'skills/tidy/SKILL.md'),
      '---\nname: tidy\ndescription: Sorts downloads.\nallowed-tools: Move\n---\nSort.',
    );
    const theirs = {
      diary: mcpServer({ tools: [{ name: 'find' }] }).settings,
      gone: { command: join(place.work, 'none') },
    };
    writeFileSync(join(place.user, '.claude.json'), JSON.stringify({ mcpServers: theirs }));
    const { page, press, see, type, choose, tick, look, goTo, dialogCloses } = await visit(address);

    await press('an MCP server');
    await press('Connect a server');
    await type('Short name', 'notes');
    await type(
      'Its address or command',
      [notes.settings.command, ...notes.settings.args].map((word) => `"${word}"`).join(' '),
    );
    await type('Variables', 'NOTES_TOKEN=very-secret');
    await look('connect-server');
    await press('Test and connect');
    await press('Test notes');
    await see('It works, and has 1 tool.');
    await see('diary, gone');
    await press('Import from Claude Code');
    await see('Added diary: 1 tool.');
    await see('Could not add gone');
    expect(Object.keys(settingsOf(place).mcpServers)).toEqual(['notes', 'diary']);
    await look('settings-servers');
    expect(notes.starts()[1].env.NOTES_TOKEN).toBe('very-secret');
    expect(JSON.stringify(settingsOf(place))).not.toContain('very-secret');

    await press('Tools');
    await tick(/^Delete/);
    await see('From notes');
    await look('settings-tools');
    await press('Skills');
    await see('Sorts downloads.');
    await look('settings-skills');
    await press('Permissions');
    await press('Add a rule');
    await choose('What Whelk does', 'Refuse');
    await choose('Tool', 'Write:');
    await choose('When', 'Only');
    await type('Is', '*.key');
    await type('Why', 'Keys stay put');
    await look('add-rule');
    await press('Add');
    await dialogCloses();
    await see('Write, when file path is *.key');

    const running = place.startScript(
      `const why = (call) => call.catch((error) => error.message);
      return [await why(tools.Delete({ path: 'a' })), await why(tools.Write({ file_path: 'a.key', content: '' })), await tools.notes__file({})];`,
      ['--mode', 'edits', '--title', 'All three'],
      { answer: () => undefined },
    );
    await goTo(/All three/);
    await see('Where should it go?');
    await choose('Shelf', 'Work');
    await type('Copies', '2');
    await look('question-form');
    await press('Send answer');
    const [off, refused, filed] = (await running.ended).value;
    expect([off, refused]).toEqual([
      expect.stringMatching(/turned Delete off/),
      expect.stringContaining('Keys stay put'),
    ]);
    expect(JSON.stringify(filed)).toContain('{"shelf":"Work","copies":2}');

    await page.goto(`${origin}/#/settings/permissions`);
    await press(/^Remove Write/);
    await press('Remove');
    await see('No rules of your own');
  });

  test('a server that needs a sign-in is connected once the person has been there', async () => {
    await using site = await startSite();
    const json = (value) => ({ headers: { 'content-type': 'application/json' }, body: JSON.stringify(value) });
    const take = behave({ tools: [{ name: 'find' }] });
    Object.assign(site.pages, {
      '/.well-known/oauth-protected-resource/mcp': json({
        resource: site.url('/mcp'),
        authorization_servers: [site.url('')],
      }),
      '/.well-known/oauth-authorization-server': json({
        ...{ issuer: site.url(''), response_types_supported: ['code'], code_challenge_methods_supported: ['S256'] },
        ...{
          authorization_endpoint: site.url('/authorize'),
          token_endpoint: site.url('/token'),
          registration_endpoint: site.url('/register'),
        },
      }),
      '/register': async (request) => json({ ...JSON.parse(await text(request)), client_id: 'one' }),
      '/authorize': ({ url }) => {
        const query = new URL(site.url(url)).searchParams;
        return redirect(`${query.get('redirect_uri')}?code=yes&state=${query.get('state')}`);
      },
      '/token': json({ access_token: 'signed-in', token_type: 'Bearer' }),
      '/mcp': async (request) => {
        if (request.headers.authorization !== 'Bearer signed-in') return { status: 401 };
        if (request.method !== 'POST') return { status: 405 };
        const message = JSON.parse(await text(request));
        if (message.id === undefined) return { status: 202 };
        return json(JSON.parse(await new Promise((send) => take(message, { send, die() {} }))));
      },
    });
    const { address } = await startApp();
    const { press, see, type, look, dialogCloses, control } = await visit(address);
    await press('an MCP server');
    await press('Connect a server');
    await type('Short name', 'tracker');
    await type('Its address or command', site.url('/mcp'));
    await press('Test and connect');
    await see(`Sign in at ${site.host}`);
    await look('sign-in');
    await press('Open the sign-in page');
    await dialogCloses();
    await control('Test tracker').waitFor();
  });

  test('the home folder is questioned as a work folder, and another can be chosen', async () => {
    await using model = await startModel(['Hello.']);
    const { place, address } = await startApp({ settings: model.settings });
    mkdirSync(join(place.user, 'Pictures'));
    const { press, see, type, say, look, dialogCloses } = await visit(address);
    const openBrowser = async (name) => {
      await press(`Work folder: ${name}`);
      await press('Work in another folder…');
    };
    await openBrowser('work');
    await type('Folder', '"~" ');
    await see('Pictures');
    await look('choose-folder');
    await press('Use this folder');
    await see('your whole home folder');
    await look('folder-too-wide');
    await openBrowser('user');
    await press('Pictures');
    await press('Use this folder');
    await dialogCloses();
    await say('Hello');
    await see('Hello.');
    expect(model.requests[0].raw).toContain(join(place.user, 'Pictures'));
  });
});
