import { Eye, Pencil, Trash2 } from 'lucide-react';
import { memo, type ReactNode, useState } from 'react';
import type { Mark } from '../../protocol/effect.ts';
import { figure } from '../../protocol/text.ts';
import type { Timeline } from '../../protocol/views/timeline.ts';
import { api } from '../api.ts';
import { FormDialog } from '../parts/dialog.tsx';
import { Field, typed } from '../parts/fields.tsx';
import { Picker } from '../parts/picker.tsx';
import { goTo } from '../route.ts';

const SOURCES_SHOWN = 5;
const MARK_NAMES: Record<Mark, string> = { private: 'Private content', outside: 'Content from outside' };

function Marks({ marks }: Pick<Timeline, 'marks'>): ReactNode {
  const groups = [...Map.groupBy(marks, ({ mark }) => mark)].sort();
  const value = `Read ${groups.map(([mark]) => mark).join(' and ')} content`;
  return (
    <Picker icon={Eye} label="What this chat has read" value={value}>
      {() => (
        <>
          {groups.map(([mark, own]) => (
            <div key={mark} className="choice still">
              <span>
                {MARK_NAMES[mark]}
                {[...new Set(own.slice(0, SOURCES_SHOWN).map(({ source }) => source))].map((source) => (
                  <small key={source}>{source}</small>
                ))}
                {own.length > SOURCES_SHOWN && <small>and {figure(own.length - SOURCES_SHOWN)} more</small>}
              </span>
            </div>
          ))}
          <hr />
          <p className="choice still soft">So Whelk asks you before anything could leave this computer.</p>
        </>
      )}
    </Picker>
  );
}

export const ChatHead = memo(function ChatHead(props: { chat: string; title: string; marks: Timeline['marks'] }) {
  const { chat, title, marks } = props;
  const [dialog, setDialog] = useState<'rename' | 'delete'>();
  const onClose = (): void => setDialog(undefined);
  const rename = (form: FormData): Promise<unknown> =>
    api('PATCH /chats/:chat', { chat, title: typed(form, 'title') ?? '' });
  const remove = (): Promise<unknown> => api('DELETE /chats/:chat', { chat }).then(() => goTo());
  return (
    <div className="chat-head">
      <h1 className="grow clip">{title}</h1>
      {marks.length > 0 && <Marks marks={marks} />}
      <button type="button" className="icon-button" aria-label="Rename this chat" onClick={() => setDialog('rename')}>
        <Pencil />
      </button>
      <button type="button" className="icon-button" aria-label="Delete this chat" onClick={() => setDialog('delete')}>
        <Trash2 />
      </button>
      {dialog === 'rename' && (
        <FormDialog title="Rename this chat" submit="Rename" onSubmit={rename} onClose={onClose}>
          <Field label="Name" name="title" defaultValue={title} required maxLength={200} />
        </FormDialog>
      )}
      {dialog === 'delete' && (
        <FormDialog title="Delete this chat?" submit="Delete" danger onSubmit={remove} onClose={onClose}>
          <p>
            “{title}” and all that it read will be deleted for good. Your files and mail stay as they are now, and this
            chat’s changes can no longer be undone.
          </p>
        </FormDialog>
      )}
    </div>
  );
});
