import type { ReactNode, SubmitEvent } from 'react';
import { Field, typed } from '../parts/fields.tsx';
import { SchemaFields, valuesOf } from '../parts/schema-fields.tsx';
import { type AskingProps, Options } from './answers.tsx';

/** A tool's own question: a choice of words, or a form. */
export function ToolQuestion({ question, onReply }: AskingProps): ReactNode {
  const { reason, summary, tool, options = [], form: schema } = question;
  function onSubmit(event: SubmitEvent<HTMLFormElement>): void {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    onReply({ answer: 'allow', ...(schema ? { values: valuesOf(schema, form) } : { text: typed(form, 'text') }) });
  }
  return (
    <>
      {tool !== 'ask' && <p className="soft">{summary}</p>}
      <h2 className="typed">{reason}</h2>
      {options.length > 0 && (
        <div className="line wrap answers">
          <Options question={question} onReply={onReply} />
        </div>
      )}
      <form className="stack" onSubmit={onSubmit}>
        {schema ? (
          <SchemaFields schema={schema} />
        ) : (
          <Field label={options.length > 0 ? 'Or in your own words' : 'Your answer'} name="text" required />
        )}
        <div className="line">
          <button type="submit" className="button primary">
            Send answer
          </button>
          <button type="button" className="button" onClick={() => onReply({ answer: 'deny' })}>
            Do not answer
          </button>
        </div>
      </form>
    </>
  );
}
