import { Image } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { addressOf } from '../api.ts';

/** Shows nothing for a file that is not a photo. */
export function Thumbnail({ chat, path }: { chat: string; path: unknown }): ReactNode {
  const [failed, setFailed] = useState(false);
  if (typeof path !== 'string' || !/\.(jpe?g|png|gif|webp|heic|tiff?|dng)$/i.test(path)) return null;
  const source = addressOf('GET /chats/:chat/picture', { chat, path });
  return (
    <span className="thumbnail">
      {failed ? <Image /> : <img src={source} alt="" loading="lazy" decoding="async" onError={() => setFailed(true)} />}
    </span>
  );
}
