import { type ReactNode, useState } from 'react';
import type { AnswerOf } from '../../protocol/api.ts';
import type { Imported } from '../../protocol/api-connect.ts';
import { useAction } from '../action.ts';
import { api } from '../api.ts';
import { useLoad } from '../load.ts';
import { Advice } from '../parts/advice.tsx';
import { BusyButton } from '../parts/busy-button.tsx';
import { Section } from '../parts/page.tsx';
import { Failure } from '../parts/states.tsx';

const OUTCOMES: Record<Imported['status'], string> = { added: 'Added', skipped: 'Skipped', failed: 'Could not add' };

function Assistant({ assistant, servers, problem }: AnswerOf<'GET /assistants'>[number]): ReactNode {
  const action = useAction();
  const [report, setReport] = useState<Imported[]>([]);
  const start = async (): Promise<void> => setReport(await api('POST /assistants/:assistant/import', { assistant }));
  return (
    <li>
      <div className="row">
        <div className="grow">
          <strong>{assistant}</strong>
          {report.length === 0 && <small>{servers.join(', ')}</small>}
          <div role="status">
            {[...report.entries()].map(([place, { name, status, text }]) => (
              <small key={place} className={status === 'failed' ? 'reason' : undefined}>
                <Advice text={`${OUTCOMES[status]} ${name}: ${text}`} />
              </small>
            ))}
          </div>
        </div>
        {!problem && (
          <BusyButton aria-label={`Import from ${assistant}`} busy={action.busy} onClick={() => action.run(start)}>
            Import
          </BusyButton>
        )}
      </div>
      <Failure error={problem ?? action.error} />
    </li>
  );
}

/** Shows nothing where no other assistant has a server. */
export function ImportServers(): ReactNode {
  const assistants = useLoad('GET /assistants', {}).value ?? [];
  if (assistants.length === 0) return null;
  return (
    <Section title="From your other assistants" about="Import starts each server to test it, and adds those that work.">
      <ul className="card rows">
        {assistants.map((one) => (
          <Assistant key={one.assistant} {...one} />
        ))}
      </ul>
    </Section>
  );
}
