import { BookOpen } from 'lucide-react';
import type { ReactNode } from 'react';
import { useLive } from '../load.ts';
import { Section } from '../parts/page.tsx';
import { Empty, Failure, Loaded } from '../parts/states.tsx';

export function Skills(): ReactNode {
  const load = useLive('GET /skills', {});
  return (
    <Section title="Skills" about="Written instructions that a model looks up when a chore calls for them.">
      <Loaded load={load}>
        {({ folder, skills, problems }) => (
          <>
            {problems.map((problem) => (
              <Failure key={problem} error={problem} />
            ))}
            {skills.length === 0 ? (
              <Empty icon={BookOpen} title="No skills yet" />
            ) : (
              <ul className="card rows">
                {skills.map(({ name, description, allowedTools }) => (
                  <li key={name} className="row">
                    <span className="emblem good">
                      <BookOpen />
                    </span>
                    <span className="grow">
                      <strong>{name}</strong>
                      <small>{description}</small>
                      {!!allowedTools?.length && (
                        <small>Asks before a change by any tool but {allowedTools.join(', ')}.</small>
                      )}
                    </span>
                  </li>
                ))}
              </ul>
            )}
            <p className="soft">
              To add one, put a folder that holds a <code>SKILL.md</code> into <code>{folder}</code>.
            </p>
          </>
        )}
      </Loaded>
    </Section>
  );
}
