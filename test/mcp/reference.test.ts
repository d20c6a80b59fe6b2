import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { MCP_PROGRAMS, needsMcpPrograms } from '../support/mcp.ts';
import { makePlace } from '../support/place.ts';

const reference = (name: string, ...args: string[]) => ({
  command: process.execPath,
  args: [join(MCP_PROGRAMS, `@modelcontextprotocol/server-${name}/dist/index.js`), ...args],
});

describe(...needsMcpPrograms('the reference servers'), () => {
  test('one script joins all three', async () => {
    const place = makePlace({ files: { 'shared/ada.txt': 'Likes engines', 'shared/bo.txt': 'Likes tea' } });
    const [folder, graph] = [join(place.work, 'shared'), join(place.root, 'graph.jsonl')];
    place.configure({
      mcpServers: {
        everything: reference('everything'),
        memory: { ...reference('memory'), env: { MEMORY_FILE_PATH: graph } },
        files: reference('filesystem', folder),
      },
    });
    const script = `
      for (const name of ['ada', 'bo']) {
        const { content } = await tools.files__read_text_file({ path: args.folder + '/' + name + '.txt' });
        await tools.memory__create_entities({ entities: [{ name, entityType: 'person', observations: [content] }] });
      }
      const { entities } = await tools.memory__search_nodes({ query: 'tea' });
      await tools.files__write_file({ path: args.folder + '/tea.txt', content: entities[0].name });
      return [
        await tools.everything__get_sum({ a: 2, b: 3 }),
        await tools.everything__get_structured_content({ location: 'Chicago' }),
        await tools.files__read_text_file({ path: args.folder + '/missing.txt' }).catch((error) => error.message),
      ];`;
    const { value } = await place.run(script, ['--arg', `folder=${folder}`], { answer: () => 'allow' });
    expect(value).toEqual([
      'The sum of 2 and 3 is 5.',
      expect.objectContaining({ temperature: expect.any(Number) }),
      expect.stringContaining('ENOENT'),
    ]);
    expect(place.read('shared/tea.txt')).toBe('bo');
    expect(readFileSync(graph, 'utf8')).toContain('Likes engines');
  });
});
