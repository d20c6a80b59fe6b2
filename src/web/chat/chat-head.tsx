import { Eye, Pencil } from 'lucide-react';
import { memo, type ReactNode } from 'react';
import { MARKS, type Mark } from '../../protocol/effect.ts';
import type { Timeline } from '../../protocol/views/timeline.ts';
import { api } from '../api.ts';
import { FormDialog } from '../parts/dialog.tsx';
import { DialogButton, RemoveButton } from '../parts/dialog-buttons.tsx';
import { Field, typed } from '../parts/fields.tsx';
import { Picker } from '../parts/picker.tsx';
import { goTo } from '../route.ts';
import { textOf } from '../words.ts';

const MARK_NAMES: Record<Mark, string> = { private: 'Private content', outside: 'Content from outside' };

/** A mark names only the first thing read that set it. */
function Marks({ marks }: Pick<Timeline, 'marks'>): ReactNode {
  const firsts = MARKS.flatMap((mark) => marks.find((one) => one.mark === mark) ?? []);
  const value = `Read ${firsts.map(({ mark }) => mark).join(' and ')} content`;
  return (
    <Picker icon={Eye} label="What this chat has read" value={value}>
      {() => (
        <>
          {firsts.map(({ mark, source }) => (
            <div key={mark} className="choice still">
              <span>
                {MARK_NAMES[mark]}
                <small>Starting with {textOf(source)}</small>
              </span>
            </div>
          ))}
          <hr />
          <p className="choice still soft">So Whelk asks you before data could go anywhere new.</p>
        </>
      )}
    </Picker>
  );
}

export const ChatHead = memo(function ChatHead(props: { chat: string; title: string; marks: Timeline['marks'] }) {
  const { chat, title, marks } = props;
  const rename = (form: FormData): Promise<unknown> =>
    api('PATCH /chats/:chat', { chat, title: typed(form, 'title') ?? '' });
  const remove = (): Promise<unknown> => api('DELETE /chats/:chat', { chat }).then(() => goTo());
  const askName = (onClose: () => void): ReactNode => (
    <FormDialog title="Rename this chat" submit="Rename" onSubmit={rename} onClose={onClose}>
      <Field label="Name" name="title" defaultValue={title} required maxLength={200} />
    </FormDialog>
  );
  return (
    <div className="chat-head">
      <h1 className="grow clip">{title}</h1>
      {marks.length > 0 && <Marks marks={marks} />}
      <DialogButton className="icon-button" aria-label="Rename this chat" dialog={askName}>
        <Pencil />
      </DialogButton>
      <RemoveButton verb="Delete" what={title} label="Delete this chat" onRemove={remove}>
        The chat and all that it read are deleted for good. Your files and mail stay as they are now, and its changes
        can no longer be undone.
      </RemoveButton>
    </div>
  );
});
