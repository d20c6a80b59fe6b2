import type { DefineCommand } from '../command.ts';
import { undoCommand } from '../undo-command.ts';

export const define: DefineCommand = undoCommand('redo', 'make changes again that were undone');
