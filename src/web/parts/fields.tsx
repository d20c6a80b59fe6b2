import { ChevronDown } from 'lucide-react';
import { type ComponentProps, type ReactNode, useId } from 'react';

interface Labelled {
  label: string;
  hint?: string;
}

function Frame({ label, hint, children }: Labelled & { children(link: object): ReactNode }): ReactNode {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {children({ id, 'aria-describedby': hint ? `${id}-hint` : undefined })}
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

export function Field({ label, hint, ...input }: Labelled & ComponentProps<'input'>): ReactNode {
  return (
    <Frame label={label} hint={hint}>
      {(link) => <input autoComplete="off" {...link} {...input} />}
    </Frame>
  );
}

export function Lines({ label, hint, ...area }: Labelled & ComponentProps<'textarea'>): ReactNode {
  return (
    <Frame label={label} hint={hint}>
      {(link) => <textarea rows={3} spellCheck={false} {...link} {...area} />}
    </Frame>
  );
}

/** `options` are pairs of a value and its words. */
export function Select(
  props: Labelled & ComponentProps<'select'> & { options: readonly (readonly [string, string])[] },
): ReactNode {
  const { label, hint, options, ...select } = props;
  return (
    <Frame label={label} hint={hint}>
      {(link) => (
        <span className="select">
          <select {...link} {...select}>
            {options.map(([value, words]) => (
              <option key={value} value={value}>
                {words}
              </option>
            ))}
          </select>
          {!select.multiple && <ChevronDown />}
        </span>
      )}
    </Frame>
  );
}

export function Tick({ label, hint, ...input }: Labelled & ComponentProps<'input'>): ReactNode {
  return (
    <label className="tick">
      <input type="checkbox" {...input} />
      <span>
        {label}
        {hint && <small>{hint}</small>}
      </span>
    </label>
  );
}

/** What was typed into a field, or `undefined` if nothing was. */
export function typed(form: FormData, name: string): string | undefined {
  return String(form.get(name) ?? '').trim() || undefined;
}
