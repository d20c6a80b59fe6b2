import { isInWork } from '../../files/within.ts';
import type { EffectKind, Mode } from '../../protocol/effect.ts';
import { ask, type Call, type Rule } from '../rule.ts';
import type { Permit } from '../verdict.ts';
import { yourAllows } from '../your-rules.ts';

/** What each kind of call does, and the modes that ask about it. In `auto`, the rule `risk` takes over. */
const ASKS: Partial<Record<EffectKind, { does: string; in: readonly Mode[] }>> = {
  'change-files': { does: 'changes files', in: ['ask'] },
  command: { does: 'runs a command', in: ['ask', 'edits'] },
  'change-mail': { does: 'changes your mailbox', in: ['ask', 'edits'] },
  'send-mail': { does: 'sends mail', in: ['ask', 'edits'] },
  'change-service': { does: 'uses a tool that can change things in another app', in: ['ask', 'edits'] },
};

const toolPermit = ({ tool, effect }: Call): Permit => ({
  of: 'tool',
  key: `${tool} ${effect.service?.digest ?? ''}`,
  label: `Use ${tool}`,
});

/** Apart from the tool's own permit, so that a yes to copying within the folder does not open the rest of the disk. */
const outsidePermit = ({ tool }: Call): Permit => ({
  of: 'tool',
  key: `${tool} outside`,
  label: `Read outside the work folder with ${tool}`,
});

export const mode: Rule = (call, facts) => {
  if (facts.mode === 'full' || yourAllows(call, facts).length > 0) return undefined;
  const texts: string[] = [];
  const permits: Permit[] = [];
  const row = ASKS[call.effect.kind];
  if (row?.in.includes(facts.mode) && !facts.permitted(toolPermit(call))) {
    texts.push(`In ${facts.mode} mode, Whelk asks before it ${row.does}.`);
    permits.push(toolPermit(call));
  }
  const outside = call.effect.reads?.find(({ path }) => !isInWork(path, facts.folders));
  if (outside && !facts.permitted(outsidePermit(call))) {
    texts.push(`This reads ${outside.path}, which is outside the work folder.`);
    permits.push(outsidePermit(call));
  }
  return texts.length === 0 ? undefined : ask(texts.join(' '), permits);
};
