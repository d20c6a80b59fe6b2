import { Image } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { isRecord } from '../../protocol/json.ts';
import { addressOf } from '../api.ts';

/** The photo that a call is about. Shows nothing for any other call. */
export function Thumbnail({ chat, input }: { chat: string; input: unknown }): ReactNode {
  const [failed, setFailed] = useState(false);
  const path = isRecord(input) ? (input.from ?? input.path ?? input.file_path) : undefined;
  if (typeof path !== 'string' || !/\.(jpe?g|png|gif|webp|heic|tiff?|dng)$/i.test(path)) return null;
  const source = addressOf('GET /chats/:chat/picture', { chat, path });
  return (
    <span className="thumbnail">
      {failed ? <Image /> : <img src={source} alt="" loading="lazy" decoding="async" onError={() => setFailed(true)} />}
    </span>
  );
}
