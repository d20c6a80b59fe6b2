import { ArrowUp, Info, Square } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, type RefObject, useEffect, useRef } from 'react';
import type { ChatChoices } from '../../protocol/api-chats.ts';
import type { Overview } from '../../protocol/api-settings.ts';
import { useAction } from '../action.ts';
import { useKept } from '../kept.ts';
import { Failure } from '../parts/states.tsx';
import { linkTo } from '../route.ts';
import { FolderNote, FolderPicker } from './folders.tsx';
import { ModelPicker, ModePicker } from './pickers.tsx';

interface Draft {
  text: string;
  box: RefObject<HTMLTextAreaElement | null>;
  set(text: string): void;
  /** Puts words in the box for the person to finish. */
  offer(text: string): void;
}

/** What has been typed and not yet sent. It outlasts a reload. */
export function useDraft(chat: string): Draft {
  const [text, set] = useKept(`draft:${chat}`, '');
  const box = useRef<HTMLTextAreaElement>(null);
  function offer(next: string): void {
    set(next);
    box.current?.focus();
  }
  return { text, box, set, offer };
}

interface ComposerProps {
  draft: Draft;
  overview: Overview;
  choices: ChatChoices;
  onChoose(change: Partial<ChatChoices>): Promise<unknown>;
  onSend(text: string): Promise<unknown>;
  /** Given while the chat is at work. */
  onStop?(): Promise<unknown>;
}

function ModelNote({ overview, model }: { overview: Overview; model?: string }): ReactNode {
  const chatOnly = overview.models.some(({ id, tools }) => id === model && tools === false);
  if (model !== undefined && !chatOnly) return null;
  return (
    <p className="aside">
      <Info />
      <span>
        {chatOnly ? 'This model can only chat. It cannot work on files, mail or pages. ' : 'Asking needs a model. '}
        <a href={linkTo('settings', 'models')}>{chatOnly ? 'Change that in Settings' : 'Connect one'}</a>
      </span>
    </p>
  );
}

export function Composer({ draft, overview, choices, onChoose, onSend, onStop }: ComposerProps): ReactNode {
  const [sending, choosing] = [useAction(), useAction()];
  const model = choices.model ?? overview.model;
  const ready = draft.text.trim() !== '' && model !== undefined && !onStop;
  const choose = (change: Partial<ChatChoices>): void => void choosing.run(() => onChoose(change));

  useEffect(() => {
    // On a phone the focus would raise the keyboard over what there is to read.
    const isFree = document.activeElement?.matches('body, main');
    if (isFree && matchMedia('(hover: hover)').matches) draft.box.current?.focus();
  }, [draft.box]);

  function send(): void {
    if (!ready) return;
    sending.run(async () => {
      await onSend(draft.text);
      draft.set('');
    });
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing) return;
    event.preventDefault();
    send();
  }

  return (
    <div className="stack tight">
      <Failure error={sending.error ?? choosing.error} />
      <FolderNote overview={overview} folders={choices.folders} />
      {!onStop && <ModelNote overview={overview} model={model} />}
      <div className="composer">
        <textarea
          ref={draft.box}
          aria-label="Message"
          placeholder="Describe a chore…"
          rows={1}
          value={draft.text}
          onChange={(event) => draft.set(event.target.value)}
          onKeyDown={onKeyDown}
        />
        <div className="line">
          <div className="pickers">
            <FolderPicker folders={choices.folders} onChange={(folders) => choose({ folders })} />
            <ModePicker mode={choices.mode} onChange={(mode) => choose({ mode })} />
            <ModelPicker models={overview.models} model={model} onChange={(next) => choose({ model: next })} />
          </div>
          <button
            type="button"
            className="send"
            aria-label={onStop ? 'Stop' : 'Send'}
            aria-disabled={!onStop && !ready}
            onClick={onStop ? () => sending.run(onStop) : send}
          >
            {onStop ? <Square className="filled" /> : <ArrowUp />}
          </button>
        </div>
      </div>
    </div>
  );
}
