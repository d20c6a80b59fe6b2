import { checkHealth } from '../../health/checks.ts';
import type { DefineCommand } from '../command.ts';
import { EXIT, unlessStopped } from '../door.ts';

const SIGNS = { ok: '✓', off: '-', problem: '✗' } as const;

export const define: DefineCommand = (command, act) => {
  command
    .description('say what works on this computer, what does not, and the fix')
    .option('--json', 'print one JSON line for each finding')
    .action((flags: { json?: boolean }) =>
      act(async (door) => {
        const whelk = await door.whelk();
        whelk.store.settings.refresh();
        const findings = await unlessStopped(door, checkHealth(whelk, door.signal));
        for (const finding of findings) {
          if (flags.json) door.printJson(finding);
          else
            door.print(
              `${SIGNS[finding.status]} ${finding.name}: ${finding.text}${finding.fix ? `\n    ${finding.fix}` : ''}`,
            );
        }
        return findings.some(({ status }) => status === 'problem') ? EXIT.failed : EXIT.done;
      }),
    );
};
